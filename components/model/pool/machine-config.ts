/** A worker's Talos machine config. It is hashed into a name: a field that is not in use must be absent. */
import type { Report } from "../../base/checks/problems";
import { exactly } from "../../base/kubernetes/exact";
import { ports, serviceNames, tenantDomain } from "../../base/kubernetes/names";
import { canonicalYaml } from "../../base/values/canonical";
import { unlessEmpty } from "../../base/values/data";
import { type JoinInputs, joinPlaceholders } from "../identity/join";
import { tokenPlaceholders, type Tokens } from "../identity/tokens";
import { registriesFor } from "../platform/registries";
import type { KubeletSection, MachineConfig, MainDocument } from "../platform/talos-config";
import type { Logins } from "./logins";
import { withNodeSettings } from "./node-config";
import { withOutbound } from "./outbound-config";
import { checkPatched, patchesOf, withPatches } from "./patches";
import type { Pool } from "./resolve";

function kubelet({ kubeletImage, reservations, machine }: Pool): KubeletSection {
  return exactly<KubeletSection>()({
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
  });
}

function unpatched(pool: Pool, tokens: Tokens, join: JoinInputs, logins: Logins): MachineConfig {
  const { cluster, machine } = pool;
  const { clusterDomain, resolver } = cluster.platform;
  const registries = registriesFor(machine.flavour.version, pool.registries);
  const modules = pool.kernelModules.map(({ name, parameters }) => ({ name, parameters: unlessEmpty(parameters) }));
  const main = exactly<MainDocument>()({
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
      kernel: modules.length > 0 ? { modules } : undefined,
      kubelet: kubelet(pool),
      install: { disk: "/dev/vda", wipe: false, image: pool.installerImage },
      features: { rbac: true, kubePrism: { enabled: false } },
      registries: registries.section,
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
  });
  return withOutbound(withNodeSettings([main, ...registries.documents], pool), pool, join, logins);
}

/**
 * The main document, and then the others. Secrets and run-time inputs are set in their fields before any patch is
 * applied, and no text is ever searched for a placeholder.
 * @param logins A placeholder stands for each that is not among them.
 */
export const machineConfigDocuments = (
  pool: Pool,
  tokens: Tokens,
  join: JoinInputs,
  logins: Logins = {},
): readonly object[] => withPatches(unpatched(pool, tokens, join, logins), pool);

/** @returns The config, if the pool has patches. Otherwise the pool itself says all that the config does. */
export function checkConfig(pool: Pool, report: Report): readonly object[] | undefined {
  if (patchesOf(pool).length === 0) return undefined;
  return checkPatched(unpatched(pool, tokenPlaceholders, joinPlaceholders, {}), pool, report);
}

/**
 * The config as YAML, in its JSON subset. The template that holds this text is immutable, so the same config must give
 * the same bytes under every version of every dependency.
 */
export function machineConfigText(pool: Pool, tokens: Tokens, join: JoinInputs, logins?: Logins): string {
  return machineConfigDocuments(pool, tokens, join, logins)
    .map((document) => `${canonicalYaml(document)}\n`)
    .join("---\n");
}
