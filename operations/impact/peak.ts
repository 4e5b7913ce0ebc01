import type { WorkerSize } from "../../components/model/pool/deployment";
import type { Extra } from "../plan/model";

export interface Roll {
  /** Live workers that are replaced. */
  readonly outdated: number;
  /** Live workers that are already built from the new templates. */
  readonly current: number;
  /** How many the pool will have. */
  readonly replicas: number;
  /** A count or a percentage. */
  readonly maxSurge: number | string;
  readonly oldSize: WorkerSize;
  readonly newSize: WorkerSize;
}

/**
 * The most that a roll needs beyond what the pool has now. Cluster API keeps to `replicas + maxSurge` Machines, and
 * the peak comes at the start of the roll if workers shrink, and at its end if they grow.
 */
export function peakExtra({ outdated, current, replicas, maxSurge, oldSize, newSize }: Roll): Extra {
  const surge = typeof maxSurge === "number" ? maxSurge : Math.ceil((replicas * parseInt(maxSurge, 10)) / 100);
  const room = replicas + surge;
  const oldAtStart = Math.min(outdated, room);
  const peak = (old: number, next: number) => {
    const atStart = oldAtStart * old + Math.min(replicas, room - oldAtStart) * next;
    const atEnd = Math.min(outdated, surge) * old + replicas * next;
    return Math.max(0, Math.max(atStart, atEnd) - outdated * old - current * next);
  };
  const of = (key: keyof WorkerSize) => newSize[key] && peak(oldSize[key] ?? newSize[key], newSize[key]);
  return { vms: peak(1, 1), cores: of("cores"), memory: of("memory"), disk: of("disk") };
}
