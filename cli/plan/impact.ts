/** The impact statement as lines of a report. Text from files or clusters passes through `quote` and nothing else. */
import { refOf } from "../../components/base/kubernetes/names";
import { groupBy, some } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import type { Impact, TenantImpact, Verdict } from "../../operations/impact/model";
import { apiServerText, durationText, tenantWorkersText, windowText, workersText } from "../../operations/impact/words";
import { item, type Line, type Quote } from "./sections";

/** Each question, with its words for each verdict. */
export const questions = {
  outage: { fine: "no outage", problem: "OUTAGE", unknown: "outage unknown" },
  quota: { fine: "fits the quota", problem: "OVER QUOTA", unknown: "quota unknown" },
  capacity: { fine: "fits the hosts", problem: "NO ROOM ON THE HOSTS", unknown: "hosts unknown" },
  budgets: { fine: "no drain blocked", problem: "DRAIN BLOCKED", unknown: "budgets unknown" },
} satisfies Partial<Record<keyof TenantImpact, Record<Verdict, string>>>;

export const asked = Object.keys(questions) as (keyof typeof questions)[];

export const has = (tenant: TenantImpact, wanted: Verdict) =>
  asked.some((question) => tenant[question].verdict === wanted);

const verdictsText = (tenant: TenantImpact) =>
  asked.map((question) => questions[question][tenant[question].verdict]).join(", ");

const effectText = (tenant: TenantImpact) => `${tenantWorkersText(tenant)}, ${apiServerText(tenant)}`;

function timingText(tenant: TenantImpact, quote: Quote): string {
  const { ring, paused, window } = tenant;
  const when = window.timeZone ? quote(windowText(window)) : windowText(window);
  return [ring ? `ring ${quote(ring)}` : "no ring", ...(paused ? ["paused"] : []), when, durationText(tenant)].join(
    ", ",
  );
}

export const reasonsOf = (tenant: TenantImpact) => [...new Set(asked.flatMap((question) => tenant[question].reasons))];

function inFull(tenant: TenantImpact, quote: Quote): Line[] {
  const pools = tenant.pools.filter(({ drained }) => drained);
  return item(`${quote(tenant.tenant)}: ${effectText(tenant)}; ${verdictsText(tenant)}`, [
    `When: ${timingText(tenant, quote)}`,
    ...pools.map(
      (pool) => `Pool ${quote(pool.pool)}: ${counted(pool.drained!, "worker")} drained, ${workersText(pool)}`,
    ),
    ...reasonsOf(tenant).map(quote),
    `Notice: ${quote(tenant.notice)}`,
  ]);
}

const unnamedNotice = ({ tenant, notice }: TenantImpact) =>
  notice.replace(`cluster ${refOf(tenant).name}`, "cluster NAME");

/** Tenants of which the same is true share a line, and unless it is brief, a notice. */
function together(tenants: readonly TenantImpact[], quote: Quote, brief: boolean): Line[] {
  const line = (tenant: TenantImpact) => `${effectText(tenant)}; ${verdictsText(tenant)}; ${timingText(tenant, quote)}`;
  const groups = groupBy(tenants, (tenant) => line(tenant) + (brief ? "" : unnamedNotice(tenant)));
  return [...groups.values()].flatMap((group) => {
    const [first, second] = group;
    const names = group.map(({ tenant }) => quote(tenant));
    const reasons = group.flatMap((tenant) => (!brief || has(tenant, "problem") ? reasonsOf(tenant) : []));
    return item(`${some(names, 20)}: ${line(first)}`, [
      ...[...new Set(reasons)].slice(0, 3).map(quote),
      ...(brief ? [] : [`Notice: ${quote(second ? unnamedNotice(first) : first.notice)}`]),
    ]);
  });
}

/** Those with a problem come first. A brief statement has no notices, and few reasons. */
export function impactLines(impact: Impact | undefined, quote: Quote, brief: boolean): Line[] {
  const rank = (tenant: TenantImpact) => (has(tenant, "problem") ? 0 : tenant.disturbed ? 1 : 2);
  const tenants = impact?.tenants.toSorted((a, b) => rank(a) - rank(b)) ?? [];
  if (brief) return together(tenants, quote, true);
  const quiet = tenants.filter((tenant) => rank(tenant) === 2);
  return [
    ...tenants.filter((tenant) => rank(tenant) < 2).flatMap((tenant) => inFull(tenant, quote)),
    ...together(quiet, quote, false),
  ];
}

/** For the summary, so it holds no text of users. Empty if nobody notices and nothing is wrong. */
export function impactSummary(impact: Impact | undefined): string[] {
  const count = (wanted: (tenant: TenantImpact) => boolean) => impact?.tenants.filter(wanted).length ?? 0;
  const problems = {
    outage: "with an outage",
    quota: "over quota",
    capacity: "without room on the hosts",
    budgets: "with a blocked drain",
  };
  const parts = asked.flatMap((question) => {
    const found = count((tenant) => tenant[question].verdict === "problem");
    return found > 0 ? [`${found} ${problems[question]}`] : [];
  });
  const [disturbed, unknown] = [count((tenant) => tenant.disturbed), count((tenant) => has(tenant, "unknown"))];
  if (disturbed + parts.length === 0) return [];
  const all = [
    `${counted(disturbed, "tenant")} disturbed`,
    ...parts,
    ...(unknown > 0 ? [`${unknown} with unknowns`] : []),
  ];
  return [`Impact: ${all.join("; ")}.`];
}
