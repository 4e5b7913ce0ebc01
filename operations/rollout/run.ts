/** Applies a plan wave by wave. All that a later run needs is in the stacks and on the cluster. */
import { localTime } from "../../components/model/maintenance/calendar";
import type { Member } from "../../components/model/rollout/member";
import { some } from "../common/lists";
import { fitsTogether } from "../impact/fit";
import type { Impact } from "../impact/model";
import { joinImpacts } from "../impact/statement";
import { isRefused, refusal } from "../plan/limits";
import type { Applied, Plan, PlanFinding } from "../plan/model";
import { noPlan } from "../plan/stack-plan";
import { disturbedBy } from "./disturbance";
import type { WaveFinding } from "./fixes";
import type { Journal } from "./journal";
import type { Mark } from "./marks";
import type { Reversal } from "./revert";
import {
  capProblems,
  forwardOf,
  haltedIn,
  type Leftovers,
  pendingIn,
  type RolloutSettings,
  type Schedule,
  scheduleOf,
  type Skipped,
  wavesLeft,
} from "./schedule";
import type { UnderWay, Watching } from "./watch";
import type { Pending, Wave } from "./waves";

interface Update {
  readonly plan: Plan;
  apply(): Promise<Applied>;
}

/** The files, the stacks and the cluster. */
export interface Surroundings {
  readonly journal: Journal;
  /** In milliseconds. */
  now(): number;
  /** Plans the whole fleet. */
  survey(): Promise<{ plan: Plan; members: readonly Member[] }>;
  /** Plans some tenants of the last survey, and further URNs. */
  plan(selection: { tenants: readonly string[]; urns: readonly string[] }): Promise<Update | undefined>;
  /** Of putting reverted pools forward, which are given by tenant. Undefined if no statement is wanted. */
  forwardImpact(pools: ReadonlyMap<string, readonly string[]>): Promise<Impact | undefined>;
  /** Why the fleet's files may not be applied as they are now. */
  objections(): Promise<PlanFinding[]>;
  leftovers(): Promise<Leftovers>;
  mark(tenants: readonly string[], mark?: Mark): Promise<void>;
  noteBefore(plan: Plan, remedy: boolean): Promise<void>;
  /** Returns once they have finished and soaked, or with why they are unhealthy, or under `once` after one look. */
  watch(wave: Wave, earlier: Watching): Promise<WaveFinding[] | UnderWay>;
  revert(tenants: readonly string[]): Promise<Reversal[]>;
  putForward(tenants: readonly string[]): Promise<void>;
  announce(wave: Wave, number: number): void;
  say(text: string): void;
}

/** A rollout, as `--json` prints it. */
export interface Rollout {
  /** Only a run with `once` ends `waiting`. */
  readonly outcome: "planned" | "refused" | "halted" | "waiting" | "complete";
  readonly waves: readonly (Wave & { readonly state: "done" | "rolling" | "soaking" | "halted" | "pending" })[];
  /** Tenants whose changes it does not apply. */
  readonly skipped: readonly Skipped[];
  /** Why it halted. */
  readonly problems: readonly WaveFinding[];
  /** What it is waiting for, and until when in ISO 8601, if that is known. */
  readonly waiting?: { readonly for: "wave" | "window"; readonly message: string; readonly until?: string };
  /** What `onHalt: "revert"` did to the wave that halted. */
  readonly reverted?: readonly Reversal[];
  /** Of the whole fleet, before the first wave. */
  readonly plan: Plan;
}

export async function schedule(around: Surroundings, settings: RolloutSettings): Promise<Schedule> {
  const { plan, members } = await around.survey();
  // A preview that failed may have declared no tenant, and its error says more than a selector that picks none.
  const usable = plan.id ? settings : { ...settings, selector: undefined, through: undefined, rings: undefined };
  return scheduleOf(plan, members, await around.leftovers(), usable);
}

/** Of the first wave that is left, which an earlier run may have started. */
function stateOf({ kind, tenants }: Wave, { standing, leftovers }: Schedule): Rollout["waves"][number]["state"] {
  if (standing) return "halted";
  const last = leftovers.waves?.at(-1);
  const isResumed = kind === "resume" && tenants.every((tenant) => last?.tenants.includes(tenant));
  return isResumed && (last?.state === "rolling" || last?.state === "soaking") ? last.state : "pending";
}

export function planned(left: Schedule, now: number): Rollout {
  const { plan, skipped, standing } = left;
  const waves = [...wavesLeft(left, now)].map((wave, i) => ({
    ...wave,
    state: i === 0 ? stateOf(wave, left) : ("pending" as const),
  }));
  return { outcome: isRefused(plan) ? "refused" : "planned", waves, skipped, problems: standing?.problems ?? [], plan };
}

/** New goldens and rights to clone, which the first wave applies. Deletions are left out, as later waves need those. */
const catalogAdditions = ({ steps }: Plan) =>
  steps.filter(({ op, urn }) => op !== "delete" && /:GoldenImageCatalog(\$|::)/.test(urn)).map(({ urn }) => urn);

const errorsOf = ({ problems }: Pick<Plan, "problems">) => problems.filter(({ severity }) => severity === "error");

const nextWave = (left: Schedule, now: number): Wave | undefined => {
  const [wave] = wavesLeft(left, now);
  return wave;
};

async function runWave(around: Surroundings, wave: Wave, update?: Update): Promise<WaveFinding[] | UnderWay> {
  const { tenants, kind } = wave;
  if (update) await around.noteBefore(update.plan, kind === "remedy");
  await around.mark(tenants, "started");
  const earlier = await around.journal.begin(wave, update?.plan.tenants);
  const applied = await update?.apply();
  if (applied?.succeeded === false)
    return [...refusal("update", "The update of this wave failed in part."), ...errorsOf(applied)];
  if (kind === "remedy") await around.putForward(tenants);
  // A new tenant had no Cluster to mark.
  if (applied) await around.mark(tenants, "started");
  return around.watch(wave, earlier);
}

/** If no problem names one of the wave's tenants, all are at fault. */
async function endWave(around: Surroundings, { tenants }: Wave, problems: readonly WaveFinding[]): Promise<void> {
  if (problems.length === 0) {
    await around.journal.end(problems);
    return around.mark(tenants);
  }
  const named = tenants.filter((id) => problems.some(({ tenant, subject }) => (tenant ?? subject) === id));
  const atFault = named.length > 0 ? named : tenants;
  await around.mark(atFault, "halted");
  await around.mark(
    tenants.filter((id) => !atFault.includes(id)),
    "held",
  );
  await around.journal.end(problems);
}

/** A wave's plan, whose statement also counts the reverted pools that the wave puts forward. */
async function withForward(
  around: Surroundings,
  { leftovers }: Schedule,
  { tenants }: Wave,
  plan: Plan,
): Promise<Plan> {
  const pools = tenants.flatMap((id) => {
    const change = plan.tenants.find(({ tenant }) => tenant === id);
    const names = forwardOf(leftovers.reverted.get(id), change);
    return names.length > 0 ? [[id, names] as const] : [];
  });
  const forward = pools.length > 0 ? await around.forwardImpact(new Map(pools)) : undefined;
  return forward ? { ...plan, impact: joinImpacts(plan.impact ? [plan.impact, forward] : [forward]) } : plan;
}

/** The queue as a wave's own plan shows it. The autoscaler may have grown a pool, and other tenants may have taken room. */
function redrawn(left: Schedule, { tenants }: Wave, plan: Plan): Schedule {
  const pendingOf = pendingIn(plan, left);
  const overflow = tenants.find((_, i) => fitsTogether(plan, tenants.slice(0, i + 1)).verdict === "problem");
  const queue = left.queue.map((old): Pending => {
    if (!tenants.includes(old.tenant)) return old;
    const next = pendingOf(old.tenant);
    return { ...next, cramped: next.cramped ?? (old.cramped || old.tenant === overflow ? "beside others" : undefined) };
  });
  return { ...left, queue };
}

function fitProblems(around: Surroundings, plan: Plan): PlanFinding[] {
  const { verdict, reasons } = fitsTogether(plan);
  if (verdict === "unknown") around.say(`It is not known whether the next wave fits. ${reasons[0]}`);
  const remedy = "Make room, lower the maxSurge of its pools, or pause the tenant. Nothing of this wave was applied.";
  return verdict === "problem" ? refusal("fit", ["The wave does not fit.", ...reasons, remedy].join("\n")) : [];
}

/** A halt is taken back once, and only while its wave is the last. Later, a revert could undo a fix that `up` has applied. */
function awaitsRevert({ tenants }: Wave, { waves }: Leftovers): boolean {
  const last = waves?.at(-1);
  return !last || (!last.revertedAt && last.state !== "done" && tenants.some((id) => last.tenants.includes(id)));
}

/** Pulumi picks a wave's resources by the names of its components, and in code those of other tenants can match too. */
function strayProblems({ tenants }: Wave, plan: Plan): PlanFinding[] {
  const strays = [...disturbedBy(plan)].filter((tenant) => !tenants.includes(tenant));
  const message =
    `The update of this wave would also disturb ${some(strays)}. Name the tenants' components so that no name is ` +
    "another's, or begins with another's and a slash, and keep the old names as aliases. Nothing of this wave was applied.";
  return strays.length > 0 ? refusal("strays", message) : [];
}

function forWindow({ tenants, opens }: Wave, { members }: Schedule): Rollout["waiting"] {
  const time = localTime(Date.parse(opens!), members.get(tenants[0]!)?.maintenance?.timeZone);
  return { for: "window", message: `waiting for the window of ${some(tenants)}, which opens on ${time}`, until: opens };
}

/**
 * Goes on until it is complete or halts, or until it has to wait for a window. Under `once` it waits for no wave either.
 * @param earlier The waves that this command has done already.
 */
export async function rollOut(around: Surroundings, first: Schedule, earlier: Rollout["waves"] = []): Promise<Rollout> {
  if (isRefused(first.plan)) return planned(first, around.now());
  // The halt stays lifted for later runs, in case this one finds the wave's windows shut.
  if (first.settings.retry) await around.mark(haltedIn(first), "held");
  const done = [...earlier];
  let left = first;
  let urns = catalogAdditions(first.plan);

  /** @param rest What is left after this wave. */
  const stop = (wave: Wave, state: Rollout["waves"][number]["state"], rest: Schedule, how: Partial<Rollout>) => {
    const report = planned(rest, Math.max(around.now(), Date.parse(wave.opens ?? "") || 0));
    return { ...report, waves: [...done, { ...wave, state }, ...report.waves], ...how };
  };
  const without = ({ kind, tenants }: Wave): Schedule =>
    kind === "resume"
      ? { ...left, standing: undefined, resumed: left.resumed.filter((id) => !tenants.includes(id)) }
      : { ...left, queue: left.queue.filter(({ tenant }) => !tenants.includes(tenant)) };
  const halt = (wave: Wave, problems: readonly WaveFinding[], reverted?: Reversal[]) =>
    stop(wave, "halted", without(wave), { outcome: "halted", problems, ...(reverted && { reverted }) });
  const takeBack = async ({ tenants }: Wave) => {
    if (first.settings.onHalt !== "revert") return undefined;
    const reverted = await around.revert(tenants);
    await around.journal.reverted(reverted.some(({ pools }) => pools.length > 0));
    return reverted;
  };

  for (let wave; (wave = nextWave(left, around.now()));) {
    if (left.standing)
      return halt(wave, left.standing.problems, awaitsRevert(wave, left.leftovers) ? await takeBack(wave) : undefined);
    let update: Update | undefined;
    if (wave.kind !== "resume") {
      const objections = await around.objections();
      if (objections.length > 0) return halt(wave, objections);
      if (wave.opens)
        return stop(wave, "pending", without(wave), { outcome: "waiting", waiting: forWindow(wave, left) });
      const { tenants } = wave;
      // Pools that are only put forward again need no update.
      const hasStep = first.plan.tenants.some(({ tenant }) => tenants.includes(tenant));
      update = hasStep ? await around.plan({ tenants, urns }) : undefined;
      const plan = await withForward(around, left, wave, update?.plan ?? noPlan(first.plan.stack, []));
      const refused = [...(await around.objections()), ...errorsOf(plan), ...strayProblems(wave, plan)];
      if (refused.length > 0) return halt(wave, refused);
      left = redrawn(left, wave, plan);
      if (capProblems(left).length > 0) return halt(wave, capProblems(left));
      // A window may also have closed during the preview.
      wave = nextWave(left, around.now())!;
      if (wave.opens || wave.tenants.join() !== tenants.join()) continue;
      const cramped = fitProblems(around, plan);
      if (cramped.length > 0) return halt(wave, cramped);
      if (update) urns = [];
    }
    around.announce(wave, done.length + 1);
    const verdict = await runWave(around, wave, update);
    if (!Array.isArray(verdict)) {
      const { state, message, until } = verdict;
      const waiting = { for: "wave" as const, message, until: until ? new Date(until).toISOString() : undefined };
      return stop(wave, state, without(wave), { outcome: "waiting", waiting });
    }
    await endWave(around, wave, verdict);
    if (verdict.length > 0) return halt(wave, verdict, await takeBack(wave));
    done.push({ ...wave, state: "done" });
    left = without(wave);
  }
  await around.journal.abandon();
  return { ...planned(left, around.now()), outcome: "complete", waves: done };
}
