/** The parts that every demand is made of. */
import { groupBy } from "../common/lists";
import { sum, total } from "./amounts";
import type { PodSize } from "./launcher";
import type { Amounts, Demand, Pods } from "./model";

export const noDemand: Demand = { amounts: {}, pods: [], storage: {}, unknown: { quota: [], capacity: [] } };

export const unknownDemand = (why: string): Demand => ({ ...noDemand, unknown: { quota: [why], capacity: [why] } });

/** What one pod takes of a quota. */
export function chargeOf({ requests, limits }: PodSize): Amounts {
  const named = (side: string, amounts: Amounts) =>
    Object.fromEntries(Object.entries(amounts).map(([name, value]) => [`${side}.${name}`, value]));
  return { ...named("requests", requests), ...named("limits", limits), pods: 1 };
}

export function podsOf(of: string, count: number, size: PodSize, freed?: Pods["freed"]): Pods[] {
  const { requests, nodeSelector, terms, tolerations } = size;
  return count > 0 ? [{ of, count, requests: { ...requests, pods: 1 }, nodeSelector, terms, tolerations, freed }] : [];
}

/** Of changes that peak at the same time. */
export function joined(demands: readonly Demand[]): Demand {
  const byClass = groupBy(
    demands.flatMap(({ storage }) => Object.entries(storage)),
    ([name]) => name,
  );
  const storage = [...byClass].map(([name, claims]) => {
    const largest = Math.max(...claims.map(([, claim]) => claim.largest));
    return [name, { bytes: total(claims.map(([, { bytes }]) => bytes)), largest }] as const;
  });
  const unknown = (part: keyof Demand["unknown"]) => [...new Set(demands.flatMap((demand) => demand.unknown[part]))];
  return {
    amounts: sum(demands.map(({ amounts }) => amounts)),
    pods: demands.flatMap(({ pods }) => pods),
    storage: Object.fromEntries(storage),
    unknown: { quota: unknown("quota"), capacity: unknown("capacity") },
  };
}
