/** Removes the templates that can go, looks again, and then removes the goldens that can go. */
import type { Address } from "../../components/base/kubernetes/live-object";
import type { LiveCluster } from "../../components/live/cluster";
import { addressText, stackOf } from "../../components/live/objects";
import { LiveView } from "../../components/live/view";
import { disksOf } from "../../components/model/substrate";
import { CannotRun } from "../common/outcome";
import type { Claims } from "./claims";
import { loadForImages } from "./reads";
import { judgeGoldens, judgeTemplates, type Verdict } from "./verdicts";

export interface PruneRequest {
  /** Each `name` or `namespace/name`. If there are none, everything. */
  readonly names: readonly string[];
  readonly dryRun: boolean;
  readonly claims: Claims;
  /** Told of each removal at once, since a later failure would hide it. */
  readonly onRemoved: (verdict: Verdict) => void;
}

export interface Pruned {
  readonly removed: Verdict[];
  readonly kept: Verdict[];
  /** The names that were asked for and that nothing has. */
  readonly absent: string[];
}

const answersTo = (address: Address, name: string) => name === address.name || name === addressText(address);

async function remove(live: LiveCluster, verdict: Verdict): Promise<Verdict> {
  for (const object of verdict.objects) {
    if (object.metadata.deletionTimestamp || (await live.deleteIfUnchanged(object))) continue;
    return {
      ...verdict,
      reason: `Its ${object.kind} changed just now, so it may be wanted again. Run prune once more.`,
    };
  }
  return verdict;
}

export async function removeUnused(
  live: LiveCluster,
  { names, dryRun, claims, onRemoved }: PruneRequest,
): Promise<Pruned> {
  const cluster = new LiveView(live);
  for (const kind of ["MachineDeployment", "MachineSet"] as const) {
    if (await cluster.served(kind)) continue;
    throw new CannotRun(`The cluster serves no ${kind}, so there is no way to tell what is unused. Check the context.`);
  }
  const isAsked = (address: Address) => names.length === 0 || names.some((name) => answersTo(address, name));
  const carryOut = async (verdicts: Verdict[]) => {
    const results: Verdict[] = [];
    for (const verdict of verdicts) {
      const result = verdict.reason || dryRun ? verdict : await remove(live, verdict);
      if (!result.reason) onRemoved(result);
      results.push(result);
    }
    return results;
  };

  const before = await loadForImages(cluster);
  const holdsAskedGolden = ({ objects }: Verdict) =>
    objects.flatMap(disksOf).some((disk) => disk.source && isAsked(disk.source));
  // Unless it is asked for by name, a template that a pool is on, or that is not ours, is not worth a line.
  const isLeftOver = ({ users, objects }: Verdict) =>
    stackOf(objects[0]) && users.every(({ kind }) => kind === "MachineSet");
  const templates = await carryOut(
    (await judgeTemplates(before, claims)).filter((verdict) =>
      names.length === 0 ? isLeftOver(verdict) : isAsked(verdict) || (!verdict.reason && holdsAskedGolden(verdict)),
    ),
  );

  const gone = new Set(templates.flatMap(({ reason, objects }) => (reason ? [] : objects)));
  const after = dryRun || gone.size === 0 ? before : await loadForImages(new LiveView(live));
  const goldens = await carryOut((await judgeGoldens(after, claims, gone)).filter(isAsked));

  const all = [...templates, ...goldens];
  return {
    removed: all.filter(({ reason }) => !reason),
    kept: all.filter(({ reason }) => reason),
    absent: names.filter((name) => !all.some((verdict) => answersTo(verdict, name))),
  };
}
