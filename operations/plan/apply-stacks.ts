/** Updates the stacks that a plan of fleet files has previewed, and records their receipts. */
import type { OnProgress } from "../common/progress";
import type { Site } from "../create/update";
import { readStates } from "../shards/backend";
import { isSharded, type Layout, type Member } from "../shards/layout";
import { inParallel, StackProgress } from "../shards/parallel";
import type { Receipts } from "../shards/receipts";
import { isRefused } from "./limits";
import { distinct, fromStack } from "./merge";
import type { Applied, PlanFinding } from "./model";
import type { Progress } from "./progress";
import { applyStack, type StackRun } from "./stack-plan";

type MemberRun = StackRun & { readonly member: Member };

export interface Stacks {
  readonly layout: Layout;
  /** Those that were not skipped. */
  readonly runs: readonly MemberRun[];
  readonly parallel: number;
  /** Absent if only a part of each stack is run, which proves nothing about the rest. */
  readonly receipts?: Receipts;
}

export const receiptWarning = (what: string, why: string | undefined): PlanFinding[] =>
  why ? [{ severity: "warning", source: "cluster", message: `${what} ${why} See platform.shards.namespace.` }] : [];

export const unrecorded = (why: string | undefined): PlanFinding[] =>
  receiptWarning("The stacks could not be recorded as up to date, so the next plan previews them again.", why);

const leftOut = ({ member }: MemberRun): PlanFinding => ({
  severity: "error",
  source: "update",
  subject: member.stack,
  message: "It was not applied, because its plan is refused.",
});

export async function applyStacks(
  { layout, runs, parallel, receipts }: Stacks,
  steps: Progress,
  onProgress?: OnProgress,
  site?: Site,
): Promise<Applied> {
  const left = isSharded(layout) ? runs.filter(({ plan }) => !plan.id || isRefused(plan)) : [];
  const ready = runs.filter((run) => !left.includes(run));
  const idle = ready.filter(({ plan, member }) => plan.steps.length === 0 && receipts?.needsOnlySteps(member));
  // The most work goes first, or it would run alone at the end.
  const due = ready.filter((run) => !idle.includes(run)).sort((a, b) => b.plan.steps.length - a.plan.steps.length);

  const progress = new StackProgress(due.length, onProgress);
  const update = ({ member, ...run }: MemberRun) =>
    applyStack(run, steps, site && receipts && { site, dropReceipt: () => receipts.drop(member) });
  const updateShard = async (run: MemberRun): Promise<Applied> => {
    const { succeeded, problems } = await progress.run<Applied>(
      run.member.stack,
      () => update(run),
      (message) => ({ succeeded: false, problems: [{ severity: "error", source: "update", message }] }),
      (result) => (result.succeeded ? "applied" : "failed"),
    );
    return { succeeded, problems: fromStack(run.member.stack, problems) };
  };
  const apply = async (run: MemberRun) => {
    const applied = await (isSharded(layout) ? updateShard(run) : update(run));
    return { ...applied, member: run.member, ended: Date.now() };
  };
  // The catalog goes first, as a pool that is new to a golden needs it to exist.
  const inTurn = (root: boolean) =>
    inParallel(
      due.filter(({ member }) => member.isRoot === root),
      parallel,
      apply,
    );
  const results = [...(await inTurn(true)), ...(await inTurn(false))];

  const states = receipts?.areUsed && results.length > 0 ? await readStates(layout.target) : undefined;
  const proven = [
    // These state versions were read before the previews, so a write since then voids the receipt.
    ...idle.map(({ member }) => [member, member.state!] as const),
    ...results.flatMap(({ member, succeeded, ended }) => {
      const state = states?.get(member.stack);
      // A later write is someone else's.
      return succeeded && state && state.written <= ended ? [[member, state] as const] : [];
    }),
  ];
  return {
    succeeded: left.length === 0 && results.every(({ succeeded }) => succeeded),
    problems: distinct([
      ...left.map(leftOut),
      ...results.flatMap(({ problems }) => problems),
      ...unrecorded(await receipts?.record(proven)),
    ]),
  };
}
