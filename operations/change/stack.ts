/** Runs Pulumi on a few tenants, in whichever stacks hold them, so that a command applies nobody else's pending edits. */
import { formatProblem, isError } from "../../components/base/checks/problems";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { type EngineRequest, type EngineRun, previewStack, updateStack } from "../pulumi/engine";
import { errorLines, resourceName, type Step } from "../pulumi/events";
import { despiteStaleLocks } from "../pulumi/locks";
import { exportState, type SavedResource } from "../pulumi/state";
import type { StackTarget } from "../pulumi/target";
import { qualified } from "../shards/backend";
import { type Layout, type Member, openMember, readLayout } from "../shards/layout";
import { defaultParallel, inParallel } from "../shards/parallel";
import { selected, type Selection } from "../shards/selection";
import { Refused } from "./draft";

/** @throws Refused if the fleet has an error, or no files. */
export async function requireLayout(target: StackTarget): Promise<Layout> {
  const { layout, problems } = await readLayout(target);
  if (layout) return layout;
  const errors = problems.filter(isError).map(formatProblem);
  throw new Refused(errors.length > 0 ? errors : [`The fleet ${target.fleetPath} does not exist. Write it first.`]);
}

/** The output of each Stash, by name. */
export function stashesIn(resources: readonly SavedResource[]): Map<string, unknown> {
  const stashes = resources.filter(({ type }) => type.endsWith(":Stash"));
  return new Map(stashes.map(({ urn, outputs }) => [resourceName(urn), outputs?.output]));
}

/** The Stashes of the stacks that these tenants are assigned to, or of all. Secret ones stay encrypted. */
export async function readStashes(
  target: StackTarget,
  tenants?: readonly ClusterRef[],
): Promise<ReadonlyMap<string, unknown>> {
  const { layout } = await readLayout(target);
  const members = layout && tenants ? [...selected(layout, { tenants }).keys()] : layout?.members;
  const stacks = members?.filter(({ state }) => state).map(({ stack }) => qualified(target, stack)) ?? [target.stack];
  const read = async (stack: string) => [...stashesIn((await exportState(target, stack)).resources)];
  return new Map((await inParallel(stacks, defaultParallel, read)).flat());
}

async function run(target: StackTarget, selection: Selection, engine: (request: EngineRequest) => Promise<EngineRun>) {
  const layout = await requireLayout(target);
  const chosen = [...selected(layout, selection)];
  const runOne = async ([member, targets]: [Member, string[]]) => {
    const request = { ...(await openMember(layout, member)), targets };
    return despiteStaleLocks(target.projectDir, [request.stack], () => engine(request));
  };
  const inTurn = (root: boolean) =>
    inParallel(
      chosen.filter(([{ isRoot }]) => isRoot === root),
      defaultParallel,
      runOne,
    );
  const runs = [...(await inTurn(true)), ...(await inTurn(false))];
  if (runs.every(({ succeeded }) => succeeded))
    return runs.flatMap(({ steps }) => steps).filter(({ op }) => op !== "same");
  throw new Refused([
    ...errorLines(runs.flatMap(({ findings }) => findings)),
    "Pulumi did not finish. Mend the above and run this command again: it goes on from where it stopped.",
  ]);
}

/** The steps that would change something. */
export const preview = (target: StackTarget, selection: Selection): Promise<Step[]> =>
  run(target, selection, previewStack);

export const apply = (target: StackTarget, selection: Selection): Promise<Step[]> =>
  run(target, selection, updateStack);
