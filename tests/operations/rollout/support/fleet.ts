/** Stand-ins for the stacks and the cluster of a rollout, on a clock of their own. The record and the watch are real. */
import { totalsOf } from "../../../../operations/plan/model";
import { refusal } from "../../../../operations/plan/limits";
import { Journal } from "../../../../operations/rollout/journal";
import { rollOut, schedule } from "../../../../operations/rollout/run";
import { watchWave } from "../../../../operations/rollout/watch";

export const hour = 3_600_000;
export const monday = Date.parse("2027-01-04T12:00:00Z");
export const nightly = (timeZone) => ({ timeZone, windows: [{ start: "02:00", end: "04:00" }], freezes: [] });

export const catalog = (op, name) => ({
  op,
  urn: `urn:pulumi:s::p::talos-fleet:index:GoldenImageCatalog$k:DataVolumePatch::${name}`,
});

/** Each tenant's roll needs its `cores` of a quota that has `room` for so many. */
const impactOf = (ids, tenants, room) => ({
  tenants: ids.map((tenant) => ({
    ...{ tenant, disturbed: true },
    demand: {
      amounts: { "requests.cpu": tenants[tenant].cores },
      pods: [],
      storage: {},
      unknown: { quota: [], capacity: [] },
    },
  })),
  room: { quotas: { n: { value: [{ name: "q", hard: { "requests.cpu": room }, used: { "requests.cpu": 0 } }] } } },
});

/** A fleet in which each tenant has one pool to roll, of `vms` workers. It records what is done to it. */
export function fleetWith(tenants) {
  const members = Object.entries(tenants).map(([tenant, { ring, rings, labels, maintenance, paused = false }]) => ({
    ...{ tenant, ring, rings, labels, maintenance, paused },
  }));
  const pending = new Set(Object.keys(tenants).filter((id) => !tenants[id].unchanged));
  const changeOf = (tenant) => {
    const {
      vms = 2,
      surge = vms,
      action = "changed",
      cause = "version",
      objects = [],
      settings = [],
    } = tenants[tenant];
    const pool = { pool: "md0", action: "rolled", causes: [{ field: cause }], vms: { count: vms, names: [] } };
    const pools = tenants[tenant].pools ?? [{ ...pool, extra: { vms: surge }, settings: [], objects: [] }];
    return { tenant, action, pools, secrets: [], objects, settings };
  };
  const planOf = (ids) => {
    const changes = { tenants: ids.map(changeOf), goldens: [], objects: [] };
    const impact = around.room && impactOf(ids, tenants, around.room);
    return { id: "a".repeat(32), ...changes, totals: totalsOf(changes), problems: [], steps: around.steps, impact };
  };
  const now = () => around.time;
  const store = {
    read: async () => around.kept,
    write: async (kept) => void (around.kept = JSON.parse(JSON.stringify(kept))),
  };
  const around = {
    ...{
      tenants,
      members,
      pending,
      marks: new Map(),
      reverted: new Map(),
      log: [],
      urns: [],
      steps: [],
      sick: new Set(),
    },
    /** `times` has the hour at which each tenant was last applied. */
    ...{ time: monday, times: {}, now, kept: { waves: [] }, journal: new Journal(store, now), once: false },
    filesChanged: () => false,
    objections: async () => (around.filesChanged() ? refusal("files", "The files have changed.") : []),
    survey: async () => ({ plan: planOf([...pending].sort()), members }),
    async plan(selection) {
      const ids = [...pending].filter((id) => selection.tenants.includes(id));
      return { plan: planOf(ids), apply: async () => around.apply(ids, selection.urns) };
    },
    forwardImpact: async (pools) => around.room && impactOf([...pools.keys()], tenants, around.room),
    apply(ids, urns) {
      for (const id of ids) {
        pending.delete(id);
        around.times[id] = (around.time - monday) / hour;
      }
      around.log.push(`apply ${ids}`);
      around.urns.push(urns);
      return { succeeded: true, problems: [] };
    },
    leftovers: async () => ({
      marks: new Map(around.marks),
      reverted: new Map(around.reverted),
      waves: around.kept.waves,
    }),
    mark: async (ids, mark) => ids.forEach((id) => (mark ? around.marks.set(id, mark) : around.marks.delete(id))),
    watch({ tenants: ids, soak }, earlier) {
      around.log.push(`watch ${ids}`);
      const failure = (tenant) => ({ tenant, link: "machine", message: "The VM of m-1 has not started.", remedy: "" });
      const look = async () => ({
        broken: ids.filter((id) => around.sick.has(id)).map(failure),
        waiting: [],
        addons: [],
        workers: {},
      });
      const sleep = async (seconds) => void (around.time += seconds * 1000);
      const watcher = { look, now, sleep, say: around.say, save: (watching) => around.journal.save(watching) };
      return watchWave(watcher, { soak, patience: 1200, once: around.once }, earlier);
    },
    async revert(ids) {
      for (const id of ids) around.reverted.set(id, { pools: ["md0"], loads: { md0: { replaced: 2, inFlight: 2 } } });
      return ids.map((tenant) => ({ tenant, pools: ["md0"], kept: ["x"] }));
    },
    putForward: async (ids) => ids.forEach((id) => around.reverted.delete(id)),
    noteBefore: async () => undefined,
    announce: () => undefined,
    say: () => undefined,
  };
  return around;
}

export async function run(around, settings = {}) {
  around.once = settings.once;
  return rollOut(around, await schedule(around, { maxInFlight: 4, ...settings }));
}

/** One run each hour, beginning now. Returns the last. */
export async function runs(around, count, settings) {
  let result;
  for (let i = 0; i < count; i++, around.time += hour) result = await run(around, { ...settings, once: true });
  return result;
}

export const applied = ({ log }) => log.filter((line) => line.startsWith("apply")).map((line) => line.slice(6));
