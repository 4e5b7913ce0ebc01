import { tlsEntries } from "../platform/registries";
import { canonicalJson, shortHash } from "../../base/values/canonical";
import { sortedEntries, withoutUndefined } from "../../base/values/data";
import type { Pool } from "./resolve";

/** The generations that differ from 1. They stand for the secrets and run-time inputs, which are never hashed. */
export function generations({ cluster }: Pool): Record<string, number> {
  const all = {
    credentialsGeneration: cluster.credentialsGeneration,
    "tokens.bootstrapGeneration": cluster.tokens.bootstrapGeneration,
    "tokens.talosGeneration": cluster.tokens.talosGeneration,
  };
  return Object.fromEntries(Object.entries(all).filter(([, generation]) => generation > 1));
}

/**
 * Every input that a pool's workers are built from, under the names that users know. Whenever a template's name
 * changes, one of these does, which is how a plan says why a pool rolls.
 */
export function builtFrom(pool: Pool): Record<string, string> {
  const { machine, reservations, cluster } = pool;
  const { airGap } = cluster.platform;
  const mirrors = sortedEntries(pool.registries.mirrors).map(([name, { endpoints, ...switches }]) => {
    const on = sortedEntries(switches).flatMap(([key, value]) => (value ? [key] : []));
    return [`registries.mirrors.${name}`, [...endpoints, ...on].join(" ")];
  });
  const tls = tlsEntries(pool.registries).map(([host, { ca, insecureSkipVerify }]) => [
    `registries.config.${host}.tls`,
    [ca && `CA ${shortHash(ca)}`, insecureSkipVerify && "insecureSkipVerify"].filter(Boolean).join(" "),
  ]);
  const modules = pool.kernelModules.map(({ name, parameters }) =>
    parameters?.length ? `${name} ${canonicalJson(parameters)}` : name,
  );
  return withoutUndefined({
    ...machine.builtFrom,
    version: pool.version,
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
    kernelModules: modules.join(", ") || undefined,
    "network.pods": cluster.network.pods,
    "network.services": cluster.network.services,
    "platform.clusterDomain": cluster.platform.clusterDomain,
    "platform.resolver": machine.nameservers ? undefined : cluster.platform.resolver,
    "platform.airGap.timeServers": airGap && (airGap.timeServers.join(", ") || "none"),
    ...Object.fromEntries([...mirrors, ...tls]),
    ...Object.fromEntries(Object.entries(generations(pool)).map(([key, value]) => [key, String(value)])),
  }) as Record<string, string>;
}
