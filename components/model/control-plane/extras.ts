/** The arguments, volumes and mounts that a user may add to the API server, whose pod runs on the management cluster. */
import * as z from "zod";
import { caution } from "../../base/checks/cautions";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import type { ClusterRef } from "../../base/kubernetes/manifest";
import { keySecrets } from "../../base/kubernetes/names";
import { type Data, repeats } from "../../base/values/data";
import { flagsSchema } from "../platform/control-plane-schema";

export const volumeNames = { talosCa: "talos-ca", signer: "talos-tls-cert", oidc: "authentication-config" };
export const oidcDirectory = "/etc/kubernetes/authentication-config";

const noPods = "so the control plane's pods can be neither made nor changed";

const leavesVolume = (path: string) => /^\/|(?:^|\/)\.\.(?:\/|$)/.test(path);

/** The API server takes these in a KamajiControlPlane, and refuses them in the pod that Kamaji makes of it. */
const pathInVolume = (isRefused: (path: string) => boolean) =>
  field.cautioned(
    field.oneLine,
    caution("volume-path", (path) =>
      isRefused(path)
        ? `${show(path)} is not a path inside the volume, ${noPods}. Write it like audit/policy.yaml, with no leading / or "..".`
        : undefined,
    ),
  );

const dataKey = field.cautioned(
  field.oneLine,
  caution("kubernetes-name", (key) =>
    /^(?!\.$|\.\.)[\w.-]{1,253}$/.test(key)
      ? undefined
      : `${show(key)} cannot be a key of a ConfigMap or a Secret. Use letters, digits, hyphens, dots and underscores.`,
  ),
);

const fileMode = z.int().min(0).max(0o777).optional();
const sourceFields = {
  items: z
    .array(
      z.strictObject({
        key: field.text(dataKey).describe("The key that becomes a file."),
        path: field
          .text(pathInVolume((path) => leavesVolume(path) || path.startsWith("..")))
          .describe("The file's path inside the volume."),
        mode: fileMode.describe("The file's permissions."),
      }),
    )
    .optional()
    .describe("The keys that appear in the volume. By default all of them."),
  defaultMode: fileMode.describe("The permissions of each file that has no `mode` of its own."),
  optional: z.boolean().optional().describe("Let the pods start even if the source or a key is missing."),
};

/** Loose, so that a source which is not allowed gets its reason and not a guess at a misspelling. */
const volume = z.looseObject({
  name: field.text(field.dnsLabel).describe("The name that mounts refer to."),
  configMap: z
    .strictObject({ name: field.text(field.objectName).describe("The ConfigMap's name."), ...sourceFields })
    .optional()
    .describe("A ConfigMap in the tenant's namespace."),
  secret: z
    .strictObject({ secretName: field.text(field.objectName).describe("The Secret's name."), ...sourceFields })
    .optional()
    .describe("A Secret in the tenant's namespace, other than those that hold the keys of any tenant there."),
});

const mount = z.strictObject({
  name: field.text(field.dnsLabel).describe("The name of one of `extraVolumes`."),
  mountPath: field
    .text(field.matching(/^\/[^\p{Cc}:]+$/u, "an absolute path. Write it like /etc/audit"))
    .describe("The path at which the volume appears in the API server."),
  subPath: field
    .text(pathInVolume(leavesVolume))
    .optional()
    .describe("The path inside the volume to mount, in place of the whole."),
  readOnly: z.boolean().optional().describe("Mount the volume read-only."),
});

export const extrasFields = {
  extraArgs: flagsSchema.default([]).describe("More flags, each as `--name=value`."),
  extraVolumes: z.array(volume).default([]).describe("More volumes, each from a ConfigMap or a Secret."),
  extraVolumeMounts: z.array(mount).default([]).describe("Where those volumes appear in the API server."),
};

type Extras = z.output<z.ZodObject<typeof extrasFields>>;

/** Kamaji lets `extraArgs` override its own flags, and the cluster does not survive losing these. */
const kamajiFlags = new Set(
  [
    ...["advertise-address", "secure-port", "service-cluster-ip-range", "enable-bootstrap-token-auth"],
    ...["client-ca-file", "tls-cert-file", "tls-private-key-file", "kubelet-client-certificate", "kubelet-client-key"],
    ...["service-account-key-file", "service-account-signing-key-file"],
    ...["etcd-servers", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "etcd-prefix"],
  ].map((name) => `--${name}`),
);

/** Kamaji gives a volume of one of these names its own content. The `kine` ones exist only with an SQL or NATS store. */
const kamajiVolumes = [
  ...["etc-kubernetes-pki", "etc-ca-certificates", "usr-share-ca-certificates", "usr-local-share-ca-certificates"],
  ...["scheduler-kubeconfig", "controller-manager-kubeconfig", "kine-uds", "kine-config", "kine-certs"],
  ...["egress-selector-configuration", "konnectivity-uds", "konnectivity-server-kubeconfig"],
];

/** Where Kamaji mounts its own volumes in the API server. */
const kamajiMountPaths = [
  ...["/etc/kubernetes/pki", "/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates"],
  ...["/run/konnectivity", "/etc/kubernetes/konnectivity/configurations"],
];

export function volumeSourceProblem(volume: Data): string | undefined {
  const sources = Object.keys(volume).filter((key) => key !== "name");
  const foreign = sources.find((source) => source !== "configMap" && source !== "secret");
  if (foreign) {
    return (
      `Volume ${show(volume.name)} has the source ${show(foreign)}, which could reach outside the tenant, since the pod ` +
      "runs on the management cluster. Use configMap or secret."
    );
  }
  if (sources.length === 1) return undefined;
  return `Volume ${show(volume.name)} has ${sources.length} sources. Give exactly one, configMap or secret.`;
}

export function keySecretProblem(
  cluster: Pick<ClusterRef, "name">,
  secretName: string | undefined,
): string | undefined {
  if (!secretName || !keySecrets(cluster).includes(secretName)) return undefined;
  return `Secret ${show(secretName)} holds the cluster's own keys and may not be mounted. Use a Secret of your own.`;
}

function checkArgs(args: readonly string[], withOidc: boolean, report: Report): void {
  const names = args.map((arg) => arg.split("=")[0]!);
  for (const i of repeats(names)) {
    report.at(i).error("duplicate", `${names[i]} is given twice, and Kamaji keeps only one. Join the values in one.`);
  }
  names.forEach((name, i) => {
    if (kamajiFlags.has(name)) report.at(i).error("reserved-flag", `${name} is set by Kamaji. Remove it.`);
    if (withOidc && /^--(oidc-|authentication-config)/.test(name)) {
      report.at(i).error("reserved-flag", `${name} stops an API server whose oidc.mode is on. Remove it, or set None.`);
    }
  });
}

export function checkExtras(extras: Extras, cluster: ClusterRef, withOidc: boolean, report: Report): void {
  checkArgs(extras.extraArgs, withOidc, report.at("extraArgs"));

  const reserved = [volumeNames.talosCa, volumeNames.signer, ...(withOidc ? [volumeNames.oidc] : [])];
  const names = extras.extraVolumes.map(({ name }) => name);
  extras.extraVolumes.forEach((volume, i) => {
    const at = report.at("extraVolumes", i);
    at.error("volume-source", volumeSourceProblem(volume));
    at.at("secret", "secretName").error("key-secret", keySecretProblem(cluster, volume.secret?.secretName));
    if (reserved.includes(volume.name))
      at.at("name").error("reserved-name", `${show(volume.name)} is in use. Rename it.`);
    if (kamajiVolumes.includes(volume.name))
      at.at("name").warn("reserved-name", `${show(volume.name)} is one of Kamaji's volumes, which wins. Rename it.`);
  });
  for (const i of repeats(names)) {
    report.at("extraVolumes", i, "name").error("duplicate", `${show(names[i])} names two volumes. Rename one.`);
  }

  const declared = new Set(names);
  const taken = new Set(withOidc ? [oidcDirectory] : []);
  extras.extraVolumeMounts.forEach(({ name, mountPath }, i) => {
    const at = report.at("extraVolumeMounts", i);
    if (!declared.has(name)) {
      at.at("name").error("undeclared-volume", `${show(name)} is not one of extraVolumes. Declare it there first.`);
    }
    if (taken.has(mountPath)) at.at("mountPath").error("duplicate", `${show(mountPath)} is in use. Choose another.`);
    if (kamajiMountPaths.includes(mountPath)) {
      const message = `Kamaji mounts ${show(mountPath)} itself, ${noPods}. Choose another path.`;
      at.at("mountPath").hazard("volume-path", message, mountPath);
    }
    taken.add(mountPath);
  });
}
