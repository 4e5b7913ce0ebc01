/** Follows a wave until its pools have finished and it has soaked, or until it is unhealthy. */
import { ClusterError } from "../../components/live/errors";
import { formatDuration } from "../../components/base/values/duration";
import { some } from "../../operations/common/lists";
import type { PlanProblem } from "../../operations/plan/model";
import type { StatusProblem } from "../../operations/status/report";
import type { Look } from "../../operations/rollout/health";

export interface Watcher {
  look(proven: ReadonlySet<string>): Promise<Look>;
  /** In seconds. */
  now(): number;
  sleep(seconds: number): Promise<void>;
  say(text: string): void;
}

/** In seconds. */
export interface Timing {
  readonly soak: number;
  readonly patience: number;
}

const longestPause = 15;

/** Right after a remedy, the workers that it replaces are still there, and long overdue. */
const errorGrace = 120;

const asProblem = ({ tenant, pool, link, message, remedy }: StatusProblem): PlanProblem => ({
  severity: "error",
  source: "cluster",
  rule: link,
  subject: pool ? `${tenant} pool ${pool}` : tenant,
  message: `${message}\n${remedy}`,
});

/** @returns Why it is unhealthy, or nothing. */
export async function watchWave(watcher: Watcher, { soak, patience }: Timing): Promise<PlanProblem[]> {
  const start = watcher.now();
  let lastAnswer = start;
  let soaking: { since: number; machines: Set<string> } | undefined;
  let brokenSince: number | undefined;
  let said = "";
  const tell = (text: string) => void (text !== said && watcher.say((said = text)));

  for (; ; await watcher.sleep(Math.min(longestPause, 1 + (watcher.now() - start) / 20))) {
    let look: Look;
    try {
      look = await watcher.look(soaking?.machines ?? new Set());
    } catch (error) {
      if (!(error instanceof ClusterError) || watcher.now() - lastAnswer > patience) throw error;
      tell(`trying again: ${error.message}`);
      // Time in which nothing was seen proves nothing.
      if (soaking) soaking.since = Infinity;
      continue;
    }
    lastAnswer = watcher.now();
    brokenSince = look.broken.length > 0 ? (brokenSince ?? lastAnswer) : undefined;
    if (brokenSince !== undefined) {
      if (soaking || lastAnswer - brokenSince >= Math.min(errorGrace, patience)) return look.broken.map(asProblem);
      tell(`about to halt: ${look.broken[0]!.message}`);
      continue;
    }
    // A pool that the autoscaler grows during the soak delays its end, and does not start it again.
    if (look.waiting.length > 0) {
      tell(`waiting for ${some(look.waiting)}`);
      continue;
    }
    soaking ??= { since: lastAnswer, machines: new Set(look.machines) };
    soaking.since = Math.min(soaking.since, lastAnswer);
    if (lastAnswer - soaking.since >= soak) return [];
    tell(`soaking for ${formatDuration(soak)}`);
  }
}
