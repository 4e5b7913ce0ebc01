/** Applies a plan wave by wave. All that a later run needs is in the stacks and on the cluster. */
import { counted } from "../outcome";
import { type Approval, approvalProblem } from "../../operations/plan/approval";
import { type Condition, failOnProblems, gate, isRefused, withProblems } from "../../operations/plan/limits";
import type { Applied, Plan, PlanProblem } from "../../operations/plan/model";
import type { Mark } from "../../operations/rollout/marks";
import { canary, loadOf, type Member, type Pending, requireRing, ringOrder, type Wave, wavesOf } from "./waves";

/** The files, the stacks and the cluster. */
export interface Surroundings {
  readonly members: readonly Member[];
  filesChanged(): boolean;
  /** Without a selection, of the whole fleet. */
  plan(selection?: { tenants: readonly string[]; urns: string[] }): Promise<{ plan: Plan; apply(): Promise<Applied> }>;
  unfinished(): Promise<ReadonlyMap<string, Mark>>;
  mark(tenants: readonly string[], mark?: Mark): Promise<void>;
  /** Returns once they have finished and soaked, or with why they are unhealthy. */
  watch(tenants: readonly string[]): Promise<PlanProblem[]>;
  announce(wave: Wave, number: number): void;
}

export interface RolloutSettings {
  readonly maxInFlight: number;
  readonly rings?: readonly string[];
  /** The last ring to apply. */
  readonly through?: string;
  readonly failOn?: readonly Condition[];
  readonly approval?: Approval;
}

/** A rollout, as `--json` prints it. */
export interface Rollout {
  readonly outcome: "planned" | "refused" | "halted" | "complete";
  readonly waves: readonly (Wave & { readonly state: "done" | "halted" | "pending" })[];
  /** Tenants whose changes it does not apply. */
  readonly skipped: readonly { readonly tenant: string; readonly reason: "paused" | "later ring" | "deleted" }[];
  /** Why it halted. */
  readonly problems: readonly PlanProblem[];
  /** Of the whole fleet, before the first wave. */
  readonly plan: Plan;
}

/** What is left to do. */
export interface Schedule extends Pick<Rollout, "plan" | "skipped"> {
  readonly queue: readonly Pending[];
  /** The tenants of an earlier wave that need only be watched. */
  readonly resumed: readonly string[];
  readonly cap: number;
}

function wavesLeft({ queue, resumed, cap }: Schedule): Wave[] {
  const waves = wavesOf(queue, cap);
  return [
    ...waves.filter(({ kind }) => kind === "remedy"),
    ...(resumed.length > 0 ? [{ kind: "resume" as const, tenants: resumed, replaced: 0, inFlight: 0 }] : []),
    ...waves.filter(({ kind }) => kind === "ring"),
  ];
}

const capProblems = (queue: readonly Pending[], cap: number) =>
  queue
    .filter(({ inFlight }) => inFlight > cap)
    .flatMap(({ tenant, inFlight }) =>
      gate(
        "max-in-flight",
        `${tenant} alone puts ${counted(inFlight, "VM")} in flight, and the cap is ${cap}. Lower the maxSurge of its ` +
          `pools, pause it, or pass --max-in-flight ${inFlight}.`,
      ),
    );

/** A first ring that boots no new worker, such as one whose pools are empty, says nothing of the rest. */
function canaryProblems(changed: readonly Pending[]): PlanProblem[] {
  const rolling = changed.filter(({ replaced }) => replaced > 0);
  if (rolling.length === 0 || rolling.some(({ ring }) => ring === canary)) return [];
  const message = `No VM of the ring ${canary} is replaced in this run. Unless an earlier run did that, the change is untried.`;
  return [{ severity: "warning", source: "gate", rule: "canary", message }];
}

export async function schedule(around: Surroundings, settings: RolloutSettings): Promise<Schedule> {
  const { maxInFlight: cap, through, approval } = settings;
  const order = ringOrder(around.members, settings.rings);
  if (through !== undefined) requireRing(order, through, "--through");
  const { plan } = await around.plan();
  const marks = await around.unfinished();

  const members = new Map(around.members.map((member) => [member.tenant, member]));
  const queue: Pending[] = [];
  const skipped: Rollout["skipped"][number][] = [];
  for (const change of plan.tenants) {
    const { tenant } = change;
    const { ring, paused } = members.get(tenant) ?? {};
    const remedy = marks.get(tenant) === "halted";
    const late = !remedy && through !== undefined && order.indexOf(ring) > order.indexOf(through);
    const reason =
      change.action === "deleted" || !members.has(tenant) ? "deleted" : paused ? "paused" : late && "later ring";
    if (reason) skipped.push({ tenant, reason });
    else queue.push({ tenant, ring, remedy, ...loadOf(change) });
  }
  queue.sort((a, b) => order.indexOf(a.ring) - order.indexOf(b.ring));

  const remedied = new Set(queue.filter(({ remedy }) => remedy).map(({ tenant }) => tenant));
  const resumed = [...marks.keys()].filter((id) => members.get(id)?.paused === false && !remedied.has(id)).sort();
  const problems = [
    ...gate("approval", approval && plan.id && approvalProblem(approval, plan)),
    ...failOnProblems(plan, settings.failOn ?? []),
    ...capProblems(queue, cap),
    ...(marks.size === 0 ? canaryProblems(queue) : []),
  ];
  return { plan: withProblems(plan, problems), skipped, queue, resumed, cap };
}

export function planned(left: Schedule): Rollout {
  const { plan, skipped } = left;
  const waves = wavesLeft(left).map((wave) => ({ ...wave, state: "pending" as const }));
  return { outcome: isRefused(plan) ? "refused" : "planned", waves, skipped, problems: [], plan };
}

/** New goldens and rights to clone. What the catalog drops is still in use until the last wave. */
const catalogAdditions = ({ steps }: Plan) =>
  steps.filter(({ op, urn }) => op !== "delete" && /:GoldenImageCatalog(\$|::)/.test(urn)).map(({ urn }) => urn);

const errorsOf = ({ problems }: Pick<Plan, "problems">) => problems.filter(({ severity }) => severity === "error");

async function runWave(around: Surroundings, { tenants }: Wave, apply?: () => Promise<Applied>) {
  await around.mark(tenants, "started");
  const update = await apply?.();
  // A new tenant had no Cluster to mark.
  if (update) await around.mark(tenants, "started");
  const problems =
    update?.succeeded === false
      ? [...gate("update", "The update of this wave failed in part."), ...errorsOf(update)]
      : await around.watch(tenants);
  await around.mark(tenants, problems.length > 0 ? "halted" : undefined);
  return problems;
}

export async function rollOut(around: Surroundings, first: Schedule): Promise<Rollout> {
  if (isRefused(first.plan)) return planned(first);
  const done: Rollout["waves"][number][] = [];
  let left = first;
  let urns = catalogAdditions(first.plan);
  const halt = (problems: PlanProblem[]): Rollout => {
    const [current, ...later] = planned(left).waves;
    return {
      ...planned(left),
      outcome: "halted",
      waves: [...done, { ...current!, state: "halted" }, ...later],
      problems,
    };
  };

  for (let wave; (wave = wavesLeft(left)[0]);) {
    const { tenants, kind } = wave;
    const own = ({ tenant }: { tenant: string }) => tenants.includes(tenant);
    const fresh = kind === "resume" ? undefined : await around.plan({ tenants, urns });
    if (fresh) {
      if (around.filesChanged())
        return halt(gate("files", "The fleet's files have changed since the first wave was planned."));
      if (isRefused(fresh.plan)) return halt(errorsOf(fresh.plan));
      // The autoscaler may have grown a pool since the waves were drawn.
      const loadNow = ({ tenant }: Pending) => loadOf(fresh.plan.tenants.find((change) => change.tenant === tenant));
      left = { ...left, queue: left.queue.map((next) => (own(next) ? { ...next, ...loadNow(next) } : next)) };
      const tooLarge = capProblems(left.queue, left.cap);
      if (tooLarge.length > 0) return halt(tooLarge);
      wave = wavesLeft(left)[0]!;
      if (wave.tenants.length !== tenants.length) continue;
      urns = [];
    }
    around.announce(wave, done.length + 1);
    const problems = await runWave(around, wave, fresh && (() => fresh.apply()));
    if (problems.length > 0) return halt(problems);
    done.push({ ...wave, state: "done" });
    left = fresh ? { ...left, queue: left.queue.filter((next) => !own(next)) } : { ...left, resumed: [] };
  }
  return { ...planned(left), outcome: "complete", waves: done };
}
