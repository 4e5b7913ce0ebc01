import { surgeAt } from "../../components/model/pool/roll-limits";

export interface Roll {
  /** Live workers that are replaced. */
  readonly outdated: number;
  /** Live workers that are already built from the new templates. */
  readonly current: number;
  /** How many the pool will have. */
  readonly replicas: number;
  /** A count or a percentage. */
  readonly maxSurge: number | string;
}

/**
 * The most of one resource that a roll needs beyond what the pool has now. Cluster API keeps to `replicas + maxSurge`
 * Machines, and the peak comes at the start of the roll if workers shrink, and at its end if they grow.
 * @param old What an outdated worker takes.
 * @param next What a new one takes.
 */
export function peakOf({ outdated, current, replicas, maxSurge }: Roll, old: number, next: number): number {
  const surge = surgeAt(maxSurge, replicas);
  const room = replicas + surge;
  const oldAtStart = Math.min(outdated, room);
  const atStart = oldAtStart * old + Math.min(replicas, room - oldAtStart) * next;
  const atEnd = Math.min(outdated, surge) * old + replicas * next;
  return Math.max(0, Math.max(atStart, atEnd) - outdated * old - current * next);
}
