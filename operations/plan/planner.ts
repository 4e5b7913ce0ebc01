/** Makes one plan of a fleet, whether it runs as one stack or as many, and applies it. */
import { isError } from "../../components/base/checks/problems";
import type { PackName } from "../../policy/config";
import { CannotRun, counted } from "../../cli/outcome";
import { readStates } from "../shards/backend";
import { isSharded, type Layout, type Member, membersNamed, openMember, readLayout } from "../shards/layout";
import { asPart, distinct, type FleetPlan, fromStack, mergePlans } from "./merge";
import { defaultParallel, inParallel, StackProgress } from "../shards/parallel";
import { Receipts } from "../shards/receipts";
import { selected, type Selection } from "../shards/selection";
import type { StackTarget } from "../pulumi/target";
import type { EngineRequest, PolicyPack } from "../pulumi/engine";
import { isRefused } from "./limits";
import type { Applied, Plan, PlanProblem } from "./model";
import { packNames, policyPacks, readPolicySettings } from "./policies";
import { fleetProblem } from "./problems";
import { Progress } from "./progress";
import { applyStack, noPlan, planStack } from "./stack-plan";

export interface PlanSettings {
  /** @default both */
  readonly packs?: readonly PackName[];
  /** A file with the packs' config. @default the one beside the fleet, if it exists */
  readonly policyConfig?: string;
  /** Whether to run those of doctor's checks that bear on the change. @default true */
  readonly doctor?: boolean;
  /** Leaves everything else as it is. */
  readonly selection?: Selection;
  /** In place of the patterns that the selection gives, in the stacks that it gives. */
  readonly targets?: EngineRequest["targets"];
  /** The stacks to preview, whether they are affected or not. */
  readonly only?: readonly string[];
  /** Skips no stack. */
  readonly all?: boolean;
  /** How many stacks run at once. */
  readonly parallel?: number;
}

interface Run {
  readonly plan: Plan;
  /** How the preview was run, which is how its update must be. Absent if it could not be. */
  readonly request?: EngineRequest;
}

interface Sharded {
  readonly layout: Layout;
  readonly runs: readonly (Run & { readonly member: Member })[];
  readonly parallel: number;
  /** Absent if only a part of each stack is run, which proves nothing about the rest. */
  readonly receipts?: Receipts;
}

export interface Planned extends Run {
  readonly plan: FleetPlan;
  readonly sharded?: Sharded;
}

export const packsFor = (target: StackTarget, settings: PlanSettings, layout?: Layout): PolicyPack[] =>
  policyPacks(settings.packs ?? packNames, readPolicySettings(settings.policyConfig, target.fleetPath), layout?.fleet);

const receiptWarning = (what: string, why: string | undefined): PlanProblem[] =>
  why ? [{ severity: "warning", source: "cluster", message: `${what} ${why} See platform.shards.namespace.` }] : [];

const unrecorded = "The stacks could not be recorded as up to date, so the next plan previews them again.";

async function planShards(layout: Layout, packs: PolicyPack[], settings: PlanSettings): Promise<Planned> {
  const { target, members } = layout;
  const { selection, only, parallel = defaultParallel } = settings;
  const targets = selection && selected(layout, selection);
  const receipts = (targets ?? settings.targets) ? undefined : await Receipts.read(layout, packs);
  const chosen = (only ? membersNamed(layout, only) : members).filter((member) =>
    targets ? targets.has(member) : only || settings.all || !receipts?.isCurrent(member),
  );

  const progress = new StackProgress(chosen.length);
  const preview = async (member: Member): Promise<Run> => {
    const request = { ...(await openMember(layout, member)), packs, targets: settings.targets ?? targets?.get(member) };
    return { request, plan: await planStack(request, target.live, member.part, settings) };
  };
  const runs = await inParallel(chosen, parallel, async (member) => {
    const run = await progress.run<Run>(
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
  return { plan, sharded: { layout, runs, parallel, receipts } };
}

export async function planFleet(target: StackTarget, settings: PlanSettings = {}): Promise<Planned> {
  const { layout, problems } = await readLayout(target);
  const packs = packsFor(target, settings, layout);
  if (problems.some(isError)) return { plan: noPlan(target.stack, problems.map(fleetProblem)) };
  if (layout && isSharded(layout)) return planShards(layout, packs, settings);

  if (layout && settings.only) membersNamed(layout, settings.only);
  const narrowed = layout && settings.selection && [...selected(layout, settings.selection).values()].flat();
  if (narrowed?.length === 0) throw new CannotRun("No tenant is selected.");
  const request = { projectDir: target.projectDir, stack: target.stack, packs, targets: settings.targets ?? narrowed };
  return { request, plan: await planStack(request, target.live, layout?.fleet, settings) };
}

/** Records the stacks whose preview showed no change, for fleets that something other than `up` applies. */
export async function recordUnchanged({ sharded }: Planned): Promise<PlanProblem[]> {
  const unchanged = sharded?.runs.filter(({ plan }) => plan.id && !isRefused(plan) && plan.steps.length === 0) ?? [];
  // These stamps were read before the previews, so a write since then voids the receipt.
  const proven = unchanged.flatMap(({ member }) => (member.state ? [[member, member.state] as const] : []));
  return receiptWarning(unrecorded, await sharded?.receipts?.record(proven));
}

async function applyShards({ layout, runs, parallel, receipts }: Sharded, steps: Progress): Promise<Applied> {
  // The most work goes first, or it would run alone at the end.
  const ready = runs
    .filter(({ plan }) => plan.id && !isRefused(plan))
    .sort((a, b) => b.plan.steps.length - a.plan.steps.length);
  const progress = new StackProgress(ready.length);
  const apply = async ({ member, plan, request }: Sharded["runs"][number]) => {
    const { succeeded, problems } = await progress.run<Applied>(
      member.stack,
      () => applyStack(plan, request!, steps),
      (message) => ({ succeeded: false, problems: [{ severity: "error", source: "update", message }] }),
      (result) => (result.succeeded ? "applied" : "failed"),
    );
    return { member, succeeded, problems: fromStack(member.stack, problems), ended: Date.now() };
  };
  // The catalog goes first, as a pool that is new to a golden needs it to exist.
  const inTurn = (root: boolean) =>
    inParallel(
      ready.filter(({ member }) => member.isRoot === root),
      parallel,
      apply,
    );
  const results = [...(await inTurn(true)), ...(await inTurn(false))];

  const states = receipts && results.length > 0 ? await readStates(layout.target) : undefined;
  const proven = results.flatMap(({ member, succeeded, ended }) => {
    const state = states?.get(member.stack);
    // A later write is someone else's.
    return succeeded && state && state.written <= ended ? [[member, state] as const] : [];
  });
  const left = runs.filter((run) => !ready.includes(run));
  const message = "It was not applied, because its plan is refused.";
  return {
    succeeded: left.length === 0 && results.every(({ succeeded }) => succeeded),
    problems: distinct([
      ...left.map(({ member }): PlanProblem => ({
        severity: "error",
        source: "update",
        subject: member.stack,
        message,
      })),
      ...results.flatMap(({ problems }) => problems),
      ...receiptWarning(unrecorded, await receipts?.record(proven)),
    ]),
  };
}

/** Of a sharded fleet it leaves out the stacks whose own plan is refused. */
export async function applyPlan({ plan, request, sharded }: Planned): Promise<Applied> {
  const progress = new Progress(new Set(plan.steps.map(({ urn }) => urn)));
  try {
    return await (sharded ? applyShards(sharded, progress) : applyStack(plan, request!, progress));
  } finally {
    progress.stop();
  }
}
