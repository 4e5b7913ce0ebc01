import { type Finding, Report } from "../../base/checks/problems";
import type { ClusterSettings } from "../cluster/schema";
import { type Data, dig } from "../../base/values/data";
import { kubevirt } from "./kubevirt";
import { proxmox } from "./proxmox";
import { substrateNames } from "./schema";
import type { Neighbour, PoolInput, Substrate } from "./substrate";

export const substrates: Readonly<Record<ClusterSettings["substrate"], Substrate>> = { kubevirt, proxmox };

export const substrateOf = (cluster: Pick<ClusterSettings, "substrate">): Substrate => substrates[cluster.substrate];

/** Ignoring them would build the VMs somewhere else than their author meant. */
function refuseOthersSettings(settings: Data, substrate: string, report: Report): void {
  for (const other of substrateNames.filter((name) => name !== substrate && dig(settings, name))) {
    report
      .at(other)
      .error(
        "substrate",
        `These settings are for ${other}, but the cluster's substrate is ${substrate}. Remove them, or set ` +
          `substrate: ${other} on a new cluster.`,
      );
  }
}

export function checkSubstrate(cluster: ClusterSettings, report: Report): void {
  refuseOthersSettings(cluster, cluster.substrate, report);
  substrateOf(cluster).checkCluster?.(cluster, report);
}

export function checkPoolSubstrate({ settings, cluster }: PoolInput, report: Report): void {
  if ((settings.substrate ?? cluster.substrate) === cluster.substrate) {
    return refuseOthersSettings(settings, cluster.substrate, report);
  }
  report
    .at("substrate")
    .error(
      "substrate",
      `${settings.substrate} differs from the cluster's ${cluster.substrate}, and a cluster has one substrate. Remove ` +
        "it, or put the pool in another cluster.",
    );
}

/** What is wrong between tenants that share a substrate: the findings for each, in the order given. */
export function neighbourFindings(tenants: readonly Omit<Neighbour, "report">[]): Finding[][] {
  const all = tenants.map((tenant) => ({ ...tenant, report: new Report() }));
  for (const name of substrateNames) {
    substrates[name].checkNeighbours?.(all.filter(({ cluster }) => cluster.substrate === name));
  }
  return all.map(({ report }) => report.findings);
}
