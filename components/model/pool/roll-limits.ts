/** How far a roll may take a pool above and below its size. */
import { type Report, show } from "../../base/checks/problems";
import type { PoolSettings } from "./schema";

/** Each is a count, or a percentage of the pool's size. */
export interface RollLimits {
  readonly maxSurge: number | string;
  readonly maxUnavailable: number | string;
}

/** Cluster API wants a percentage as text and a count as a number. */
export const countOrPercent = (value: string | number): number | string =>
  String(value).endsWith("%") ? `${parseInt(String(value), 10)}%` : Number(value);

const isZero = (limit: number | string) => limit === 0 || limit === "0%";

export function resolveRollLimits(settings: PoolSettings, report: Report): RollLimits {
  const maxUnavailable = countOrPercent(settings.maxUnavailable || 1);
  // A pool that is parked at `maxReplicas: 0` must not get two zeros from a default.
  const defaultSurge = Math.max(settings.maxReplicas, isZero(maxUnavailable) ? 1 : 0);
  const maxSurge = countOrPercent(settings.maxSurge || defaultSurge);
  if (isZero(maxSurge) && isZero(maxUnavailable)) {
    report
      .at("maxUnavailable")
      .error(
        "roll-limits",
        `It is ${show(maxUnavailable)}, and maxSurge is ${show(maxSurge)}, so a roll could neither add a worker nor remove one. Raise one of them.`,
      );
  }
  return { maxSurge, maxUnavailable };
}

const scaled = (limit: number | string, replicas: number) =>
  typeof limit === "number" ? limit : (replicas * parseInt(limit, 10)) / 100;

/** In workers, rounded as Cluster API does. */
export const surgeAt = (maxSurge: number | string, replicas: number): number => Math.ceil(scaled(maxSurge, replicas));

/** The number of workers that may be unavailable. If both limits round to zero, Cluster API allows one. */
export function unavailableAt({ maxSurge, maxUnavailable }: RollLimits, replicas: number): number {
  const least = surgeAt(maxSurge, replicas) === 0 ? 1 : 0;
  return Math.min(replicas, Math.max(least, Math.floor(scaled(maxUnavailable, replicas))));
}
