import { canonicalJson, shortHash } from "../../base/values/canonical";
import { definedEntries, sortedEntries } from "../../base/values/data";
import { kubeletGates } from "../control-plane/gates";
import { tlsEntries } from "../platform/registries";
import { describeImage } from "../talos/alias";
import { describeOutbound } from "./outbound-config";
import { describePatches } from "./patches";
import type { Pool } from "./resolve";
import { formatTaint } from "./taints";

/**
 * The generations above 1. Secrets and run-time inputs are never hashed, so a raised generation is what renames the
 * config template when one of them changes.
 */
export function generations({ cluster }: Pool): Record<string, number> {
  const all = {
    credentialsGeneration: cluster.credentialsGeneration,
    "tokens.bootstrapGeneration": cluster.tokens.bootstrapGeneration,
    "tokens.talosGeneration": cluster.tokens.talosGeneration,
  };
  return Object.fromEntries(Object.entries(all).filter(([, generation]) => generation > 1));
}

/** Each by its own name, so that a plan says which label or field changed. */
function nodeInputs({ settings, labels, taints, sysctls, kubeletConfig }: Pool): Record<string, string | undefined> {
  const { maxPods, ...extraConfig } = kubeletConfig;
  const written = Object.entries(labels.own).filter(([key]) => Object.hasOwn(settings.labels, key));
  return Object.fromEntries([
    ...written.map(([key, value]) => [`labels.${key}`, value || '""'] as const),
    ["taints", taints.map(formatTaint).join(", ") || undefined] as const,
    ...Object.entries(sysctls).map(([name, value]) => [`sysctls.${name}`, value] as const),
    ["kubelet.maxPods", maxPods === undefined ? undefined : canonicalJson(maxPods)] as const,
    ...Object.entries(extraConfig).map(
      ([name, value]) => [`kubelet.extraConfig.${name}`, canonicalJson(value)] as const,
    ),
  ]);
}

/**
 * Every input that a pool's workers are built from, under the names that users know. Whenever a template's name
 * changes, one of these does, which is how a plan says why a pool rolls.
 */
export function builtFrom(pool: Pool): Record<string, string> {
  const { machine, reservations, cluster } = pool;
  const mirrors = sortedEntries(pool.registries.mirrors).map(([name, { endpoints, ...switches }]) => {
    const on = sortedEntries(switches).flatMap(([key, value]) => (value ? [key] : []));
    return [`registries.mirrors.${name}`, [...endpoints, ...on].join(" ")] as const;
  });
  const tls = tlsEntries(pool.registries).map(
    ([host, { ca, insecureSkipVerify }]) =>
      [
        `registries.config.${host}.tls`,
        [ca && `CA ${shortHash(ca)}`, insecureSkipVerify && "insecureSkipVerify"].filter(Boolean).join(" "),
      ] as const,
  );
  const modules = pool.kernelModules.map(({ name, parameters }) =>
    parameters?.length ? `${name} ${canonicalJson(parameters)}` : name,
  );
  const gates = Object.entries(kubeletGates(cluster, pool.version));
  return definedEntries<string>({
    ...machine.builtFrom,
    version: pool.version,
    "talos.alias": pool.namedImage && describeImage(pool.namedImage),
    "talos.version": machine.flavour.version,
    "talos.schematicID": machine.flavour.schematicID,
    "talos.installerRepository": pool.installerImage.slice(0, pool.installerImage.lastIndexOf("/")),
    kubeletRepository: pool.kubeletImage.slice(0, pool.kubeletImage.lastIndexOf(":")),
    "kubelet.systemReservedCpu": reservations.system.cpu,
    "kubelet.systemReservedMemory": reservations.system.memory,
    "kubelet.kubeReservedCpu": reservations.kube.cpu,
    "kubelet.kubeReservedMemory": reservations.kube.memory,
    "kubelet.evictionHardMemory": reservations.evictionHard,
    "kubelet.evictionSoftMemory": reservations.evictionSoft,
    ...nodeInputs(pool),
    ...Object.fromEntries(gates.map(([gate, isOn]) => [`featureGates.${gate}`, String(isOn)])),
    kernelModules: modules.join(", ") || undefined,
    "network.pods": cluster.network.pods,
    "network.services": cluster.network.services,
    "platform.clusterDomain": cluster.platform.clusterDomain,
    "platform.resolver": machine.nameservers ? undefined : cluster.platform.resolver,
    ...describeOutbound(cluster),
    ...describePatches(pool),
    ...Object.fromEntries([...mirrors, ...tls]),
    ...Object.fromEntries(Object.entries(generations(pool)).map(([key, value]) => [key, String(value)])),
  });
}
