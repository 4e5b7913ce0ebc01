/** Which arguments of the components may be Outputs, and why the others may not. */
import type { Path } from "../../base/checks/problems";
import { dig, isData } from "../../base/values/data";

/** What stands for an unknown text in a preview. */
export const notYetKnown = "not-yet-known";

/** An argument that may be an Output, as may anything inside it. */
export class Late {
  /**
   * @param samples Two valid values. A preview is built from the first in place of an unknown
   * value, and whatever the second would change in an object is unknown too.
   * @param maybeSecret Whether it reaches nothing but Kubernetes objects, so that a secret can be kept.
   */
  constructor(
    readonly samples: readonly [unknown, unknown],
    readonly maybeSecret = false,
  ) {}
}

/** A text is the reason why a value must be plain. `*` is any key or index, and `else` any key that is not listed. */
type Rule = Late | string | Rules;
interface Rules {
  readonly [key: string]: Rule;
}

const hashed = "the names of the workers' templates are a hash of it";
const counts = "it decides which resources there are";
const names = "resources are named after it";
const options = "it decides the options with which resources are declared";
const shapes = "it decides which fields an object has, and those are checked before anything is created";
const commands = "`plan`, `up` and `rollout` act on it before anything is created";

const [one, other] = [notYetKnown, `${notYetKnown}-either`];
const both = (build: (word: string, n: number) => unknown) => [build(one, 1), build(other, 2)] as const;
const late = (build: (word: string, n: number) => unknown) => new Late(both(build));
const secret = (build: (word: string, n: number) => unknown) => new Late(both(build), true);

/** A list is as long as the sample's number, so that an unknown list is unknown as a whole. */
const list = (item: (word: string) => unknown) => (word: string, n: number) =>
  Array.from({ length: n }, (_, i) => item(`${word}-${i}`));

const name = late((word) => word);
const host = late((word) => `${word}.invalid`);
const number = late((_, n) => n);
const duration = late((_, n) => `${n}h`);
const flag = late((_, n) => n === 1);
const image = late((word) => `registry.invalid/${word}:1`);
const map = late((word) => ({ [word]: word }));
const ranges = late((_, n) => (n === 1 ? ["0.0.0.0/0"] : ["0.0.0.0/1", "128.0.0.0/1"]));
const extraArgs = secret(list((word) => `--${word}=${word}`));
const values = secret((word) => ({ [word]: word }));

const size = {
  resourcesPreset: late((_, n) => `u1.${n === 1 ? "large" : "xlarge"}`),
  resources: late((_, n) => ({ cpu: `${n}`, memory: `${4 * n}Gi`, "ephemeral-storage": `${n}Gi` })),
};

const health = {
  maxUnhealthy: number,
  nodeStartupTimeout: duration,
  readyUnknownTimeout: duration,
  readyFalseTimeout: duration,
};

/** What both the platform and a tenant may say of a control plane. */
const controlPlane = {
  controllerManager: { ...size, extraArgs },
  scheduler: { ...size, extraArgs },
  placement: {
    nodeSelector: map,
    tolerations: { "*": { key: name, value: name, else: shapes } },
    spread: late(list((word) => word)),
    spreadRequired: flag,
    disruptionBudget: { maxUnavailable: number },
  },
  audit: { level: late((_, n) => (n === 1 ? "Metadata" : "Request")), policy: shapes },
  exposure: {
    gateway: { "*": name },
    sourceRanges: ranges,
    workerRanges: ranges,
    serviceAnnotations: map,
    nodePorts: flag,
    else: counts,
  },
} satisfies Rules;

const custom: Rules = {
  "*": {
    repository: late((word) => `https://${word}.invalid`),
    chart: name,
    version: late((word) => `0.0.0-${word}`),
    namespace: name,
    values,
    valuesSecret: name,
    repositorySecret: name,
    images: late(list((word) => `docker.io/${word}`)),
    dependsOn: options,
    else: counts,
  },
};

const platform: Rules = {
  addons: { custom },
  controlPlane,
  encryption: counts,
  rings: commands,
  maintenance: commands,
  endDates: commands,
  dataStore: name,
  host,
  ingressClass: name,
  monitoringNamespace: name,
  oidc: { rootHost: host },
  tenantMTU: late((_, n) => 1300 + n),
  storageClasses: late(list((word) => word)),
  images: { "*": image },
  timeouts: options,
  createNamespaces: counts,
  protectPools: options,
  clusterApiVersion: "it decides the types of resources",
  kamajiApiVersion: "it decides the types of resources",
  defaultClass: counts,
  shards: "it decides which stack holds a tenant",
  else: hashed,
};

const pool: Rules = {
  minReplicas: late((_, n) => n - 1),
  maxReplicas: late((_, n) => 1000 + n),
  maxSurge: number,
  maxUnavailable: number,
  drainTimeout: duration,
  ...health,
  maxNodeProvisionTime: duration,
  name: names,
  defaultsGeneration: names,
  class: counts,
  else: hashed,
};

const addon: Rules = { valuesOverride: values, else: counts };

const tenant: Rules = {
  // Both samples are the same, so no field is marked as unknown. The provider and the policies could not otherwise tell
  // which objects belong together.
  namespace: late(() => notYetKnown),
  labels: map,
  host,
  deleteVolumes: flag,
  nodeHealthCheck: health,
  maxNodeProvisionTime: duration,
  images: { "*": image },
  controlPlane: {
    ...controlPlane,
    replicas: number,
    apiServer: {
      ...size,
      extraArgs,
      extraVolumes: {
        "*": { configMap: { name, else: shapes }, secret: { secretName: name, else: shapes }, else: shapes },
      },
      else: shapes,
    },
    konnectivity: { server: size },
    else: counts,
  },
  oidc: {
    users: secret(list((email) => ({ email, role: email.startsWith(other) ? "view" : "admin" }))),
    customConfig: { config: secret((word) => `# ${word}`), secretRef: { name } },
    else: counts,
  },
  addons: {
    ingressNginx: { ...addon, hosts: late(list((word) => `${word}.invalid`)) },
    custom,
    "*": addon,
  },
  proxmox: {
    ccm: { credentialsSecretName: name },
    csi: { credentialsSecretName: name, else: counts },
    insecure: flag,
    ipv4Config: shapes,
    else: hashed,
  },
  kubeconfig: { server: late((word) => `https://${word}.invalid`), else: shapes },
  nodeGroups: { "*": pool },
  encryption: counts,
  hibernated: options,
  ring: commands,
  paused: commands,
  maintenance: commands,
  shard: commands,
  platform,
  name: names,
  class: counts,
  deletionProtection: options,
  adopted: options,
  ignoreRules: options,
  tokens: names,
  credentialsGeneration: names,
  else: hashed,
};

const classes = { "*": tenant };

/** By the kind of component: one that takes a tenant's keys or some of them, a pool's, or a catalog's. */
export const lateRules = {
  tenant: { ...tenant, classes },
  pool: { ...pool, cluster: tenant, platform, classes },
  catalog: { platform, else: "workers' templates name the goldens, which never change" },
} satisfies Record<string, Rules>;

export type ArgumentKind = keyof typeof lateRules;

/** The sample's own value under a key, or else one like it. Inside Helm values, any text will do. */
function inside(sample: unknown, key: string | number): unknown {
  const siblings: unknown[] = isData(sample) || Array.isArray(sample) ? Object.values(sample) : [sample];
  return dig(sample, key) ?? siblings[0];
}

/**
 * @returns The rule for an Output at this path, or the reason why the value must be plain. Undefined for a map or a list
 * that must be written out, but has parts that may be Outputs.
 */
export function ruleAt(kind: ArgumentKind, path: Path): Late | string | undefined {
  let rule: Rule = lateRules[kind];
  for (const key of path) {
    if (typeof rule === "string") break;
    const from: Late | Rules = rule;
    rule =
      from instanceof Late
        ? new Late([inside(from.samples[0], key), inside(from.samples[1], key)], from.maybeSecret)
        : ((dig(from, key) as Rule | undefined) ?? from["*"] ?? from.else ?? counts);
  }
  return rule instanceof Late || typeof rule === "string" ? rule : undefined;
}
