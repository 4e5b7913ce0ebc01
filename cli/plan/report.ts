/** What a plan says, for any medium. Text from files, state or the cluster passes through `quote` and nothing else. */
import { groupBy, some } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import { movedAlias } from "../../operations/plan/common-causes";
import {
  type FieldChange,
  isLabelPath,
  type ObjectChange,
  type Plan,
  type PoolChange,
  poolsOf,
  type TenantChange,
} from "../../operations/plan/model";
import { impactLines } from "./impact";
import { filled, item, type Line, over, problemLines, type Quote, type Section } from "./sections";
import { extraText } from "./summary";

const vmCount = ({ vms }: PoolChange) => `${vms?.names ? "" : "up to "}${counted(vms?.count ?? 0, "VM")}`;

const gap = ({ noReadyWorker }: PoolChange) => (noReadyWorker ? ", perhaps with none ready meanwhile" : "");

const tenantCount = (items: readonly { readonly tenant: string }[]) =>
  counted(new Set(items.map(({ tenant }) => tenant)).size, "tenant");

/** A Secret's fields are never given, and one that changes in any other way is among the tenant's `secrets`. */
const isRelabelled = ({ action, kind, fields }: ObjectChange) =>
  action === "changed" && (fields.length > 0 ? fields.every(isLabelPath) : kind === "Secret");

type Pool = ReturnType<typeof poolsOf>[number];

/** What a section says of one tenant or pool, and the classes that cause it. */
interface Entry {
  readonly tenant: string;
  readonly classes?: readonly (string | undefined)[];
  readonly lines: readonly Line[];
}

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

  private readonly roll = (pool: Pool, causes: readonly FieldChange[]) =>
    item(`${this.pool(pool)}: ${vmCount(pool)} replaced${gap(pool)}; extra at the peak: ${extraText(pool.extra!)}`, [
      ...causes.map(this.field),
      ...this.names(pool),
    ]);

  /** Items that no class or alias explains come first, as nobody expects those. */
  private grouped<T extends { readonly tenant: string }>(
    items: readonly T[],
    causeOf: (item: T) => string | undefined,
    linesOf: (items: readonly T[], isGrouped: boolean) => Line[],
    size = (group: readonly T[]) => tenantCount(group),
  ): Line[] {
    const groups = groupBy(items, causeOf);
    const shared = [...groups].flatMap(([cause, group]) =>
      cause ? over(`Because of ${cause}: ${size(group)}`, linesOf(group, true)) : [],
    );
    return [...linesOf(groups.get(undefined) ?? [], false), ...shared];
  }

  private classes(names: readonly (string | undefined)[] = []): string | undefined {
    const known = [...new Set(names)].filter((name) => name !== undefined).sort();
    return known.length > 0 ? `class${known[1] ? "es" : ""} ${known.map(this.quote).join(", ")}` : undefined;
  }

  /** For a section in which each entry has its lines already. */
  private byClass(entries: readonly Entry[]): Line[] {
    return this.grouped(
      entries.filter(({ lines }) => lines.length > 0),
      ({ classes }) => this.classes(classes),
      (group) => group.flatMap(({ lines }) => lines),
    );
  }

  private readonly commonCause = ({ causes }: PoolChange) => {
    const moved = causes.map(movedAlias).find(Boolean);
    const alias = moved && `alias ${this.quote(moved.alias)}`;
    return [this.classes(causes.map((cause) => cause.class)), alias].filter(Boolean).join(" and ") || undefined;
  };

  rolled(): Line[] {
    const lines = (pools: readonly Pool[], isGrouped: boolean) =>
      isGrouped || this.brief
        ? this.rolledByCause(pools, isGrouped ? "" : "Because of ")
        : pools.flatMap((pool) => this.roll(pool, pool.causes));
    const size = (pools: readonly Pool[]) => {
      const vms = pools.reduce((sum, pool) => sum + (pool.vms?.count ?? 0), 0);
      const about = pools.every((pool) => pool.vms?.names) ? "" : "up to ";
      return `${counted(pools.length, "pool")} of ${tenantCount(pools)}, replacing ${about}${counted(vms, "VM")}`;
    };
    return this.grouped(this.pools("rolled"), this.commonCause, lines, size);
  }

  /** One edit usually rolls many pools for the same reason. The rarer reasons come first, as nobody expects those. */
  private rolledByCause(all: readonly Pool[], lead: string): Line[] {
    const groups = [...groupBy(all, ({ causes }) => causes.map(this.field).join("; "))];
    const named = (pool: PoolChange) => `${this.quote(pool.pool)} ${vmCount(pool)}`;
    const inBrief = (pools: readonly Pool[]) =>
      [...groupBy(pools, ({ tenant }) => tenant)].flatMap(([id, own]) =>
        item(`${this.quote(id)}: ${own.map(named).join(", ")}`),
      );
    return groups
      .sort(([, a], [, b]) => a.length - b.length)
      .flatMap(([cause, pools]) =>
        over(lead + cause, this.brief ? inBrief(pools) : pools.flatMap((pool) => this.roll(pool, []))),
      );
  }

  deleted(): Line[] {
    const described = (pool: PoolChange) => `pool ${this.quote(pool.pool)}, with ${vmCount(pool)}`;
    const entries = this.plan.tenants.flatMap(({ tenant, action, pools }): Entry[] => {
      const gone = pools.filter((pool) => pool.action === "deleted");
      if (action === "deleted")
        return [{ tenant, lines: item(`${this.quote(tenant)}: the whole tenant`, gone.map(described)) }];
      return gone.map((pool) => ({
        tenant,
        classes: [pool.class],
        lines: item(`${this.quote(tenant)} ${described(pool)}`, this.names(pool)),
      }));
    });
    return this.byClass(entries);
  }

  scaled(): Line[] {
    const entries = poolsOf(this.plan).flatMap(({ scale, ...pool }) => {
      if (!scale) return [];
      const { from, to } = scale;
      const how = from === undefined ? "may shrink" : `${to < from ? "shrinks" : "grows"} from ${from}`;
      const bound = pool.settings.find(
        ({ field }) => field === (to < (from ?? Infinity) ? "maxReplicas" : "minReplicas"),
      );
      const lines = item(`${this.pool(pool)} ${how} to ${counted(to, "VM")}`);
      return [{ tenant: pool.tenant, classes: [bound?.class], lines }];
    });
    return this.byClass(entries);
  }

  secrets(): Line[] {
    const lines = ({ tenant, secrets }: TenantChange) =>
      secrets.length > 0 ? item(`${this.quote(tenant)}: ${secrets.map(this.object).join("; ")}`) : [];
    return this.byClass(this.plan.tenants.map((tenant) => ({ ...tenant, lines: lines(tenant) })));
  }

  goldens(): Line[] {
    const words = { created: "created", changed: "changed in place", dropped: "dropped, and kept until it is pruned" };
    return [
      ...(this.plan.aliases ?? []).flatMap(({ alias, from, to }) =>
        item(`Alias ${this.quote(alias)} moves from ${this.quote(from)} to ${this.quote(to)}`),
      ),
      ...this.plan.goldens.flatMap(({ golden, action }) => item(`${this.quote(golden)} ${words[action]}`)),
    ];
  }

  arriving(wanted: "created" | "adopted"): Line[] {
    const entries = this.plan.tenants.map(({ tenant, action, pools }) => {
      const own = pools.filter((pool) => pool.action === wanted);
      const names = own.map(({ pool }) => this.quote(pool));
      const parts = [
        action === wanted && "the tenant",
        names.length > 0 && `pool${names[1] ? "s" : ""} ${names.join(", ")}`,
      ].filter(Boolean);
      const lines = parts.length > 0 ? item(`${this.quote(tenant)}: ${parts.join(", and ")}`) : [];
      return { tenant, classes: own.every((pool) => pool.class) ? own.map((pool) => pool.class) : [], lines };
    });
    return this.byClass(entries);
  }

  private inPlaceOf({ tenant, settings, objects, pools }: TenantChange): Line[] {
    const all = [...objects, ...pools.flatMap((pool) => pool.objects)];
    // A tenant's label goes on each of its objects, and that many lines would bury the rest.
    const relabelled = all.filter(isRelabelled);
    const labels = [...new Set(relabelled.flatMap(({ fields }) => fields))].map(this.quote);
    const isJoined = relabelled.length > 1 && labels.length > 0;
    const listed = (own: readonly ObjectChange[]) =>
      own.filter((object) => !isJoined || !isRelabelled(object)).map(this.object);
    const ofPools = pools.flatMap(({ pool, settings: bounds, objects: own }) =>
      [...bounds.map(this.field), ...listed(own)].map((text) => `pool ${this.quote(pool)}: ${text}`),
    );
    const joined = isJoined ? [`${counted(relabelled.length, "object")} relabelled: ${some(labels, 5)}`] : [];
    const details = [...listed(objects), ...ofPools, ...joined];
    if (settings.length + details.length === 0) return [];
    const count = all.length;
    const said = [...settings.map(this.field), ...(this.brief && count > 0 ? [counted(count, "object")] : [])];
    return item([this.quote(tenant), said.join("; ")].filter(Boolean).join(": "), this.brief ? [] : details);
  }

  inPlace(): Line[] {
    return this.byClass(this.plan.tenants.map((tenant) => ({ ...tenant, lines: this.inPlaceOf(tenant) })));
  }

  others(): Line[] {
    return this.plan.objects.flatMap((object) => item(this.object(object)));
  }

  unknown(): Line[] {
    return (this.plan.compared?.unknown ?? []).flatMap(({ message, tenants }) =>
      item(tenants.length > 0 ? `${message} This bears on ${some(tenants.map(this.quote))}.` : message),
    );
  }
}

/** The gravest come first. A brief report gives a tenant about one line in each section. */
export function sections(
  plan: Plan,
  quote: Quote,
  { brief = false, briefImpact = brief }: { brief?: boolean; briefImpact?: boolean } = {},
): Section[] {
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
    Impact: impactLines(plan.impact, quote, briefImpact),
    Warnings: problemLines(plan.problems, "warning", quote),
    "Not known without state": report.unknown(),
  });
}
