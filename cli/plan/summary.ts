import { counted } from "../outcome";
import { type Extra, type Plan, poolsOf, shrinks } from "../../operations/plan/model";

export function extraText({ vms, cores, memory, disk }: Extra): string {
  const gib = (bytes: number) => `${Number((bytes / 2 ** 30).toFixed(1))} GiB`;
  const sizes = [cores && `${cores} vCPU`, memory && `${gib(memory)} of memory`, disk && `${gib(disk)} of disk`];
  return [counted(vms, "VM"), ...sizes.filter(Boolean)].join(", ");
}

/** The first lines of a report, which hold no text of users. */
export function summary({ id, totals, steps, problems, tenants }: Plan): string[] {
  const { pools, replacedVms, deletedVms, live, extra } = totals;
  const about = live ? "" : "up to ";
  const shrunk = poolsOf({ tenants }).filter(shrinks).length;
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
  const errors = problems.filter(({ severity }) => severity === "error").length;
  const size = steps.length === 0 ? "Nothing changes" : `${counted(steps.length, "resource")} to change`;
  const said = [...effects, ...(id && pools.rolled === 0 ? ["no workers are replaced"] : [])].join("; ");
  return [
    ...(errors > 0 ? [`Refused, with ${counted(errors, "error")}.`] : []),
    id
      ? `${size}: ${said}.`
      : `The preview did not succeed, so any list of changes is incomplete${said && `: ${said}`}.`,
    ...(extra.vms > 0 || extra.cores || extra.memory || extra.disk ? [`Extra at the peak: ${extraText(extra)}.`] : []),
  ];
}
