import { isError } from "../../components/base/checks/problems";
import { counted } from "../../operations/common/outcome";
import { type Extra, type Plan, poolsOf, shrinks } from "../../operations/plan/model";
import { impactSummary } from "./impact";
import type { Quote } from "./sections";

export function extraText({ vms, cores, memory, disk }: Extra): string {
  const gib = (bytes: number) => `${Number((bytes / 2 ** 30).toFixed(1))} GiB`;
  const sizes = [cores && `${cores} vCPU`, memory && `${gib(memory)} of memory`, disk && `${gib(disk)} of disk`];
  return [counted(vms, "VM"), ...sizes.filter(Boolean)].join(", ");
}

/** What a diff was made from. Empty for a plan. */
export const comparedLines = ({ compared }: Plan, quote: Quote): string[] =>
  compared ? [`Diff from ${quote(compared.old)} to ${quote(compared.new)}, by the files alone`] : [];

/** The first lines of a report, which hold no text of users. */
export function summary({ id, compared, totals, steps, problems, tenants, impact }: Plan): string[] {
  if (compared && !compared.complete)
    return [`Refused, with ${counted(problems.filter(isError).length, "error")}.`, "Nothing could be compared."];
  const isWhole = Boolean(id ?? compared);
  const { pools, replacedVms, deletedVms, live, extra } = totals;
  const about = live ? "" : "up to ";
  const shrunk = poolsOf({ tenants }).filter(shrinks).length;
  const exposed = poolsOf({ tenants }).filter(({ noReadyWorker }) => noReadyWorker).length;
  const gone = tenants.filter(({ action }) => action === "deleted").length;
  const effects = [
    gone > 0 && `${counted(gone, "tenant")} deleted`,
    pools.rolled > 0 && `${counted(pools.rolled, "pool")} rolled, replacing ${about}${counted(replacedVms, "VM")}`,
    pools.deleted > 0 && `${counted(pools.deleted, "pool")} deleted, with ${about}${counted(deletedVms, "VM")}`,
    shrunk > 0 && `${counted(shrunk, "pool")} shrunk`,
    ...(["created", "adopted"] as const).map(
      (action) => pools[action] > 0 && `${counted(pools[action], "pool")} ${action}`,
    ),
    pools.changed > 0 && `${counted(pools.changed, "pool")} changed in place`,
  ].filter(Boolean);
  const errors = problems.filter(isError).length;
  const size = steps.length === 0 ? "Nothing changes" : `${counted(steps.length, "resource")} to change`;
  const said = [...effects, ...(isWhole && pools.rolled === 0 ? ["no workers are replaced"] : [])].join("; ");
  return [
    ...(errors > 0 ? [`Refused, with ${counted(errors, "error")}.`] : []),
    isWhole
      ? `${size}: ${said}.`
      : `The preview did not succeed, so any list of changes is incomplete${said && `: ${said}`}.`,
    ...(exposed > 0 ? [`Warning: ${counted(exposed, "pool")} may be left with no ready worker.`] : []),
    ...(extra.vms > 0 || extra.cores || extra.memory || extra.disk ? [`Extra at the peak: ${extraText(extra)}.`] : []),
    ...impactSummary(impact),
  ];
}
