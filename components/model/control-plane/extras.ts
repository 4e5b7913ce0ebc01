/** The arguments, volumes and mounts that a user may add to the API server, whose pod runs on the management cluster. */
import * as z from "zod";
import * as field from "../../base/checks/fields";
import { type Report, show } from "../../base/checks/problems";
import { type Data, digText, repeats } from "../../base/values/data";
import type { ClusterRef } from "../../base/kubernetes/manifest";
import { keySecrets } from "../../base/kubernetes/names";

export const volumeNames = { talosCa: "talos-ca", signer: "talos-tls-cert", oidc: "authentication-config" };
export const oidcDirectory = "/etc/kubernetes/authentication-config";

const fileMode = z.int().min(0).max(0o777).optional();
const sourceFields = {
  items: z
    .array(
      z.strictObject({
        key: field.text(field.oneLine).describe("The key to project."),
        path: field.text(field.oneLine).describe("Its file name."),
        mode: fileMode.describe("Its mode."),
      }),
    )
    .optional()
    .describe("As in Kubernetes."),
  defaultMode: fileMode.describe("As in Kubernetes."),
  optional: z.boolean().optional().describe("As in Kubernetes."),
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
    .describe("A Secret in the tenant's namespace, other than those that hold the cluster's own keys."),
});

const mount = z.strictObject({
  name: field.text(field.dnsLabel).describe("The name of one of `extraVolumes`."),
  mountPath: field
    .text(field.matching(/^\/[^\p{Cc}:]+$/u, "an absolute path. Write it like /etc/audit"))
    .describe("Where it appears."),
  subPath: field.text(field.oneLine).optional().describe("As in Kubernetes."),
  readOnly: z.boolean().optional().describe("As in Kubernetes."),
});

const flag: field.TextRule = (value) =>
  /^--[a-z0-9][a-z0-9-]*(=\P{Cc}*)?$/u.test(value)
    ? undefined
    : `${show(value.split(/[=\s]/)[0])} is not written as one flag on one line. Write --name=value.`;

export const extrasFields = {
  extraArgs: z.array(field.text(flag)).default([]).describe("More flags, each as `--name=value`."),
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
    at.at("secret", "secretName").error(
      "key-secret",
      keySecretProblem(cluster, digText(volume, "secret", "secretName")),
    );
    if (reserved.includes(volume.name))
      at.at("name").error("reserved-name", `${show(volume.name)} is in use. Rename it.`);
  });
  for (const i of repeats(names)) {
    report.at("extraVolumes", i, "name").error("duplicate", `${show(names[i])} names two volumes. Rename one.`);
  }

  const taken = withOidc ? [oidcDirectory] : [];
  extras.extraVolumeMounts.forEach(({ name, mountPath }, i) => {
    const at = report.at("extraVolumeMounts", i);
    if (!names.includes(name)) {
      at.at("name").error("undeclared-volume", `${show(name)} is not one of extraVolumes. Declare it there first.`);
    }
    if (taken.includes(mountPath))
      at.at("mountPath").error("duplicate", `${show(mountPath)} is in use. Choose another.`);
    taken.push(mountPath);
  });
}
