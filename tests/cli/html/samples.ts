/** Made-up fleets of any size, in the form that `fleetStatus` returns. */
import { endDatesSchema, supportEnd } from "../../../components/model/platform/end-dates";
import { endDatesOf } from "../../../operations/end-dates/model";
import { answer, fine } from "../../../operations/impact/model";
import { totalsOf } from "../../../operations/plan/model";

export const sampleTime = Date.parse("2026-08-12T09:30:00Z");

const teams = ["shop", "ledger", "search", "media", "research", "billing", "support", "maps"];
const hoursAgo = (hours) => new Date(sampleTime - hours * 3_600_000).toISOString();

const troubles = {
  error: ["drain", "The drain of a worker is not finished.", "Loosen the PodDisruptionBudget, or set drainTimeout."],
  waiting: ["node", "A new VM runs, but has no Node yet.", "Read its console."],
  warning: ["hand-edit", "Its MachineDeployment was edited by hand.", "Run `pulumi up --refresh`."],
};

/** The first three are one in each ring: ok, broken and hibernated. */
function sampleTenant(i) {
  const team = teams[i % teams.length];
  const ring = i === 0 || i % 24 === 23 ? "canary" : i % 4 === 1 ? "early" : "general";
  const state = i % 97 === 1 ? "error" : i % 20 === 13 ? "waiting" : i % 29 === 18 ? "warning" : "ok";
  const hibernated = i % 12 === 2 && state === "ok" ? true : undefined;
  const version =
    ring === "canary" || (ring === "early" && i % 3 > 0) ? "v1.35.6" : i % 7 === 4 ? "v1.33.13" : "v1.34.9";
  const desired = hibernated ? 0 : 2 + (i % 4);
  const link = troubles[state]?.[0];
  const ready = ["error", "waiting"].includes(state) ? desired - 1 : desired;
  const pool = {
    ...{ name: "main", version, talosVersion: "v1.13.6", minReplicas: 2, maxReplicas: 6, state, link, hibernated },
    workers: { desired, current: desired, ready, upToDate: ready },
    rollout: ready < desired ? "rolling" : "complete",
  };
  const tenant = `tenant-${team}/${team}-${Math.floor(i / teams.length) + 1}`;
  return {
    tenant,
    owner: "fleet/production",
    version,
    wantedVersion: version,
    ring,
    state,
    link,
    hibernated,
    pools: [pool],
  };
}

export function sampleStatus(count) {
  const tenants = Array.from({ length: count }, (_, i) => sampleTenant(i));
  const problems = tenants.flatMap(({ tenant, state }) => {
    const [link, message, remedy] = troubles[state] ?? [];
    return link ? [{ tenant, pool: "main", severity: state, link, message, remedy }] : [];
  });
  const uses = tenants.map(({ tenant, version }) => ({
    ...{ kind: "kubernetes", name: version.slice(0, 5), tenant, warnDays: 90, remedy: "Raise the version." },
    ...supportEnd(endDatesSchema.parse({}), "kubernetes", version),
  }));
  const wave = (ring, from, state, started, soaking?, ended?) => {
    const members = tenants.filter((it) => it.ring === ring && it.version === "v1.35.6").slice(from, from + 6);
    const [startedAt, soakingSince, endedAt] = [started, soaking, ended].map((hours) => hours && hoursAgo(hours));
    const replaced = members.reduce((sum, { pools }) => sum + pools[0].workers.desired, 0);
    return {
      kind: "ring",
      ring,
      tenants: members.map((it) => it.tenant),
      replaced,
      state,
      startedAt,
      soakingSince,
      endedAt,
    };
  };
  return {
    tenants,
    problems,
    unchecked: [],
    endDates: endDatesOf(uses, "2026-08-12"),
    rings: ["canary", "early", "general"],
    waves: [
      wave("canary", 0, "done", 5, 4.4, 2.9),
      wave("early", 6, "done", 2.8, 1.9, 1.2),
      wave("early", 0, "rolling", 1.1),
    ].filter(({ tenants: members }) => members.length > 0),
  };
}

/** The same tenants, of which two in three get a new Talos. The ring `early` waits for the night. */
export function samplePlan(count) {
  const rings = ["canary", "early", "general"].map((name) => ({ name, soak: "30m" }));
  const maintenance = { timeZone: "Europe/Berlin", windows: [{ start: "22:00", end: "04:00" }], freezes: [] };
  const members = Array.from({ length: count }, (_, i) => {
    const { tenant, ring, version } = sampleTenant(i);
    return { tenant, ring, version, rings, paused: false, ...(ring === "early" && { maintenance }) };
  });
  const changing = members.filter((_, i) => i % 3 !== 2);
  const causes = [{ field: "talos.version", from: "v1.13.5", to: "v1.13.6" }];
  const vms = { count: 2, names: ["main-7xk2p", "main-m4qzd"] };
  const rolled = {
    pool: "main",
    action: "rolled",
    causes,
    settings: [],
    objects: [],
    vms,
    extra: { vms: 1 },
    unavailable: 0,
  };
  const tenants = changing.map(({ tenant }) => ({
    tenant,
    action: "changed",
    settings: [],
    pools: [rolled],
    secrets: [],
    objects: [],
  }));
  const blocked = answer(["PodDisruptionBudget shop/db allows no disruption."]);
  const impacts = changing.map(({ tenant, ring }, i) => ({
    ...{
      tenant,
      ring,
      disturbed: true,
      workers: { ready: 2, fewest: 2 },
      pools: [],
      apiServer: "unchanged",
      seconds: 1500,
    },
    ...{
      outage: fine,
      quota: fine,
      capacity: answer([], ["The free room on the hosts is unknown."]),
      budgets: i % 40 === 1 ? blocked : fine,
    },
    window: { state: "any" },
    notice: "We will replace the workers of your cluster, one at a time.",
    demand: { amounts: {}, pods: [], storage: {}, unknown: { quota: [], capacity: [] } },
  }));
  const changes = { tenants, goldens: [{ golden: "cozy-public/talos-v1.13.6", action: "created" }], objects: [] };
  const plan = {
    ...{ stack: "production", id: "5f1c0a", ...changes, totals: totalsOf(changes), steps: tenants.map(() => ({})) },
    problems: [{ severity: "warning", source: "doctor", subject: "StorageClass local", message: "It cannot clone." }],
    impact: { tenants: impacts, room: { quotas: {} } },
    endDates: sampleStatus(count).endDates.filter(({ due }) => due),
  };
  return { plan, members };
}
