import { type Remark, Report } from "../../base/checks/problems";
import type { Manifest } from "../../base/kubernetes/manifest";
import { dig } from "../../base/values/data";
import type { Disk } from "../catalog/disk";
import type { SubstratePool, SubstrateSettings } from "./inputs";
import { kubevirt } from "./kubevirt";
import { proxmox } from "./proxmox";
import { substrateNames } from "./schema";
import type { Neighbour, Substrate } from "./substrate";

/** Every substrate by its name. It compiles only if it has exactly the names that `schema.ts` lists. */
export const substrates: Readonly<Record<SubstrateSettings["substrate"], Substrate>> = { kubevirt, proxmox };

export const allSubstrates: readonly Substrate[] = Object.values(substrates);

export const substrateOf = (cluster: Pick<SubstrateSettings, "substrate">): Substrate => substrates[cluster.substrate];

/** The substrate that has a cluster, machine template or machine kind of that name. */
export const substrateWithKind = (name: string | undefined): Substrate | undefined =>
  allSubstrates.find((it) =>
    [it.clusterKind, it.machineTemplateKind, it.machineKind].some(({ kind }) => kind === name),
  );

/** The disks that a machine, a machine template or a VM of any substrate asks for. */
export const disksOf = (object: Manifest): Disk[] => allSubstrates.flatMap(({ disks }) => disks?.of(object) ?? []);

export const vmProblem = (pool: SubstratePool): string | undefined => substrateOf(pool.cluster).vmProblem?.(pool);

/** Ignoring another substrate's settings would build the VMs somewhere other than their author meant. */
function refuseOthersSettings(settings: object, substrate: string, report: Report): void {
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

export function checkSubstrate(cluster: SubstrateSettings, report: Report): void {
  refuseOthersSettings(cluster, cluster.substrate, report);
  substrateOf(cluster).checkCluster?.(cluster, report);
}

export function checkPoolSubstrate({ settings, cluster }: SubstratePool, report: Report): void {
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
export function neighbourFindings(tenants: readonly Omit<Neighbour, "report">[]): Remark[][] {
  const all = tenants.map((tenant) => ({ ...tenant, report: new Report() }));
  for (const name of substrateNames) {
    substrates[name].checkNeighbours?.(all.filter(({ cluster }) => cluster.substrate === name));
  }
  return all.map(({ report }) => report.findings);
}
