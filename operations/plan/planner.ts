/** Makes one plan of a fleet, whether it runs as one stack or as many, and applies it. */
import { isError, type Problem } from "../../components/base/checks/problems";
import type { PackName } from "../../policy/config";
import type { WindowOptions } from "../change/window";
import { atLeast, checkOptions, someOf } from "../common/options";
import { CannotRun, counted } from "../common/outcome";
import type { OnProgress, Reporting } from "../common/progress";
import type { Site } from "../create/update";
import { defaultImpactSeconds, Reads } from "../impact/reads";
import { readImpact } from "../impact/statement";
import type { EngineRequest, PolicyPack } from "../pulumi/engine";
import type { StackTarget } from "../pulumi/target";
import { isSharded, type Layout, type Member, membersNamed, openMember, readLayout } from "../shards/layout";
import { defaultParallel, inParallel, StackProgress } from "../shards/parallel";
import { Receipts } from "../shards/receipts";
import { selected, type Selection } from "../shards/selection";
import { applyStacks, receiptWarning, type Stacks, unrecorded } from "./apply-stacks";
import { planId } from "./approval";
import { isRefused } from "./limits";
import { asPart, type FleetPlan, mergePlans } from "./merge";
import type { Applied, PlanFinding } from "./model";
import { packNames, policyPacks, readPolicySettings } from "./policies";
import { fleetProblem } from "./problems";
import { Progress } from "./progress";
import { applyStack, noPlan, planStack, type StackRun } from "./stack-plan";

export interface PlanSettings extends Reporting, WindowOptions {
  /** The policy packs to run. @default both */
  readonly packs?: readonly PackName[];
  /** A file with the packs' config. @default the one beside the fleet, if it exists */
  readonly policyConfig?: string;
  /** Whether to run those of doctor's checks that bear on the change. @default true */
  readonly doctor?: boolean;
  /** Whether to make the impact statement. @default true */
  readonly impact?: boolean;
  /** The most seconds that the statement's reads may take after the last preview. @default 10 */
  readonly impactSeconds?: number;
  /** Leaves everything else as it is. */
  readonly selection?: Selection;
  /** In place of the patterns that the selection gives, in the stacks that it gives. */
  readonly targets?: EngineRequest["targets"];
  /** The stacks to preview, whether they are affected or not. */
  readonly only?: readonly string[];
  /** Skips no stack. */
  readonly all?: boolean;
  /** How many stacks run at once. @default 4 */
  readonly parallel?: number;
}

export interface Planned extends StackRun {
  readonly plan: FleetPlan;
  /** Absent if there are no fleet files, or if they have an error. */
  readonly stacks?: Stacks;
  /** That of the settings, for the update. */
  readonly onProgress?: OnProgress;
}

const upToAnHour = (seconds: number) =>
  seconds > 3600 ? `${seconds} is more than an hour. Give at most 3600.` : atLeast(1)(seconds);

export function packsFor(target: StackTarget, settings: PlanSettings, layout?: Layout): PolicyPack[] {
  checkOptions(settings, { packs: someOf(packNames) });
  const config = readPolicySettings(settings.policyConfig, target.fleetPath);
  return policyPacks(settings.packs ?? packNames, config, layout?.fleet);
}

async function planShards(
  layout: Layout,
  packs: PolicyPack[],
  settings: PlanSettings,
  receipts: Receipts | undefined,
  skips: (member: Member) => boolean,
  reads: Reads | undefined,
): Promise<Planned> {
  const { target, members } = layout;
  const { selection, only, parallel = defaultParallel, onProgress } = settings;
  const targets = selection && selected(layout, selection);
  const chosen = (only ? membersNamed(layout, only) : members).filter((member) =>
    targets ? targets.has(member) : !skips(member),
  );

  const progress = new StackProgress(chosen.length, onProgress);
  const preview = async (member: Member): Promise<StackRun> => {
    const request = { ...(await openMember(layout, member)), packs, targets: settings.targets ?? targets?.get(member) };
    return planStack(request, target.live, member.part, settings, reads);
  };
  const runs = await inParallel(chosen, parallel, async (member) => {
    const run = await progress.run<StackRun>(
      member.stack,
      () => preview(member),
      (message) => ({ plan: noPlan(member.stack, [{ severity: "error", source: "preview", message }]) }),
      ({ plan }) => (isRefused(plan) ? "refused" : `${counted(plan.steps.length, "resource")} to change`),
    );
    return { ...run, member };
  });
  // A wrong passphrase, say, is no finding about the fleet.
  if (runs[0] && runs.every(({ request }) => !request)) throw new CannotRun(runs[0].plan.problems[0]!.message);

  const parts = runs.map(({ member, plan }) => asPart(member.stack, plan));
  const unread = noPlan(target.stack, receiptWarning("No stack could be skipped.", receipts?.unread));
  const plan = mergePlans(target.stack, members.length, [unread, ...parts]);
  return { plan, onProgress, stacks: { layout, runs, parallel, receipts } };
}

/** Its ID is that of a preview with no change. It keeps the files' warnings, which the program would have given. */
function skippedPlan(stack: string, warnings: readonly Problem[]): FleetPlan {
  const plan = noPlan(stack, warnings.map(fleetProblem));
  return { ...plan, id: planId(stack, [], plan), skipped: true };
}

async function previewFleet(
  target: StackTarget,
  settings: PlanSettings,
  toApply: boolean,
  reads?: Reads,
): Promise<Planned> {
  const { selection, only, all, onProgress } = settings;
  const { layout, problems } = await readLayout(target);
  const packs = packsFor(target, settings, layout);
  if (problems.some(isError)) return { plan: noPlan(target.stack, problems.map(fleetProblem)) };

  if (layout && only) membersNamed(layout, only);
  const receipts = layout && !selection && !settings.targets ? await Receipts.read(layout, packs) : undefined;
  // A stack that only a preview has vouched for may still need an update.
  const skips = (member: Member) =>
    !all &&
    !only?.length &&
    receipts !== undefined &&
    receipts.isCurrent(member) &&
    (!toApply || receipts.isWritten(member));
  if (layout && isSharded(layout)) return planShards(layout, packs, settings, receipts, skips, reads);

  const stacksOf = (runs: StackRun[]): Stacks | undefined =>
    layout && { layout, receipts, parallel: 1, runs: runs.map((run) => ({ ...run, member: layout.members[0] })) };
  if (layout && skips(layout.members[0])) return { plan: skippedPlan(target.stack, problems), stacks: stacksOf([]) };

  const narrowed = layout && selection && [...selected(layout, selection).values()].flat();
  if (narrowed?.length === 0) throw new CannotRun("No tenant is selected.");
  const { control, projectDir, stack } = target;
  const request = { ...control, projectDir, stack, packs, targets: settings.targets ?? narrowed };
  const run = await planStack(request, target.live, layout?.fleet, settings, reads);
  return { ...run, onProgress, stacks: stacksOf([run]) };
}

/** @param toApply False if the plan is only to be read. */
export async function planFleet(
  target: StackTarget,
  settings: PlanSettings = {},
  { toApply = true } = {},
): Promise<Planned> {
  checkOptions(settings, { parallel: atLeast(1), impactSeconds: upToAnHour });
  const { impact = true, impactSeconds = defaultImpactSeconds } = settings;
  const reads = impact ? new Reads(target, impactSeconds) : undefined;
  try {
    const planned = await previewFleet(target, settings, toApply, reads);
    // One statement for all stacks, so that they wait for silent tenants together.
    const subjects = (planned.stacks?.runs ?? [planned]).flatMap((run) => run.subjects ?? []);
    if (!reads || subjects.length === 0) return planned;
    const statement = await readImpact(subjects, reads, settings.ignoreWindows);
    return { ...planned, plan: { ...planned.plan, impact: statement } };
  } finally {
    reads?.end();
  }
}

/** Records the stacks whose preview showed no change, for fleets that something other than `up` applies. */
export async function recordUnchanged({ stacks }: Planned): Promise<PlanFinding[]> {
  const unchanged = stacks?.runs.filter(({ plan }) => plan.id && !isRefused(plan) && plan.steps.length === 0) ?? [];
  // These state versions were read before the previews, so a write since then voids the receipt.
  const proven = unchanged.flatMap(({ member }) => (member.state ? [[member, member.state] as const] : []));
  return unrecorded(await stacks?.receipts?.record(proven, "preview"));
}

/**
 * Of a sharded fleet it leaves out the stacks whose own plan is refused.
 * @param site Given by a caller that catches up after a kill. A stack that only creates then writes no checkpoints.
 */
export async function applyPlan(planned: Planned, site?: Site): Promise<Applied> {
  const { plan, stacks, onProgress } = planned;
  const progress = new Progress(new Set(plan.steps.map(({ urn }) => urn)), onProgress);
  try {
    return await (stacks ? applyStacks(stacks, progress, onProgress, site) : applyStack(planned, progress));
  } finally {
    progress.stop();
  }
}
