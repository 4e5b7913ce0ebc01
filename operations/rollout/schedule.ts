/** What is left of a rollout, worked out from a plan and from what earlier runs have left on the cluster. */
import type { Member } from "../../components/model/rollout/member";
import type { WaveRecord } from "../../components/model/rollout/record";
import type { WindowOptions } from "../change/window";
import { some } from "../common/lists";
import { counted } from "../common/outcome";
import { bySelector, type Selecting } from "../common/selector";
import { fitsTogether } from "../impact/fit";
import { type Approval, approvalProblem } from "../plan/approval";
import { type Condition, failOnProblems, refusal, withProblems } from "../plan/limits";
import type { Plan, PlanFinding, TenantChange } from "../plan/model";
import { disturbedBy } from "./disturbance";
import { isFix, suspectsOf } from "./fixes";
import { isOpen } from "./journal";
import type { Mark } from "./marks";
import type { Reverted } from "./revert";
import { type Pace, requireRing, type Rings, ringsOf } from "./rings";
import { loadOf, type Pending, total, type Wave, wavesOf } from "./waves";

export interface RolloutSettings extends Selecting, Partial<Pace>, WindowOptions {
  /** The order of the rings after `canary`, where `platform.rings` declares none. @default by name */
  readonly rings?: readonly string[];
  /** The last ring to apply. */
  readonly through?: string;
  /** Refuses a plan that has any of these. */
  readonly failOn?: readonly Condition[];
  readonly approval?: Approval;
  /** Does what is due, and returns where it would have to wait. A halt then stands until someone acts on it. */
  readonly once?: boolean;
  /** Lifts a halt that stands: its wave is put forward again if it was reverted, and is watched anew. */
  readonly retry?: boolean;
  /** `revert` takes a wave that halts back to its earlier templates. @default "stop" */
  readonly onHalt?: "stop" | "revert";
}

/** What earlier runs have left. */
export interface Leftovers {
  readonly marks: ReadonlyMap<string, Mark>;
  readonly reverted: ReadonlyMap<string, Reverted>;
  /** The oldest first. */
  readonly waves?: readonly WaveRecord[];
}

export interface Skipped {
  readonly tenant: string;
  readonly reason: "paused" | "later ring" | "deleted" | "not selected";
}

/** What is left to do. */
export interface Schedule {
  /** Of the whole fleet. */
  readonly plan: Plan;
  readonly settings: RolloutSettings;
  readonly members: ReadonlyMap<string, Member>;
  readonly rings: Rings;
  readonly leftovers: Leftovers;
  readonly skipped: readonly Skipped[];
  readonly queue: readonly Pending[];
  /** The tenants of earlier waves that need only be watched. */
  readonly resumed: readonly string[];
  /** A halt that nobody has acted on, with all the tenants of its wave. Nothing goes on while it stands. */
  readonly standing?: { readonly tenants: readonly string[]; readonly problems: readonly PlanFinding[] };
}

function resumeOf(tenants: readonly string[], { members, rings }: Schedule): Wave[] {
  const [first, ...others] = new Set(tenants.map((tenant) => members.get(tenant)?.ring));
  const ring = others.length === 0 ? first : undefined;
  const soak = Math.max(...tenants.map((tenant) => rings.paceOf(members.get(tenant)?.ring).soak));
  return tenants.length > 0 ? [{ kind: "resume", ring, tenants, replaced: 0, inFlight: 0, soak }] : [];
}

/** The wave that is open, the fix for one that halted, whatever else is unfinished, and then the rings. */
export function* wavesLeft(left: Schedule, now: number): Generator<Wave> {
  const { plan, queue, resumed, rings, standing, leftovers } = left;
  const last = leftovers.waves?.at(-1);
  const open = resumed.filter((tenant) => isOpen(last) && last!.tenants.includes(tenant));
  yield* resumeOf(standing?.tenants ?? open, left);
  let others = resumeOf(standing ? [] : resumed.filter((tenant) => !open.includes(tenant)), left);
  const fits = (tenants: readonly string[]) => fitsTogether(plan, tenants).verdict !== "problem";
  for (const wave of wavesOf(queue, { paceOf: rings.paceOf, fits }, now)) {
    if (wave.kind === "ring") {
      yield* others;
      others = [];
    }
    yield wave;
  }
  yield* others;
}

export const capProblems = ({ queue, rings }: Pick<Schedule, "queue" | "rings">): PlanFinding[] =>
  queue.flatMap(({ tenant, inFlight, ring }) => {
    const cap = rings.paceOf(ring).maxInFlight;
    const message =
      `${tenant} alone puts ${counted(inFlight, "VM")} in flight, and the cap is ${cap}. Lower the maxSurge or ` +
      `maxUnavailable of its pools, pause it, or pass --max-in-flight ${inFlight}.`;
    return inFlight > cap ? refusal("max-in-flight", message) : [];
  });

/** A first ring that boots no new worker, such as one whose pools are empty, says nothing of the rest. */
function canaryProblems(changed: readonly Pending[], first: string): PlanFinding[] {
  const rolling = changed.filter(({ replaced }) => replaced > 0);
  if (rolling.length === 0 || rolling.some(({ ring }) => ring === first)) return [];
  const message = `No VM of the ring ${first} is replaced in this run. Unless an earlier run did that, the change is untried.`;
  return [{ severity: "warning", source: "gate", rule: "canary", message }];
}

/** The reverted pools that a remedy wave puts forward with no step of its plan. */
export const forwardOf = (reverted: Reverted | undefined, change: TenantChange | undefined): string[] =>
  reverted?.pools.filter((name) => !change?.pools.some(({ pool, vms }) => pool === name && vms)) ?? [];

/** A tenant's place in the queue, by this plan. */
export function pendingIn(
  plan: Plan,
  { settings, members, leftovers }: Pick<Schedule, "settings" | "members" | "leftovers">,
) {
  const changes = new Map(plan.tenants.map((change) => [change.tenant, change]));
  const disturbed = disturbedBy(plan);
  return (tenant: string): Pending => {
    const { ring, maintenance } = members.get(tenant) ?? {};
    const [change, reverted, mark] = [changes.get(tenant), leftovers.reverted.get(tenant), leftovers.marks.get(tenant)];
    const forward = total(forwardOf(reverted, change).flatMap((pool) => reverted?.loads[pool] ?? []));
    const waits = !settings.ignoreWindows && (disturbed.has(tenant) || forward.replaced > 0);
    return {
      tenant,
      ring,
      remedy: mark === "halted" || mark === "held" || reverted !== undefined,
      maintenance: waits ? maintenance : undefined,
      cramped: fitsTogether(plan, [tenant]).verdict === "problem" ? "alone" : undefined,
      ...total([loadOf(change), forward]),
    };
  };
}

/** The tenants of a wave that has halted, but for those that are paused. */
export function haltedIn({
  members,
  leftovers: { marks, reverted },
}: Pick<Schedule, "members" | "leftovers">): string[] {
  const ofWave = (id: string) => marks.get(id) === "halted" || marks.get(id) === "held" || reverted.has(id);
  return [...members.values()].flatMap(({ tenant, paused }) => (!paused && ofWave(tenant) ? tenant : []));
}

/** A run with nobody at the terminal must not pass a halt, and no run may undo a revert unasked. */
function standingHalt(left: Omit<Schedule, "standing">): Schedule["standing"] {
  const { plan, settings, queue, leftovers } = left;
  const { marks, reverted, waves = [] } = leftovers;
  const tenants = haltedIn(left);
  const isMended = (id: string) => {
    const change = queue.some(({ tenant }) => tenant === id)
      ? plan.tenants.find(({ tenant }) => tenant === id)
      : undefined;
    return change !== undefined && isFix(change, suspectsOf(id, waves), reverted.get(id));
  };
  const atFault = tenants.filter((id) => (marks.get(id) ?? "halted") === "halted" && !isMended(id));
  const wasReverted = tenants.some((id) => reverted.has(id));
  if (settings.retry || atFault.length === 0 || !(settings.once || wasReverted)) return undefined;
  const recorded = waves.findLast((wave) => atFault.some((id) => wave.tenants.includes(id)));
  const suspects = [...new Set(atFault.flatMap((id) => suspectsOf(id, waves) ?? []))];
  const message = [
    `A wave halted at ${some(atFault)}${recorded?.endedAt ? ` on ${recorded.endedAt}` : ""}, and no fix is pending.`,
    ...(recorded?.problems ?? []),
    ...(suspects.length > 0 ? [`A fix changes one of these: ${some(suspects, 10)}. For any other, add --retry.`] : []),
  ];
  return { tenants: tenants.sort(), problems: refusal("halted", message.join("\n")) };
}

export function scheduleOf(
  plan: Plan,
  all: readonly Member[],
  leftovers: Leftovers,
  settings: RolloutSettings,
): Schedule {
  const { through, approval } = settings;
  const rings = ringsOf(all, settings);
  const { order } = rings;
  if (through !== undefined) requireRing(order, through, "--through");
  const chosen = new Set(bySelector(all, settings, ({ labels }) => labels).map(({ tenant }) => tenant));
  const members = new Map(all.map((member) => [member.tenant, member]));
  const { marks, reverted } = leftovers;

  const pendingOf = pendingIn(plan, { settings, members, leftovers });
  const actions = new Map(plan.tenants.map(({ tenant, action }) => [tenant, action]));
  const queue: Pending[] = [];
  const skipped: Skipped[] = [];
  for (const tenant of new Set([...actions.keys(), ...[...reverted.keys()].filter((id) => members.has(id))])) {
    const next = pendingOf(tenant);
    const late = !next.remedy && through !== undefined && order.indexOf(next.ring) > order.indexOf(through);
    const reason =
      ((actions.get(tenant) === "deleted" || !members.has(tenant)) && "deleted") ||
      (members.get(tenant)!.paused && "paused") ||
      (!chosen.has(tenant) && "not selected") ||
      (late && "later ring");
    if (reason) skipped.push({ tenant, reason });
    else queue.push(next);
  }
  const rank = ({ remedy, ring }: Pending) => order.indexOf(ring) - (remedy ? order.length : 0);
  queue.sort((a, b) => rank(a) - rank(b));

  const remedied = new Set(queue.filter(({ remedy }) => remedy).map(({ tenant }) => tenant));
  // A scheduled run with nothing to apply has no business with a roll that something else has started.
  const isIdle = settings.once && queue.length === 0;
  const resumed = [...marks]
    .filter(([id, mark]) => members.get(id)?.paused === false && !(isIdle && mark === "rolling"))
    .flatMap(([id]) => (remedied.has(id) || reverted.has(id) ? [] : id))
    .sort();
  const left = { plan, settings, members, rings, leftovers, skipped, queue, resumed };
  const problems = [
    ...refusal("approval", approval && plan.id && approvalProblem(approval, plan)),
    ...failOnProblems(plan, settings.failOn ?? []),
    ...capProblems(left),
    ...(marks.size === 0 ? canaryProblems(queue, rings.first) : []),
  ];
  const standing = standingHalt(left);
  const rest = standing ? queue.filter(({ remedy }) => !remedy) : queue;
  return { ...left, plan: withProblems(plan, problems), standing, queue: rest };
}

/** The waves that a rollout of this plan would make, if no earlier one is unfinished. It reads nothing. */
export const plannedWaves = (plan: Plan, members: readonly Member[], now = Date.now()): Wave[] => [
  ...wavesLeft(scheduleOf(plan, members, { marks: new Map(), reverted: new Map() }, {}), now),
];
