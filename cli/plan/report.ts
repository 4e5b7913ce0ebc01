/** What a plan says, for any medium. Text from files, state or the cluster passes through `quote` and nothing else. */
import { groupBy, some } from "../../operations/common/lists";
import { counted } from "../outcome";
import {
  type FieldChange,
  type ObjectChange,
  type Plan,
  type PoolChange,
  poolsOf,
  type TenantChange,
} from "../../operations/plan/model";
import { filled, item, type Line, problemLines, type Quote, type Section } from "./sections";
import { extraText } from "./summary";

const vmCount = ({ vms }: PoolChange) => `${vms?.names ? "" : "up to "}${counted(vms?.count ?? 0, "VM")}`;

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
