/** `plan --html`. */
import { nextWindow } from "../../components/model/maintenance/calendar";
import type { Maintenance } from "../../components/model/maintenance/resolve";
import { groupBy } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import type { TenantImpact, Verdict } from "../../operations/impact/model";
import { apiServerText, durationText, tenantWorkersText, windowText } from "../../operations/impact/words";
import type { PlanMember } from "../../operations/plan/roster";
import type { FleetPlan } from "../../operations/plan/merge";
import type { TenantChange } from "../../operations/plan/model";
import { disturbedBy } from "../../operations/rollout/disturbance";
import { plannedWaves } from "../../operations/rollout/schedule";
import type { Wave } from "../../operations/rollout/waves";
import { asked, has, questions, reasonsOf } from "../plan/impact";
import { stackLines } from "../plan/fleet-report";
import { sections } from "../plan/report";
import type { Line, Section } from "../plan/sections";
import { summary } from "../plan/summary";
import { endDateSection } from "./end-dates";
import { type Entry, type FleetView, matrix, type State, tenantList, tiles } from "./fleet";
import { badge, type Content, facts, html, list, section, type Tone } from "./markup";
import { pageText } from "./page";
import { type Span, timeline, waveTitle } from "./timeline";

const states = {
  deleted: { name: "deleted", tone: "bad" },
  atRisk: { name: "at risk", tone: "warn" },
  disturbed: { name: "disturbed", tone: "busy" },
  changed: { name: "changed", tone: "good" },
  unchanged: { name: "unchanged", tone: "idle" },
  unknown: { name: "not known", tone: "idle" },
} satisfies Record<string, State>;

const verdictTones: Record<Verdict, Tone> = { fine: "good", problem: "bad", unknown: "idle" };

function nested(lines: readonly Line[]): Content {
  const starts = lines.flatMap(({ depth }, i) => (depth <= lines[0]!.depth ? i : []));
  return list(starts.map((start, i) => [lines[start]!.text, nested(lines.slice(start + 1, starts[i + 1]))]));
}

const titled = (all: readonly Section[]) =>
  all.map(
    ({ title, lines }) =>
      html`<h3>${title}</h3>
        ${nested(lines)}`,
  );

/** The sections of the text report, for a part of the plan. */
function reportOf({ stack, totals }: FleetPlan, part: Partial<FleetPlan>): Section[] {
  return sections({ stack, totals, tenants: [], goldens: [], objects: [], problems: [], steps: [], ...part }, String);
}

const statement = (impact: TenantImpact): Content => [
  html`<h3>Impact</h3>`,
  facts({
    Workers: tenantWorkersText(impact),
    "Control plane": apiServerText(impact),
    When: windowText(impact.window),
    "How long": durationText(impact),
  }),
  html`<p class="counts">
    ${asked.map((question) => badge(verdictTones[impact[question].verdict], questions[question][impact[question].verdict]))}
  </p>`,
  list(reasonsOf(impact)),
  html`<h3>Notice for its customer</h3>
    <blockquote>${impact.notice}</blockquote>`,
];

function changeText({ action, pools }: TenantChange): string {
  if (action !== "changed") return action;
  const vms = pools.reduce((sum, pool) => sum + (pool.action === "rolled" ? (pool.vms?.count ?? 0) : 0), 0);
  const isCounted = pools.every((pool) => !pool.vms || pool.vms.names);
  if (vms > 0) return `${isCounted ? "" : "up to "}${counted(vms, "VM")} replaced`;
  if (pools.some((pool) => pool.action === "deleted")) return "a pool deleted";
  return pools.some(({ scale }) => scale) ? "scaled" : "no VM replaced";
}

/** One wave follows another. It is drawn from the time when the last of its tenants' windows has opened. */
function spansOf(
  waves: readonly Wave[],
  impacts: ReadonlyMap<string, TenantImpact>,
  calendarOf: (tenant: string) => Maintenance | undefined,
  now: number,
): Span[] {
  let free = now;
  return waves.map((wave, i) => {
    const start = Math.max(free, ...wave.tenants.map((tenant) => nextWindow(calendarOf(tenant), free).start));
    const lengths = wave.tenants.map((tenant) => impacts.get(tenant)?.seconds);
    const rolled = start + 1000 * Math.max(0, ...lengths.map((seconds) => seconds ?? 0));
    const waits = start > free;
    free = rolled + 1000 * wave.soak;
    const state: State = { name: waits ? "waits for its window" : "planned", tone: waits ? "idle" : "busy" };
    const notes = lengths.includes(undefined) ? ["It takes longer than shown, by a time that is not known."] : [];
    return { ...wave, title: waveTitle(wave, i), state, start, rolled, end: free, notes };
  });
}

export interface PlanContext {
  /** The fleet's tenants, the unchanged ones too. */
  readonly members: readonly PlanMember[];
  /** False if some stacks were left out, so that a tenant without a step may still change. */
  readonly isWhole: boolean;
  readonly now: number;
}

export function planPage(plan: FleetPlan, { members, isWhole, now }: PlanContext): string {
  const impacts = new Map(plan.impact?.tenants.map((impact) => [impact.tenant, impact]));
  const changes = new Map(plan.tenants.map((change) => [change.tenant, change]));
  const known = groupBy(members, ({ tenant }) => tenant);
  const disturbed = disturbedBy(plan);

  function stateOf({ tenant, action }: TenantChange): State {
    const impact = impacts.get(tenant);
    if (action === "deleted") return states.deleted;
    if (impact && has(impact, "problem")) return states.atRisk;
    return disturbed.has(tenant) ? states.disturbed : states.changed;
  }

  const entries = [...new Set([...changes.keys(), ...known.keys()])].map((tenant): Entry => {
    const [change, impact] = [changes.get(tenant), impacts.get(tenant)];
    const { ring, version, paused } = known.get(tenant)?.[0] ?? {};
    const common = { tenant, ring, version };
    if (!change) {
      const state = isWhole && plan.id ? states.unchanged : states.unknown;
      return { ...common, state, summary: "", details: html`<p>The plan has no step for it.</p>` };
    }
    const details = [
      paused && html`<p>It is paused, so no wave takes it.</p>`,
      titled(reportOf(plan, { tenants: [change] })),
      impact && statement(impact),
    ];
    return { ...common, state: stateOf(change), summary: changeText(change), details };
  });
  const view: FleetView = {
    entries,
    states: Object.values(states),
    rings: members[0]?.rings?.map(({ name }) => name),
    titles: { state: "Effect", summary: "Change" },
  };

  const { id, problems, goldens, objects, totals, endDates = [], certificatesUnread } = plan;
  const calendarOf = (tenant: string) => (disturbed.has(tenant) ? known.get(tenant)?.[0].maintenance : undefined);
  const spans = spansOf(plannedWaves(plan, members, now), impacts, calendarOf, now);
  const waves = timeline(spans);
  const estimate = html`<p class="quiet">
    ${counted(spans.length, "wave")}. The times are an estimate, if <code>rollout</code> began now.
  </p>`;
  const [findings, others] = [{ problems }, { goldens, objects }].map((part) => titled(reportOf(plan, part)));
  return pageText({
    title: `Plan for ${plan.stack}`,
    lead: [...summary(plan), ...stackLines(plan, String), ...(id ? [`Its ID is ${id}.`] : [])].join(" "),
    now,
    sections: [
      tiles(view, {
        [entries.length === 1 ? "tenant" : "tenants"]: entries.length,
        [totals.live ? "VMs replaced" : "VMs replaced at most"]: totals.replacedVms,
      }),
      section("findings", "Findings", Boolean(findings?.length) && findings),
      matrix(view),
      section("waves", "Waves", waves && [estimate, waves]),
      section("others", "Beside the tenants", Boolean(others?.length) && others),
      endDateSection(endDates, certificatesUnread),
      tenantList(view),
    ],
  });
}
