/** The feature gates that a tenant sets for all its components at once. */
import type { Report } from "../../base/checks/problems";
import { sortedEntries } from "../../base/values/data";
import type { Cluster } from "../cluster/cluster";
import { gatesNeededBy } from "./flags/check";
import { Gates } from "./flags/gates";
import { parseFlag, parseGates, valueOf } from "./flags/syntax";
import { abilitiesOf } from "./flags/table";

export type FeatureGates = Readonly<Record<string, boolean>>;

export const gatesOf = ({ platform, featureGates }: Cluster): FeatureGates => ({
  ...platform.featureGates,
  ...featureGates,
});

/** Kamaji keeps one flag of each name, so the gates join a `--feature-gates` of the user's, whose entries win. */
export function withGates(args: readonly string[], gates: FeatureGates): string[] {
  const own = parseGates(valueOf(args, "feature-gates"));
  // A component wants `kube:` before every gate or before none.
  const start = own[0]?.component ? "kube:" : "";
  const added = sortedEntries(gates)
    .filter(([gate]) => !own.some(({ name }) => name === gate))
    .map(([gate, isOn]) => `${start}${gate}=${isOn}`);
  if (added.length === 0) return [...args];
  const flag = `--feature-gates=${[...added, ...own.map(({ text }) => text)].join(",")}`;
  const at = args.findLastIndex((arg) => parseFlag(arg).name === "feature-gates");
  return at < 0 ? [...args, flag] : args.with(at, flag);
}

/**
 * Refuses each gate on which a component of this version would exit. All components of a version know the same gates.
 * @param args The API server's flags.
 * @param report The tenant's.
 * @returns The gates, or none if it has refused one.
 */
export function checkGates(cluster: Cluster, args: readonly string[], report: Report): FeatureGates {
  const gates = gatesOf(cluster);
  if (Object.keys(gates).length === 0) return gates;
  const abilities = abilitiesOf(cluster.version);
  const found = abilities ? new Gates(withGates([], gates), abilities).problems() : [];
  const problems = new Map(found.map(({ entry, problem }) => [entry.name, problem]));
  for (const { gate, flag } of gatesNeededBy(args)) {
    if (gates[gate] === false && !problems.has(gate))
      problems.set(gate, `The API server has the flag --${flag}, on which it exits while ${gate} is off. Remove it.`);
  }
  for (const [gate, problem] of problems) {
    const isOwn = cluster.featureGates?.[gate] !== undefined;
    report.at(...(isOwn ? [] : ["platform"]), "featureGates", gate).error("feature-gate", problem);
  }
  return problems.size > 0 ? {} : gates;
}

/**
 * The gates for kubelets of this version, which may be older than the control plane. One that they lack or have locked
 * is left out, since a kubelet would exit on it, and so is one that depends on another which is off there.
 */
export function kubeletGates(cluster: Cluster, version: string): FeatureGates {
  const abilities = abilitiesOf(version);
  let gates = gatesOf(cluster);
  while (abilities && Object.keys(gates).length > 0) {
    const refused = new Gates(withGates([], gates), abilities).problems().map(({ entry }) => entry.name);
    if (refused.length === 0) break;
    gates = Object.fromEntries(Object.entries(gates).filter(([name]) => !refused.includes(name)));
  }
  return gates;
}

/** Refuses a pool's own gates if its kubelets would exit on them, laid over the tenant's. */
export function checkKubeletGates(own: FeatureGates, cluster: Cluster, version: string, report: Report): void {
  const abilities = Object.keys(own).length > 0 && abilitiesOf(version);
  if (!abilities) return;
  const all = new Gates(withGates([], { ...kubeletGates(cluster, version), ...own }), abilities);
  for (const { entry, problem } of all.problems()) {
    const at = Object.hasOwn(own, entry.name) ? report.at(entry.name) : report;
    at.error("feature-gate", problem.replaceAll("the API server", "the kubelet"));
  }
}
