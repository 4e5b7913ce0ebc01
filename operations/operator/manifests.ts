/** A fleet's stacks as resources of the Pulumi Kubernetes Operator. */
import { kinds } from "../../components/base/kubernetes/kinds";
import { type Manifest, manifest } from "../../components/base/kubernetes/manifest";
import { canonicalJson, shortHash } from "../../components/base/values/canonical";
import { shortName } from "../pulumi/target";
import { defaultImage, unlockOnStart, workspaceResources, type WorkspaceSettings } from "./workspace";

export interface OperatorSettings extends WorkspaceSettings {
  /** Where the resources go. */
  readonly namespace: string;
  /** The URL of the project's Git repository. */
  readonly repo: string;
  /** The branch to follow, in place of a commit. */
  readonly branch?: string;
  /** The whole hash of the commit to apply. */
  readonly commit?: string;
  /** Where in the repository Pulumi.yaml is. @default its top */
  readonly repoDir?: string;
  /** Where the state is. @default Pulumi Cloud */
  readonly backend?: string;
  /** What the workspace pods run as. */
  readonly serviceAccount: string;
  /** The Secret whose keys become the environment of Pulumi. */
  readonly envSecret: string;
  /** The Secret with the key `kubeconfig`. */
  readonly kubeconfigSecret: string;
  /** For a private repository, the Secret with the key `token`. */
  readonly gitSecret?: string;
}

export interface OperatedFleet {
  readonly project: string;
  /** As Pulumi takes them. The first is the root. */
  readonly stacks: readonly [string, ...string[]];
  /** For each of those. */
  readonly tenantCounts?: readonly number[];
  readonly secretsProvider?: string;
  /** These two are relative to the project. */
  readonly configFile: string;
  readonly packDirectory: string;
  readonly packConfig: object;
}

/** The operator's limit. */
const longestName = 42;
const mounts = { policy: "/var/run/talos-fleet/policy", kubeconfig: "/var/run/talos-fleet/kubeconfig" };

/** The operator names a Service after it. The hash tells apart what the rest has lost. */
function resourceName(project: string, stack: string): string {
  const readable = shortName(stack)
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-");
  const hash = shortHash([project, stack]);
  return `${readable.replace(/^(?![a-z])/, "s").slice(0, longestName - hash.length - 1)}-${hash}`;
}

const literal = (value: string) => ({ type: "Literal", literal: { value } }) as const;

export function operatorManifests(fleet: OperatedFleet, settings: OperatorSettings): Manifest[] {
  const { namespace, gitSecret } = settings;
  const [root] = fleet.stacks;
  const rootName = resourceName(fleet.project, root);
  const metadata = (name: string) => ({ name, namespace, labels: { "talos-fleet/fleet": rootName } });
  // A new name makes the operator run each stack again, and keeps a running one from reading the wrong config.
  const policyName = `${rootName}-policy-${shortHash(fleet.packConfig)}`;
  const policy = manifest(kinds.ConfigMap, metadata(policyName), {
    immutable: true,
    data: { "invariants.json": canonicalJson(fleet.packConfig, 2) },
  });
  const pod = (stack: string) => ({
    containers: [
      {
        name: "pulumi",
        lifecycle: unlockOnStart(stack),
        volumeMounts: Object.entries(mounts).map(([name, mountPath]) => ({ name, mountPath, readOnly: true })),
      },
    ],
    volumes: [
      { name: "policy", configMap: { name: policyName } },
      { name: "kubeconfig", secret: { secretName: settings.kubeconfigSecret } },
    ],
  });
  const stacks = fleet.stacks.map((stack, i) =>
    manifest(kinds.Stack, metadata(resourceName(fleet.project, stack)), {
      spec: {
        stack,
        projectRepo: settings.repo,
        repoDir: settings.repoDir,
        branch: settings.branch,
        commit: settings.commit,
        gitAuth: gitSecret ? { accessToken: { type: "Secret", secret: { name: gitSecret, key: "token" } } } : undefined,
        backend: settings.backend,
        secretsProvider: fleet.secretsProvider,
        serviceAccountName: settings.serviceAccount,
        prerequisites: stack === root ? undefined : [{ name: rootName }],
        // Deleting one of these resources must never delete its tenants.
        destroyOnFinalize: false,
        workspaceReclaimPolicy: "Delete",
        envRefs: {
          KUBECONFIG: literal(`${mounts.kubeconfig}/kubeconfig`),
          PULUMI_OPTION_POLICY_PACK: literal(fleet.packDirectory),
          PULUMI_OPTION_POLICY_PACK_CONFIG: literal(`${mounts.policy}/invariants.json`),
          PULUMI_OPTION_CONFIG_FILE: stack === root ? undefined : literal(fleet.configFile),
        },
        updateTemplate: { spec: { continueOnError: true } },
        workspaceTemplate: {
          spec: {
            image: settings.image ?? defaultImage,
            resources: workspaceResources(fleet.tenantCounts?.[i] ?? 0, settings),
            envFrom: [{ secretRef: { name: settings.envSecret } }],
            podTemplate: { spec: pod(stack) },
          },
        },
      },
    }),
  );
  return [policy, ...stacks];
}
