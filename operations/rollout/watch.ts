/** Follows a wave until its pools have finished and it has soaked, or until it is unhealthy. */
import { formatDuration } from "../../components/base/values/duration";
import { ClusterError } from "../../components/live/errors";
import { groupBy, some } from "../common/lists";
import type { StatusFinding } from "../status/diagnosis";
import type { WaveFinding } from "./fixes";
import type { Look } from "./health";

/** All that one look at a wave leaves to the next, which another process may take. Times are milliseconds since 1970. */
export interface Watching {
  readonly soak?: { readonly since: number; readonly workers: Look["workers"] };
  /** Since when every look has found an error. */
  readonly brokenSince?: number;
  /** Since when every look has found an addon that is not ready. */
  readonly ailingSince?: number;
}

export interface Watcher {
  look(proven: ReadonlySet<string>): Promise<Look>;
  /** In milliseconds. */
  now(): number;
  sleep(seconds: number): Promise<void>;
  say(text: string): void;
  save(watching: Watching): Promise<void>;
}

/** In seconds. */
export interface Timing {
  readonly soak: number;
  readonly patience: number;
  /** Looks once, and does not wait. */
  readonly once?: boolean;
}

/** A wave that is neither well nor unhealthy yet. */
export interface UnderWay {
  readonly state: "rolling" | "soaking";
  readonly message: string;
  /** When its soak ends, in milliseconds. */
  readonly until?: number;
}

const longestPause = 15;

/** How many seconds an error must last to halt a wave. Just after a fix is applied, the broken workers still exist. */
const errorGrace = 120;

function asProblem({ tenant, pool, subject, link, message, remedy }: StatusFinding): WaveFinding {
  const part = pool ? `pool ${pool}` : subject;
  return {
    severity: "error",
    source: "cluster",
    rule: link,
    tenant,
    part,
    subject: [tenant, part].filter(Boolean).join(" "),
    message: `${message}\n${remedy}`,
  };
}

/**
 * Whether something went wrong between two looks and was over by the second: a worker's readiness has changed, or a
 * tenant has none left of the workers that it had. The autoscaler seldom replaces them all, but a health check may.
 */
function wasUnsteady(before: Look["workers"], now: Look["workers"]): boolean {
  const byTenant = groupBy(Object.keys(before), (uid) => before[uid]!.tenant);
  const running = new Set(Object.values(now).map(({ tenant }) => tenant));
  return (
    Object.entries(before).some(([uid, { readySince }]) => now[uid] && now[uid].readySince !== readySince) ||
    [...byTenant].some(([tenant, uids]) => running.has(tenant) && !uids.some((uid) => now[uid]))
  );
}

/** One step of the watch. A list of problems ends it, and an empty one says that the wave is well. */
function judge(look: Look, last: Watching, now: number, timing: Timing): [Watching, WaveFinding[] | UnderWay] {
  const lasted = (since: number | undefined, seconds: number) => since !== undefined && now - since >= seconds * 1000;
  const brokenSince = look.broken.length > 0 ? (last.brokenSince ?? now) : undefined;
  // While workers come and go, an addon that is not ready says nothing yet.
  const ailing = look.waiting.length > 0 && !last.soak ? [] : look.addons;
  const ailingSince = ailing.length > 0 ? (last.ailingSince ?? now) : undefined;
  const next = { soak: last.soak, brokenSince, ailingSince };
  const waiting = (message: string): UnderWay => ({ state: last.soak ? "soaking" : "rolling", message });

  if (brokenSince !== undefined) {
    const halts = last.soak || lasted(brokenSince, Math.min(errorGrace, timing.patience));
    return [next, halts ? look.broken.map(asProblem) : waiting(`about to halt: ${look.broken[0]!.message}`)];
  }
  const failed = ailing.filter(({ failed }) => (failed && last.soak) || lasted(ailingSince, timing.patience));
  if (failed.length > 0) return [next, failed.map(({ finding }) => asProblem(finding))];
  // A pool that the autoscaler grows during the soak delays its end, and does not start it again.
  const awaited = [...look.waiting, ...ailing.map(({ title }) => title)];
  if (awaited.length > 0) return [next, waiting(`waiting for ${some(awaited)}`)];

  const again = last.soak && wasUnsteady(last.soak.workers, look.workers);
  const soak = last.soak && !again ? last.soak : { since: now, workers: look.workers };
  if (lasted(soak.since, timing.soak)) return [{ soak }, []];
  const message = `soaking for ${formatDuration(timing.soak)}${again ? " from the start, as a worker has failed meanwhile" : ""}`;
  return [{ soak }, { state: "soaking", message, until: soak.since + timing.soak * 1000 }];
}

/**
 * @param earlier Where an earlier run has left off.
 * @returns Why it is unhealthy, or nothing. Only with `once` can it still be under way.
 */
export async function watchWave(
  watcher: Watcher,
  timing: Timing,
  earlier: Watching = {},
): Promise<WaveFinding[] | UnderWay> {
  const start = watcher.now();
  let [lastAnswer, watching, wasCutOff] = [start, earlier, false];
  let said = "";
  const tell = (text: string) => void (text !== said && watcher.say((said = text)));

  for (; ; await watcher.sleep(Math.min(longestPause, 1 + (watcher.now() - start) / 20_000))) {
    try {
      const { soak } = watching;
      const look = await watcher.look(new Set(Object.keys(soak?.workers ?? {})));
      const now = watcher.now();
      // The wave may have been unhealthy while the cluster did not answer, so the soak starts again.
      const last = wasCutOff && soak ? { ...watching, soak: { ...soak, since: now } } : watching;
      const [next, verdict] = judge(look, last, now, timing);
      if (JSON.stringify(next) !== JSON.stringify(watching)) await watcher.save(next);
      [lastAnswer, watching, wasCutOff] = [now, next, false];
      if (Array.isArray(verdict) || timing.once) return verdict;
      tell(verdict.message);
    } catch (error) {
      const givesUp = timing.once || watcher.now() - lastAnswer > timing.patience * 1000;
      if (!(error instanceof ClusterError) || givesUp) throw error;
      tell(`trying again: ${error.message}`);
      wasCutOff = true;
    }
  }
}
