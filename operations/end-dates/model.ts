/** What in a fleet comes to an end, and when. An end date never refuses anything, and no plan's ID depends on one. */
import { date as dateRule } from "../../components/base/checks/fields";
import { byName, groupBy } from "../common/lists";
import { CannotRun } from "../common/outcome";

export interface EndDate {
  readonly kind: "kubernetes" | "talos" | "golden" | "certificate";
  /** A minor, a golden as `namespace/name`, or which of a tenant's certificates. */
  readonly name: string;
  /** The last day, in UTC. Absent for a version whose end is not known. */
  readonly date?: string;
  /** Set if the date is only what the version's makers planned. */
  readonly planned?: true;
  /** Zero on the last day, and negative after it. */
  readonly daysLeft?: number;
  /** Whether it has passed, or is near enough to be warned of. */
  readonly due: boolean;
  /** Those that use it, each as `namespace/name`. */
  readonly tenants: readonly string[];
  readonly remedy: string;
}

/** One tenant's use of something that ends. A golden that nobody uses has no tenant. */
export interface Use extends Pick<EndDate, "kind" | "name" | "date" | "planned" | "remedy"> {
  readonly tenant?: string;
  /** How many days ahead it is due. */
  readonly warnDays: number;
}

export interface AsOf {
  /** The day from which end dates are counted, as `2027-06-30`. @default `TALOS_FLEET_AS_OF`, or today in UTC */
  readonly asOf?: string;
}

export const dayOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

export function today({ asOf }: AsOf): string {
  const day = asOf ?? (process.env.TALOS_FLEET_AS_OF || dayOf(Date.now()));
  const problem = dateRule(day);
  if (problem) throw new CannotRun(`${asOf === undefined ? "TALOS_FLEET_AS_OF" : "--as-of"}: ${problem}`);
  return day;
}

/** Joins the uses of each thing, and puts the earliest end first. */
export function endDatesOf(uses: readonly Use[], day: string): EndDate[] {
  const alike = groupBy(uses, ({ kind, name, date, remedy }) => JSON.stringify([kind, name, date, remedy]));
  const all = [...alike.values()].map((group): EndDate => {
    const [{ kind, name, date, planned, remedy, warnDays }] = group;
    const daysLeft = date === undefined ? undefined : (Date.parse(date) - Date.parse(day)) / 86_400_000;
    const tenants = [...new Set(group.flatMap(({ tenant }) => tenant ?? []))].sort(byName);
    const due = daysLeft !== undefined && daysLeft <= warnDays;
    return { kind, name, date, planned, daysLeft, due, tenants, remedy };
  });
  return all.sort((a, b) => byName(a.date ?? "never", b.date ?? "never") || byName(a.name, b.name));
}
