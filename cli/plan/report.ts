/** What a plan says, for any medium. Text from files, state or the cluster passes through `quote` and nothing else. */
import { groupBy, some } from "../lists";
import { counted } from "../outcome";
import {
  type Extra,
  type FieldChange,
  type ObjectChange,
  type Plan,
  type PlanProblem,
  type PoolChange,
  poolsOf,
  shrinks,
  type TenantChange,
} from "./model";

export type Quote = (text: string) => string;

export interface Line {
  readonly text: string;
  /** A detail of the last line that is not one. */
  readonly nested?: boolean;
}

export interface Section {
  readonly title: string;
  readonly lines: readonly Line[];
}

const item = (text: string, details: readonly string[] = []): Line[] => [
  { text },
  ...details.map((detail) => ({ text: detail, nested: true })),
];

function extraText({ vms, cores, memory, disk }: Extra): string {
  const gib = (bytes: number) => `${Number((bytes / 2 ** 30).toFixed(1))} GiB`;
  const sizes = [cores && `${cores} vCPU`, memory && `${gib(memory)} of memory`, disk && `${gib(disk)} of disk`];
  return [counted(vms, "VM"), ...sizes.filter(Boolean)].join(", ");
}

const vmCount = ({ vms }: PoolChange) => `${vms?.names ? "" : "up to "}${counted(vms?.count ?? 0, "VM")}`;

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

/** A rule that warns of one tenant tends to warn of them all. */
const warningsPerRule = 5;

function problemLines(problems: readonly PlanProblem[], wanted: PlanProblem["severity"], quote: Quote): Line[] {
  const chosen = problems.filter(({ severity }) => severity === wanted);
  const groups = groupBy(chosen, ({ source, rule }) => (rule ? `[${source}: ${rule}]` : `[${source}]`));
  return [...groups].flatMap(([tag, group]) => {
    const shown = wanted === "warning" && group[0].rule ? group.slice(0, warningsPerRule) : group;
    const lines = shown.flatMap(({ subject, message }) => {
      const [first = "", ...rest] = message.split("\n").flatMap((line) => line.trim() || []);
      return item(quote(`${subject ? `${subject}: ` : ""}${first} ${tag}`), rest.map(quote));
    });
    const left = group.length - shown.length;
    return left > 0 ? [...lines, ...item(`and ${left} more of ${quote(tag)}, which --json lists`)] : lines;
  });
}

const filled = (all: Record<string, Line[]>): Section[] =>
  Object.entries(all).flatMap(([title, lines]) => (lines.length > 0 ? [{ title, lines }] : []));

export const problemSections = (problems: readonly PlanProblem[], quote: Quote): Section[] =>
  filled({ Errors: problemLines(problems, "error", quote), Warnings: problemLines(problems, "warning", quote) });

class Report {
  constructor(
    private readonly plan: Plan,
    private readonly quote: Quote,
    private readonly brief: boolean,
  ) {}

  private readonly field = ({ field, from, to }: FieldChange) =>
    `${this.quote(field)}: ${from ? this.quote(from) : "unset"} → ${to ? this.quote(to) : "unset"}`;

  private readonly object = ({ action, kind, name, fields }: ObjectChange) =>
    `${this.quote(`${kind} ${name}`)} ${action}${fields.length > 0 ? `: ${some(fields.map(this.quote), 5)}` : ""}`;

  private readonly pool = ({ tenant, pool }: { tenant: string; pool: string }) =>
    `${this.quote(tenant)} pool ${this.quote(pool)}`;

  private names = ({ vms }: PoolChange) =>
    vms?.names?.length && !this.brief ? [`VMs: ${some(vms.names.map(this.quote), 20)}`] : [];

  private pools(action: PoolChange["action"]) {
    return poolsOf(this.plan).filter((pool) => pool.action === action);
  }

  rolled(): Line[] {
    if (this.brief) return this.rolledByCause();
    return this.pools("rolled").flatMap((pool) =>
      item(`${this.pool(pool)}: ${vmCount(pool)} replaced; extra at the peak: ${extraText(pool.extra!)}`, [
        ...pool.causes.map(this.field),
        ...this.names(pool),
      ]),
    );
  }

  /** One edit usually rolls many pools for the same reason. The rarer reasons come first, as nobody expects those. */
  private rolledByCause(): Line[] {
    const groups = [...groupBy(this.pools("rolled"), ({ causes }) => causes.map(this.field).join("; "))];
    const named = (pool: PoolChange) => `${this.quote(pool.pool)} ${vmCount(pool)}`;
    return groups
      .sort(([, a], [, b]) => a.length - b.length)
      .flatMap(([cause, pools]) =>
        item(
          `Because of ${cause}`,
          [...groupBy(pools, ({ tenant }) => tenant)].map(
            ([id, own]) => `${this.quote(id)}: ${own.map(named).join(", ")}`,
          ),
        ),
      );
  }

  deleted(): Line[] {
    const described = (pool: PoolChange) => `pool ${this.quote(pool.pool)}, with ${vmCount(pool)}`;
    return this.plan.tenants.flatMap(({ tenant, action, pools }) => {
      const gone = pools.filter((pool) => pool.action === "deleted");
      if (action === "deleted") return item(`${this.quote(tenant)}: the whole tenant`, gone.map(described));
      return gone.flatMap((pool) => item(`${this.quote(tenant)} ${described(pool)}`, this.names(pool)));
    });
  }

  scaled(): Line[] {
    return poolsOf(this.plan).flatMap(({ scale, ...pool }) => {
      if (!scale) return [];
      const { from, to } = scale;
      const how = from === undefined ? "may shrink" : `${to < from ? "shrinks" : "grows"} from ${from}`;
      return item(`${this.pool(pool)} ${how} to ${counted(to, "VM")}`);
    });
  }

  secrets(): Line[] {
    return this.plan.tenants.flatMap(({ tenant, secrets }) =>
      secrets.length > 0 ? item(`${this.quote(tenant)}: ${secrets.map(this.object).join("; ")}`) : [],
    );
  }

  goldens(): Line[] {
    const words = { created: "created", changed: "changed in place", dropped: "dropped, and kept until it is pruned" };
    return this.plan.goldens.flatMap(({ golden, action }) => item(`${this.quote(golden)} ${words[action]}`));
  }

  arriving(wanted: "created" | "adopted"): Line[] {
    return this.plan.tenants.flatMap(({ tenant, action, pools }) => {
      const names = pools.filter((pool) => pool.action === wanted).map(({ pool }) => this.quote(pool));
      const parts = [
        action === wanted && "the tenant",
        names.length > 0 && `pool${names[1] ? "s" : ""} ${names.join(", ")}`,
      ];
      return parts.some(Boolean) ? item(`${this.quote(tenant)}: ${parts.filter(Boolean).join(", and ")}`) : [];
    });
  }

  private inPlaceOf({ tenant, settings, objects, pools }: TenantChange): Line[] {
    const ofPools = pools.flatMap(({ pool, settings: bounds, objects: own }) =>
      [...bounds.map(this.field), ...own.map(this.object)].map((text) => `pool ${this.quote(pool)}: ${text}`),
    );
    const details = [...objects.map(this.object), ...ofPools];
    if (settings.length + details.length === 0) return [];
    const count = objects.length + pools.reduce((sum, pool) => sum + pool.objects.length, 0);
    const said = [...settings.map(this.field), ...(this.brief && count > 0 ? [counted(count, "object")] : [])];
    return item([this.quote(tenant), said.join("; ")].filter(Boolean).join(": "), this.brief ? [] : details);
  }

  inPlace(): Line[] {
    return this.plan.tenants.flatMap((tenant) => this.inPlaceOf(tenant));
  }

  others(): Line[] {
    return this.plan.objects.flatMap((object) => item(this.object(object)));
  }
}

/** The gravest come first. A brief report gives a tenant about one line in each section. */
export function sections(plan: Plan, quote: Quote, { brief = false } = {}): Section[] {
  const report = new Report(plan, quote, brief);
  return filled({
    Errors: problemLines(plan.problems, "error", quote),
    Deleted: report.deleted(),
    Rolled: report.rolled(),
    "Scaled to fit their bounds": report.scaled(),
    Secrets: report.secrets(),
    Goldens: report.goldens(),
    Created: report.arriving("created"),
    Adopted: report.arriving("adopted"),
    "Changed in place": report.inPlace(),
    "Other resources": report.others(),
    Warnings: problemLines(plan.problems, "warning", quote),
  });
}
