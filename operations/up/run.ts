import { atLeast, checkOptions } from "../common/options";
import { CannotRun } from "../common/outcome";
import { type CaughtUp, catchUp } from "../create/catch-up";
import { type Approval, approvalProblem, readApproval } from "../plan/approval";
import { defaultMaxReplaced, failOnProblems, isRefused, limitProblem, refusal, withProblems } from "../plan/limits";
import { type FleetPlan, stopsEverything } from "../plan/merge";
import type { Applied, PlanFinding } from "../plan/model";
import { applyPlan, type Planned, planFleet } from "../plan/planner";
import type { PreviewOptions } from "../plan/run";
import { noPlan } from "../plan/stack-plan";
import { withEnvironmentLock } from "../pulumi/environment-lock";
import { openStack, type StackTarget } from "../pulumi/target";
import { type Overrides, rolloutProblems } from "../rollout/limits";
import { fleetDigest } from "../rollout/members";
import { journalOf } from "../rollout/surroundings";
import { type Part, renewalsOf, withoutWaves } from "./parts";

export interface UpOptions extends PreviewOptions, Overrides {
  /** Refuses any plan but this one: a plan's ID, or the file that it was saved to. */
  readonly plan?: string;
  /** The most VMs that it may replace, or `Infinity`. @default 20 */
  readonly maxReplaced?: number;
  /** If the fleet has rings or windows, leaves the changes to running tenants to a rollout with `deferred`. */
  readonly defer?: boolean;
  /** Applies nothing but the renewed certificates of signers. */
  readonly renewals?: boolean;
  /** Is given the plan before anything is applied, and the second plan if that is refused after `approve`. */
  readonly onPlan?: (plan: FleetPlan) => void;
  /**
   * Decides whether to apply a plan that changes something. It is not asked if `plan` is given. After a yes the plan is
   * made again, and refused if it differs.
   * @default go ahead
   */
  readonly approve?: (plan: FleetPlan) => boolean | Promise<boolean>;
}

/** `applied` says that an update was started, and `succeeded` how it ended. */
export type UpResult =
  | { readonly applied: false; readonly plan: FleetPlan }
  | ({ readonly applied: true; readonly plan: FleetPlan } & Applied);

/** The stack's own preview is what refuses it, so the other stacks go on. */
const unrecovered = ({ stack, message }: CaughtUp["failures"][number]): PlanFinding => ({
  severity: "warning",
  source: "update",
  subject: stack,
  message,
});

interface Checked extends Planned {
  /** The plan of everything, which is what an approval is for. */
  readonly whole: FleetPlan;
  /** Present if only this is applied. */
  readonly part?: Part;
}

async function planOfPart(target: StackTarget, options: UpOptions, whole: FleetPlan, part: Part): Promise<Planned> {
  const planned = part.settings && (await planFleet(target, { ...options, ...part.settings }));
  const plan = planned?.plan ?? { ...noPlan(whole.stack, []), id: whole.id };
  return { ...planned, plan: withProblems(plan, part.warnings) };
}

const notDeferred = "A rollout needs a plan that can be applied whole, so nothing is applied or left to it.";

async function checkedPlan(
  target: StackTarget,
  options: UpOptions,
  caughtUp: CaughtUp,
  approval?: Approval,
): Promise<Checked> {
  const all = await planFleet(target, options);
  const whole = all.plan;
  const deferring = options.defer ? withoutWaves(all) : undefined;
  const ofWhole = [
    ...caughtUp.failures.map(unrecovered),
    ...refusal("approval", approval && whole.id && approvalProblem(approval, whole)),
    ...failOnProblems(whole, options.failOn ?? []),
    ...refusal("deferred", deferring && isRefused(whole) ? notDeferred : undefined),
  ];
  const part = options.renewals ? await renewalsOf(target.live, all, options.ignoreWindows) : deferring;
  if (part && isRefused({ ...whole, problems: ofWhole })) return { ...all, whole, plan: withProblems(whole, ofWhole) };

  const planned = part ? await planOfPart(target, options, whole, part) : all;
  const limits = [
    ...refusal("max-replaced", limitProblem(planned.plan, options.maxReplaced ?? defaultMaxReplaced)),
    // A renewal has its own rules about windows.
    ...(options.renewals ? [] : await rolloutProblems(target, planned, options)),
  ];
  return { ...planned, whole, part, plan: withProblems(planned.plan, [...ofWhole, ...limits]) };
}

async function planAndApply(target: StackTarget, options: UpOptions, approval?: Approval): Promise<UpResult> {
  const { onPlan, approve } = options;
  const digest = options.defer ? fleetDigest(target) : undefined;
  const caughtUp = await catchUp(target, options);
  let planned = await checkedPlan(target, options, caughtUp, approval);
  onPlan?.(planned.plan);
  if (stopsEverything(planned.plan)) return { applied: false, plan: planned.plan };

  if (approve && !approval && (options.defer ? planned.whole : planned.plan).steps.length > 0) {
    if (!(await approve(planned.plan))) return { applied: false, plan: planned.plan };
    // The files and the stack may have changed while the question stood.
    planned = await checkedPlan(target, options, caughtUp, planned.whole);
    if (stopsEverything(planned.plan)) {
      onPlan?.(planned.plan);
      return { applied: false, plan: planned.plan };
    }
  }
  const wantsCheckpoints = /^(0|false)$/i.test(process.env.PULUMI_SKIP_CHECKPOINTS ?? "");
  const site = caughtUp.seesIntents && !wantsCheckpoints ? target : undefined;
  const { part, plan } = planned;
  const { succeeded, problems } =
    part && !part.settings ? { succeeded: true, problems: [] } : await applyPlan(planned, site);
  if (digest && succeeded) await journalOf(target).handOver(digest);
  const errors = part?.errors ?? [];
  return { applied: true, succeeded: succeeded && errors.length === 0, problems: [...problems, ...errors], plan };
}

/**
 * `talos-fleet up`: makes a plan, and applies it unless a check, a limit or `approve` refuses it. It holds the
 * environment's lock from before the plan, so that no other command can outdate that. If an earlier `up` was killed, it
 * first puts into state what that one has created.
 */
export async function up(options: UpOptions): Promise<UpResult> {
  checkOptions(options, { maxReplaced: atLeast(0) });
  if (options.defer && (options.renewals || options.only))
    throw new CannotRun("--defer hands the whole fleet to a rollout. Give it without --renewals and --only.");
  const { only, onProgress } = options;
  const approval = options.plan === undefined ? undefined : readApproval(options.plan);
  const target = openStack(options);
  return withEnvironmentLock(target, { command: "up", only, onProgress }, () =>
    planAndApply(target, options, approval),
  );
}
