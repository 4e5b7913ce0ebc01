/** What a change does to a pool's live workers, by Cluster API's rules. */
import type { LiveMachine, LivePool } from "../../components/live/tenant";
import { surgeAt, unavailableAt } from "../../components/model/pool/roll-limits";
import type { Roll } from "./peak";
import type { PoolSubject } from "./subject";

export interface Course {
  readonly subject: PoolSubject;
  /** Absent if the pool does not exist yet. */
  readonly live?: LivePool;
  readonly ready: number;
  readonly fewest: number;
  /** How many workers leave. */
  readonly drained: number;
  /** The workers that leave, or those among which Cluster API chooses. */
  readonly leaving: readonly LiveMachine[];
  /** How many workers it has in the end. */
  readonly size: number;
  /** How many new workers start. */
  readonly started: number;
  /** How many times in a row it waits for new workers to join. */
  readonly rounds: number;
  readonly roll: Roll;
}

const isReady = ({ node, leaving }: LiveMachine) => !leaving && node?.ready === true;

export const readyIn = (machines: readonly LiveMachine[]): number => machines.filter(isReady).length;

export function courseOf(subject: PoolSubject, live: LivePool | undefined): Course {
  const { action, limits } = subject;
  const machines = live?.machines.filter(({ leaving }) => !leaving) ?? [];
  const ready = readyIn(machines);
  const now = live?.workers.desired ?? 0;
  const size = action === "deleted" ? 0 : (subject.size ?? now);
  const losesAll = action === "deleted" || action === "recreated";
  const outdated = machines.filter(
    ({ name }) => losesAll || (action === "rolled" && (subject.outdated?.includes(name) ?? true)),
  );
  const current = machines.length - outdated.length;
  const shrinks = size < now;
  // A pool that nobody scales or rolls gets no worker from this change, even if it lacks one.
  const started = action === "scaled" && size <= now ? 0 : Math.max(0, size - current);

  // The roll starts at the old size, and the pool is scaled while it runs. A ready worker goes only above the floor.
  const floor = Math.min(...[now, size].map((replicas) => replicas - unavailableAt(limits, replicas)));
  const afterRoll = Math.max(Math.min(ready, floor), shrinks && outdated[0] ? 0 : ready - readyIn(outdated));
  const atOnce = Math.max(1, surgeAt(limits.maxSurge, size) + unavailableAt(limits, size));
  return {
    subject,
    live,
    ready,
    fewest: losesAll ? 0 : Math.min(afterRoll, shrinks ? size : Infinity),
    drained: outdated.length + (shrinks ? Math.max(0, current - size) : 0),
    leaving: shrinks && current > size ? machines : outdated,
    size,
    started,
    rounds: started === 0 ? 0 : losesAll ? 1 : Math.max(1, Math.ceil(Math.min(outdated.length, started) / atOnce)),
    roll: {
      outdated: outdated.length,
      current,
      replicas: action === "rolled" && size > 0 ? Math.max(now, size) : size,
      maxSurge: action === "rolled" ? limits.maxSurge : 0,
    },
  };
}

/** No health check waits so long for a new worker, so a later time is that of some later event. */
const longestJoinSeconds = 3600;

/** From a Machine's creation until its Node was ready, or, if that has changed since, until the Node appeared. */
function joinSeconds({ object, node, leaving }: LiveMachine): number[] {
  if (!node?.ready || leaving) return [];
  const since = (time = "") => (Date.parse(time) - Date.parse(object.metadata.creationTimestamp)) / 1000;
  const times = [since(node.readiness?.lastTransitionTime), since(object.status?.lastUpdated)];
  return times.filter((seconds) => seconds >= 0 && seconds <= longestJoinSeconds).slice(0, 1);
}

/** Undefined if none of them tells. Kubernetes keeps times in whole seconds, so the least is one. */
export function medianJoin(machines: readonly LiveMachine[]): number | undefined {
  const times = machines.flatMap(joinSeconds).sort((a, b) => a - b);
  return times.length > 0 ? Math.max(1, times[Math.floor(times.length / 2)]!) : undefined;
}
