/** `status --html`. */
import type { WaveRecord } from "../../components/model/rollout/record";
import { groupBy } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import type { StatusFinding } from "../../operations/status/diagnosis";
import type { Health, TenantStatus } from "../../operations/status/report";
import type { FleetStatus } from "../../operations/status/status";
import { alikeProblems, rolloutText, stateText } from "../status/text";
import { endDatesByTenant, endDateSection } from "./end-dates";
import { type Entry, type FleetView, matrix, type State, tenantLinks, tenantList, tiles } from "./fleet";
import { badge, type Content, facts, html, list, section, table, type Tone } from "./markup";
import { pageText } from "./page";
import { type Span, timeline, waveTitle } from "./timeline";

const states = {
  error: { name: "error", tone: "bad" },
  warning: { name: "warning", tone: "warn" },
  waiting: { name: "waiting", tone: "busy" },
  ok: { name: "ok", tone: "good" },
  hibernated: { name: "hibernated", tone: "idle" },
} satisfies Record<string, State>;

const stateOf = ({ state, hibernated }: Health & { hibernated?: true }) =>
  states[hibernated && state === "ok" ? "hibernated" : state];

const waveTones: Record<WaveRecord["state"], Tone> = {
  rolling: "busy",
  soaking: "busy",
  done: "good",
  halted: "bad",
  reverted: "warn",
};

const workers = (tenants: readonly TenantStatus[], key: "ready" | "desired") =>
  tenants.flatMap(({ pools }) => pools).reduce((sum, pool) => sum + pool.workers[key], 0);

const problem = ({ severity, link, message, remedy }: StatusFinding, place: Content) =>
  html`${badge(states[severity].tone, `${severity}: ${link}`)} ${place}
    <p>${message}</p>
    <p class="quiet">${remedy}</p>`;

function entryOf(tenant: TenantStatus, problems: readonly StatusFinding[], endDates: Content): Entry {
  const { version, wantedVersion, owner, paused } = tenant;
  const pools = tenant.pools.map((pool) => [
    pool.name,
    pool.version,
    pool.talosVersion,
    `${pool.workers.ready} of ${pool.workers.desired}`,
    `${pool.minReplicas ?? "?"} to ${pool.maxReplicas ?? "?"}`,
    rolloutText(pool),
    badge(stateOf(pool).tone, stateText(pool)),
  ]);
  return {
    ...tenant,
    version: version ?? wantedVersion,
    state: stateOf(tenant),
    summary: `${workers([tenant], "ready")} of ${workers([tenant], "desired")} ready`,
    details: [
      facts({ Stack: owner, "Going to": version !== wantedVersion && wantedVersion, Rollouts: paused && "paused" }),
      list(problems.map((found) => problem(found, found.pool && `of pool ${found.pool}`))),
      table("Pools", ["Pool", "Kubernetes", "Talos", "Ready", "Bounds", "Rollout", "State"], pools),
      endDates,
    ],
  };
}

/** The record goes back for months, which would leave no room on the axis for the rollout at hand. */
const mostWaves = 50;

function spanOf(wave: WaveRecord, index: number, now: number): Span {
  const end = wave.endedAt ? Date.parse(wave.endedAt) : now;
  return {
    ...wave,
    title: waveTitle(wave, index),
    state: { name: wave.state, tone: waveTones[wave.state] },
    start: Date.parse(wave.startedAt),
    rolled: wave.soakingSince ? Date.parse(wave.soakingSince) : end,
    end,
    notes: wave.problems,
  };
}

/** The rest are in the tenants' details. */
const mostProblems = 10;

function problemSection({ problems, unchecked }: FleetStatus): Content {
  const groups = alikeProblems(problems);
  // A golden's own problem is in no tenant's details.
  const shown = groups.filter((group, i) => i < mostProblems || group.some(({ tenant }) => !tenant));
  const items = [
    ...shown.map((group) => problem(group[0], tenantLinks([...new Set(group.flatMap(({ tenant }) => tenant ?? []))]))),
    ...(shown.length < groups.length ? [`${groups.length - shown.length} more are in the tenants' details.`] : []),
    ...unchecked.map(({ what, reason }) => html`${badge("idle", "unchecked")} ${what}: ${reason}`),
  ];
  return section("problems", "Problems", list(items));
}

/** @param source The stack or the context that it is of. */
export function statusPage(status: FleetStatus, source: string | undefined, now: number): string {
  const { tenants, endDates, rings, waves = [], wavesUnread } = status;
  const problems = groupBy(status.problems, ({ tenant }) => tenant);
  const endsOf = endDatesByTenant(endDates);
  const view: FleetView = {
    entries: tenants.map((it) => entryOf(it, problems.get(it.tenant) ?? [], endsOf(it.tenant))),
    states: Object.values(states),
    rings,
    titles: { state: "Health", summary: "Workers" },
  };
  const well = tenants.filter(({ state }) => state === "ok").length;
  const noWaves = wavesUnread ? `They are not known. ${wavesUnread}` : "No rollout is on record.";
  return pageText({
    title: source ? `Status of ${source}` : "Status",
    lead: `${well} of ${counted(tenants.length, "tenant")} ok or hibernated${status.unchecked.length > 0 ? ", as far as could be checked" : ""}.`,
    now,
    sections: [
      tiles(view, {
        [tenants.length === 1 ? "tenant" : "tenants"]: tenants.length,
        "workers ready": `${workers(tenants, "ready")}/${workers(tenants, "desired")}`,
      }),
      matrix(view),
      section(
        "waves",
        "Waves",
        timeline(waves.map((wave, i) => spanOf(wave, i, now)).slice(-mostWaves)) || html`<p>${noWaves}</p>`,
      ),
      problemSection(status),
      endDateSection(endDates),
      tenantList(view),
    ],
  });
}
