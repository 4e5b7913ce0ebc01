/** What no patch may touch: whatever makes a worker a member of its own cluster, and credentials. */
import { posix } from "node:path";
import { formatPath, type Path, type Report } from "../../base/checks/problems";
import { dig, digList, digText, isData } from "../../base/values/data";
import type { Patch } from "./patch";
import { mainKind } from "./types";

const identity = "is part of the workers' identity, which talos-fleet sets. Remove it";
const token = "is a secret that talos-fleet makes and keeps in state. Remove it, and use `rotate` to change a token";
const ca = "decides whom the workers trust as their cluster. Remove it. A CA for other servers goes in trustedCAs";
const endpoint = "decides which control plane the workers join. Remove it";
const hostname = "would give every worker of a pool the same name. Remove it";
const providerId = "would tie every Node of a pool to the same VM. Remove it";
const runtime = "is set by Talos, which starts no kubelet if it is given too. Remove it";
const ranges = "must be the same as in the control plane. Remove it, and set the tenant's network";
const credential = "would put a credential in the file. Remove it, and name a Secret in registryCredentials";
const clientKey =
  "would put a private key in the file. Remove it, and name a Secret with a password in registryCredentials";

const each = (reason: string, ...paths: string[]) => paths.map((path) => ({ path: path.split("."), reason }));

/** The main document always has these, so deleting one, or a map around it, is refused as well. */
const ours = [
  ...each(token, "machine.token", "cluster.token", "cluster.secret"),
  ...each(identity, "machine.type", "cluster.id", "cluster.clusterName"),
  ...each(ca, "machine.ca", "cluster.ca"),
  ...each(endpoint, "cluster.controlPlane.endpoint"),
  ...each(ranges, "cluster.network.dnsDomain", "cluster.network.podSubnets", "cluster.network.serviceSubnets"),
];

const kubeletFlag = (name: string) => `machine.kubelet.extraArgs.${name}`;

/** By kind. `*` is any key. */
const neverSet: Readonly<Record<string, typeof ours>> = {
  [mainKind]: [
    ...ours,
    ...each(ca, "machine.acceptedCAs", "cluster.acceptedCAs", "cluster.aggregatorCA", "cluster.etcd.ca"),
    ...each(ca, kubeletFlag("client-ca-file"), kubeletFlag("cert-dir")),
    ...each(token, "cluster.serviceAccount", "cluster.aescbcEncryptionSecret", "cluster.secretboxEncryptionSecret"),
    ...each(endpoint, kubeletFlag("kubeconfig"), kubeletFlag("bootstrap-kubeconfig"), kubeletFlag("config")),
    ...each(runtime, kubeletFlag("container-runtime"), kubeletFlag("container-runtime-endpoint")),
    ...each(hostname, "machine.network.hostname", kubeletFlag("hostname-override")),
    ...each(providerId, "machine.kubelet.extraConfig.providerID", kubeletFlag("provider-id")),
    ...each(credential, "machine.registries.config.*.auth"),
    ...each(clientKey, "machine.registries.config.*.tls.clientIdentity"),
  ],
  HostnameConfig: each(hostname, "hostname"),
  RegistryAuthConfig: each(credential, "kind"),
  RegistryTLSConfig: each(clientKey, "clientIdentity"),
  SideroLinkConfig: each("would hand the workers' API to another manager. Remove it", "kind"),
};

/** The paths that a value has under a pattern. */
function matches(value: unknown, [key, ...rest]: readonly string[]): Path[] {
  if (key === undefined) return value === undefined ? [] : [[]];
  const keys = key !== "*" ? [key] : isData(value) ? Object.keys(value) : [];
  return keys.flatMap((found) => matches(dig(value, found), rest).map((path) => [found, ...path]));
}

const overlap = (a: Path, b: Path) => a.every((step, i) => i >= b.length || step === b[i]);

/** The first entry of this list is how a worker finds its control plane, and its address is not known beforehand. */
const hostEntries = { path: ["machine", "network", "extraHostEntries"], reason: endpoint };

/** Talos writes the kubelet's credentials and the control plane's address here. */
const ownFiles =
  /^\/(etc\/hosts$|etc\/kubernetes\/(pki\/|[\w-]*kubeconfig)|system\/(secrets|state)\/|var\/lib\/kubelet\/pki\/)/;

export function checkGuards({ kind, body, deletions }: Patch, report: Report): void {
  const refuse = (path: Path, message: string) => report.at(...path).error("patch-guarded", message);
  for (const { path, reason } of neverSet[kind] ?? []) {
    for (const found of matches(body, path)) refuse(found, `${found[0] === "kind" ? `A ${kind}` : "This"} ${reason}.`);
  }
  if (kind !== mainKind) return;
  for (const { path } of deletions) {
    const lost = [...ours, hostEntries, ...each(identity, "version")].find((guarded) => overlap(path, guarded.path));
    if (lost) refuse(path, `This would delete from ${formatPath(lost.path)}, which ${lost.reason}.`);
  }
  if ((body?.version ?? mainKind) !== mainKind) refuse(["version"], `Talos has only ${mainKind}. Remove this.`);
  const standalone = ["machine", "kubelet", "skipNodeRegistration"];
  if (dig(body, ...standalone))
    refuse(standalone, "This would keep the workers from joining their cluster. Remove it.");
  digList(body, "machine", "files").forEach((file, i) => {
    if (ownFiles.test(posix.join("/", digText(file, "path") ?? "")))
      refuse(["machine", "files", i, "path"], `This file ${endpoint}.`);
  });
  digList(body, "machine", "install", "extraKernelArgs").forEach((argument, i) => {
    if (/(^|\s)(talos\.config|siderolink\.)/.test(String(argument)))
      refuse(["machine", "install", "extraKernelArgs", i], `This argument ${endpoint}.`);
    else if (/(^|\s)talos\.hostname=/.test(String(argument)))
      refuse(["machine", "install", "extraKernelArgs", i], `This argument ${hostname}.`);
  });
}

/** The host entries of a patch that would send workers elsewhere for one of these names. */
export function redirections({ kind, body }: Patch, names: readonly string[]): Path[] {
  const lists: Path[] =
    kind === "StaticHostConfig"
      ? [["hostnames"]]
      : digList(body, ...hostEntries.path).map((_, i) => [...hostEntries.path, i, "aliases"]);
  // Talos writes an alias into /etc/hosts as it is, where a space separates names.
  const namesOne = (alias: unknown) =>
    String(alias)
      .toLowerCase()
      .split(/\.?(?:\s+|$)/)
      .some((word) => names.includes(word));
  return lists.flatMap((list) => digList(body, ...list).flatMap((alias, i) => (namesOne(alias) ? [[...list, i]] : [])));
}
