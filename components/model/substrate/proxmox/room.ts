/** Whether every worker can get an address, and one that no other tenant's worker has. */
import { type Report, show } from "../../../base/checks/problems";
import { tenantId } from "../../../base/kubernetes/names";
import type { SubstratePool, SubstrateTenant } from "../inputs";
import type { Neighbour } from "../substrate";
import { addressSpan, countAddresses, Holdings } from "./addresses";
import { clusterSettings } from "./schema";

const rule = "proxmox-addresses";

export function checkRoom(tenant: SubstrateTenant, report: Report): void {
  const room = countAddresses(clusterSettings(tenant).ipv4Config.addresses.map((text) => addressSpan(text)!));
  const workers = Object.values(tenant.nodeGroups).reduce((sum, { maxReplicas }) => sum + maxReplicas, 0);
  if (room === 0 || room >= workers) return;
  report.warn(
    rule,
    `The pools can grow to ${workers} workers, and only ${room} would get an address. Add addresses, or lower maxReplicas.`,
  );
}

function networkOf({ settings }: SubstratePool): string[] {
  const { bridge, vlan } = settings.proxmox?.network ?? {};
  return bridge ? [vlan ? `${bridge}, VLAN ${vlan}` : bridge] : [];
}

/** The provider keeps an address pool for each tenant, which knows nothing of the others. */
export function checkNeighbours(tenants: readonly Neighbour[]): void {
  const held = new Map<string, Holdings>();
  for (const { cluster, pools, report } of tenants) {
    const networks = [...new Set(pools.flatMap(networkOf))];
    const { addresses } = clusterSettings(cluster).ipv4Config;
    const spans = addresses.map((text) => addressSpan(text)!);
    spans.forEach((span, i) => {
      const network = networks.find((each) => held.get(each)?.holderOf(span));
      if (!network) return;
      const holder = held.get(network)!.holderOf(span);
      report
        .at("proxmox", "ipv4Config", "addresses", i)
        .warn(
          rule,
          `${show(addresses[i])} overlaps the addresses of tenant ${holder} on ${network}, so two workers ` +
            "can get the same one. Unless they are on different Proxmox clusters, move one.",
        );
    });
    for (const network of networks) {
      if (!held.has(network)) held.set(network, new Holdings());
      for (const span of spans) held.get(network)!.give(span, tenantId(cluster));
    }
  }
}
