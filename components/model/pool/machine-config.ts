/** A worker's Talos machine config. It is hashed into a name: a field that is not in use must be absent. */
import type { JoinInputs } from "../identity/join";
import type { Tokens } from "../identity/tokens";
import { timeSection } from "../platform/air-gap";
import { registriesFor } from "../platform/registries";
import { canonicalJson } from "../../base/values/canonical";
import { type Data, unlessEmpty } from "../../base/values/data";
import type { Labels } from "../../base/kubernetes/manifest";
import { ports, serviceNames, tenantDomain } from "../../base/kubernetes/names";
import type { Pool } from "./resolve";

/** The labels that the kubelet sets itself. HAMi's device plugin selects on this one. */
export const ownNodeLabels = (pool: Pool): Labels => (pool.settings.gpus.length > 0 ? { gpu: "on" } : {});

function kubelet({ kubeletImage, reservations, machine }: Pool): Data {
  return {
    image: kubeletImage,
    extraArgs: machine.kubeletArgs,
    extraConfig: {
      systemReserved: reservations.system,
      kubeReserved: reservations.kube,
      // Setting one hard threshold drops the kubelet's defaults for the others.
      evictionHard: {
        "memory.available": reservations.evictionHard,
        "nodefs.available": "10%",
        "imagefs.available": "15%",
        "nodefs.inodesFree": "5%",
      },
      evictionSoft: {
        "memory.available": reservations.evictionSoft,
        "nodefs.available": "15%",
        "imagefs.available": "20%",
      },
      evictionSoftGracePeriod: {
        "memory.available": "1m30s",
        "nodefs.available": "1m30s",
        "imagefs.available": "1m30s",
      },
      evictionMinimumReclaim: { "memory.available": "256Mi" },
    },
  };
}

export function machineConfigDocuments(pool: Pool, tokens: Tokens, join: JoinInputs): Data[] {
  const { cluster, machine } = pool;
  const { airGap, clusterDomain, resolver } = cluster.platform;
  const registries = registriesFor(machine.flavour.version, pool.registries);
  const modules = pool.kernelModules.map(({ name, parameters }) => ({ name, parameters: unlessEmpty(parameters) }));
  const main = {
    version: "v1alpha1",
    persist: true,
    machine: {
      type: "worker",
      token: tokens.token,
      ca: { crt: join.talosCa },
      network: {
        // The host pulls images and mounts NFS volumes by the names of the management cluster's Services.
        nameservers: machine.nameservers ?? [resolver ?? join.resolver],
        searchDomains: [...new Set([clusterDomain, tenantDomain])].flatMap((domain) => [`svc.${domain}`, domain]),
        // The kubelet and the CNI reach the API before any DNS works, under a name that both certificates cover.
        extraHostEntries: [{ ip: join.apiAddress, aliases: serviceNames(cluster) }],
      },
      nodeLabels: unlessEmpty(ownNodeLabels(pool)),
      kernel: modules.length > 0 ? { modules } : undefined,
      kubelet: kubelet(pool),
      install: { disk: "/dev/vda", wipe: false, image: pool.installerImage },
      features: { rbac: true, kubePrism: { enabled: false } },
      registries: registries.section,
      time: airGap && timeSection(airGap),
    },
    cluster: {
      id: tokens.clusterId,
      secret: tokens.clusterSecret,
      token: tokens.bootstrapToken,
      clusterName: cluster.name,
      // Not the ingress name, because Talos also dials the signer on this host.
      controlPlane: { endpoint: `https://${serviceNames(cluster)[0]}:${ports.apiServer}` },
      ca: { crt: join.kubernetesCa },
      network: {
        dnsDomain: tenantDomain,
        podSubnets: [cluster.network.pods],
        serviceSubnets: [cluster.network.services],
      },
      discovery: { enabled: true, registries: { kubernetes: { disabled: true }, service: { disabled: true } } },
    },
  };
  return [main, ...registries.documents];
}

/**
 * The config as YAML, in its JSON subset. The template that holds this text is immutable, so the same config must give
 * the same bytes under every version of every dependency.
 */
export function machineConfigText(pool: Pool, tokens: Tokens, join: JoinInputs): string {
  return machineConfigDocuments(pool, tokens, join)
    .map((document) => `${canonicalJson(document, 2)}\n`)
    .join("---\n");
}
