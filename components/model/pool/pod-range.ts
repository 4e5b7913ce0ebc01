/** Whether every Node can get its share of the pod range. */
import { type Report, show } from "../../base/checks/problems";
import { prefixLength } from "../../base/values/network";
import type { Pool } from "./resolve";
import { surgeAt } from "./roll-limits";

/** The controller manager gives each Node a range of this size. */
export const nodePrefix = 24;

/** That range has 254 addresses. Cilium takes up to three, and one is left for a pod that is being replaced. */
export const podsPerNode = 250;

export const maxPodsProblem = (maxPods: number): string | undefined =>
  maxPods > podsPerNode
    ? `${maxPods} is more pods than a Node's /${nodePrefix} has addresses for. Give at most ${podsPerNode}, and use more workers.`
    : undefined;

/** The most Nodes that a pool has during a roll, which adds no more workers than it replaces. */
export const peakNodes = (maxReplicas: number, maxSurge: number | string): number =>
  maxReplicas + Math.min(surgeAt(maxSurge, maxReplicas), maxReplicas);

/** @param pools Of one cluster. A new Kubernetes version rolls them all at once. */
export function checkPodRange(pools: readonly Pool[], report: Report): void {
  const range = pools[0]?.cluster.network.pods;
  if (!range) return;
  const room = 2 ** (nodePrefix - prefixLength(range));
  const sum = (of: (pool: Pool) => number) => pools.reduce((total, pool) => total + of(pool), 0);
  const peak = sum(({ settings, rollLimits }) => peakNodes(settings.maxReplicas, rollLimits.maxSurge));
  if (peak <= room) return;
  const prefix = nodePrefix - Math.ceil(Math.log2(peak));
  report.hazard(
    "pod-range",
    `The pod range ${show(range)} has a /${nodePrefix} for ${room} Node${room === 1 ? "" : "s"}, but the pools can grow to ` +
      `${sum(({ settings }) => settings.maxReplicas)}, and to ${peak} with their surge during a roll. A Node without one runs no pod. ` +
      `Lower maxReplicas or maxSurge${prefix >= 8 ? `, or give a new tenant a /${prefix} as network.pods` : ""}.`,
    { range, peak },
  );
}
