import assert from "node:assert/strict";
import fc from "fast-check";
import { heldBack } from "../../../cli/rollout/gates";
import { planned, rollOut, schedule } from "../../../cli/rollout/run";
import { rolloutText } from "../../../cli/rollout/text";
import { totalsOf } from "../../../operations/plan/model";

const failure = { severity: "error", source: "cluster", message: "The VM of m-1 has not started." };
const catalog = (op, name) => ({
  op,
  urn: `urn:pulumi:s::p::talos-fleet:index:GoldenImageCatalog$k:DataVolumePatch::${name}`,
});

/** A fleet in which each tenant has one pool to roll, of `vms` workers. It records what is done to it. */
function fleetWith(tenants) {
  const members = Object.entries(tenants).map(([tenant, { ring, paused = false }]) => ({ tenant, ring, paused }));
  const pending = new Set(Object.keys(tenants).filter((id) => !tenants[id].unchanged));
  const changeOf = (tenant) => {
    const { vms = 2, surge = vms, action = "changed" } = tenants[tenant];
    const pool = { pool: "md0", action: "rolled", vms: { count: vms, names: [] }, extra: { vms: surge } };
    return { tenant, action, pools: [pool], secrets: [] };
  };
  const around = {
    ...{ members, pending, marks: new Map(), log: [], urns: [], steps: [], sick: new Set() },
    filesChanged: () => false,
    async plan(selection?) {
      const ids = [...pending].filter((id) => !selection || selection.tenants.includes(id));
      const changes = { tenants: ids.map(changeOf), goldens: [], objects: [] };
      const plan = { id: "a".repeat(32), ...changes, totals: totalsOf(changes), problems: [], steps: around.steps };
      return { plan, apply: async () => around.apply(ids, selection.urns) };
    },
    apply(ids, urns) {
      for (const id of ids) pending.delete(id);
      around.log.push(`apply ${ids}`);
      around.urns.push(urns);
      return { succeeded: true, problems: [] };
    },
    unfinished: async () => new Map(around.marks),
    mark: async (ids, mark) => ids.forEach((id) => (mark ? around.marks.set(id, mark) : around.marks.delete(id))),
    async watch(ids) {
      around.log.push(`watch ${ids}`);
      return ids.some((id) => around.sick.has(id)) ? [failure] : [];
    },
    announce: () => undefined,
  };
  return around;
}

const run = async (around, settings = {}) => rollOut(around, await schedule(around, { maxInFlight: 4, ...settings }));
const applied = ({ log }) => log.filter((line) => line.startsWith("apply")).map((line) => line.slice(6));
const three = () => fleetWith({ a: {}, b: { ring: "early" }, c: { ring: "canary" } });

describe("the waves of a rollout", () => {
  it("go canary first, then ring by ring under the cap, each watched before the next", async () => {
    const ring = { ring: "ring-2" };
    const around = fleetWith({ a: {}, b: { ring: "ring-10" }, c: ring, d: ring, e: ring, f: { ring: "canary" } });
    assert.equal((await run(around)).outcome, "complete");
    assert.deepEqual(
      around.log,
      ["f", "c,d", "e", "b", "a"].flatMap((ids) => [`apply ${ids}`, `watch ${ids}`]),
    );
    assert.equal(around.marks.size, 0);
  });

  it("follow --rings, stop after --through, and refuse a ring that no tenant names", async () => {
    const around = fleetWith({ a: { ring: "alpha" }, b: { ring: "beta" }, c: { ring: "canary" } });
    const { skipped } = await run(around, { rings: ["beta"], through: "beta" });
    assert.deepEqual([applied(around), skipped], [["c", "b"], [{ tenant: "a", reason: "later ring" }]]);
    await assert.rejects(run(around, { through: "canery" }), /--through: .*"canery". The nearest is canary/);
    await assert.rejects(run(around, { rings: ["bet"] }), /--rings: .*The nearest is beta/);
  });

  it("skip a paused tenant even if it halted a wave, and delete no tenant", async () => {
    const around = fleetWith({ a: {}, b: { paused: true }, c: { action: "deleted" } });
    around.marks.set("b", "halted");
    const result = await run(around);
    assert.deepEqual(around.log, ["apply a", "watch a"]);
    assert.match(rolloutText(result), /Paused, and so skipped: b\nTo be deleted by `up`, and so skipped: c/);
  });

  it("are refused if one tenant is above the cap, until its surge is lower", async () => {
    const large = fleetWith({ a: { ring: "canary" }, b: { vms: 30 } });
    const { outcome, plan } = await run(large);
    assert.deepEqual([outcome, large.log], ["refused", []]);
    assert.match(plan.problems[0].message, /b alone puts 30 VMs in flight, and the cap is 4/);
    const [{ replaced, inFlight }] = (await run(fleetWith({ b: { vms: 30, surge: 3 } }))).waves;
    assert.deepEqual([replaced, inFlight], [30, 4]);
  });

  it("are drawn again when the autoscaler has grown a pool", async () => {
    const tenants = { a: {}, b: {} };
    const around = fleetWith(tenants);
    const drawn = await schedule(around, { maxInFlight: 4 });
    assert.equal(planned(drawn).waves.length, 1);
    tenants.b.vms = 3;
    await rollOut(around, drawn);
    assert.deepEqual(applied(around), ["a", "b"]);
  });

  it("bring new goldens with the first, and drop none", async () => {
    const around = three();
    around.steps = [catalog("create", "new"), catalog("delete", "old"), { op: "update", urn: "other" }];
    await run(around);
    assert.deepEqual(around.urns, [[around.steps[0].urn], [], []]);
  });

  it("come with a warning if the canary boots no worker", async () => {
    const rules = async (vms) =>
      (await run(fleetWith({ a: {}, c: { ring: "canary", vms } }))).plan.problems.map(({ rule }) => rule);
    assert.deepEqual([await rules(0), await rules(1)], [["canary"], []]);
  });

  it("do not start for another plan than the approved one", async () => {
    const around = three();
    assert.equal((await run(around, { approval: { id: "b".repeat(32) } })).outcome, "refused");
    assert.deepEqual(around.log, []);
  });
});

describe("a rollout that stops", () => {
  it("halts at an unhealthy wave, and again on each run until that wave is well", async () => {
    const around = three();
    around.sick.add("b");
    const result = await run(around);
    assert.deepEqual(
      result.waves.map(({ state }) => state),
      ["done", "halted", "pending"],
    );
    assert.match(rolloutText(result), /m-1 has not started[^]*halted at wave 2/);
    assert.equal((await run(around)).outcome, "halted");
    assert.deepEqual(applied(around), ["c", "b"]);
    around.sick.clear();
    assert.equal((await run(around)).outcome, "complete");
    assert.deepEqual(around.log.slice(-3), ["watch b", "apply a", "watch a"]);
  });

  it("gives the next change to a halted wave first, but not to one that was only interrupted", async () => {
    for (const [mark, order] of [
      ["halted", ["b", "c", "a"]],
      ["started", ["c", "b", "a"]],
    ]) {
      const around = three();
      around.marks.set("b", mark);
      await run(around);
      assert.deepEqual(applied(around), order);
    }
  });

  it("halts on an update that fails, and on files that change under it", async () => {
    const failing = Object.assign(three(), { apply: () => ({ succeeded: false, problems: [] }) });
    assert.deepEqual([(await run(failing)).outcome, [...failing.marks]], ["halted", [["c", "halted"]]]);
    const edited = three();
    edited.filesChanged = () => edited.log.length > 0;
    assert.match((await run(edited)).problems[0].message, /files have changed/);
    assert.deepEqual(applied(edited), ["c"]);
  });

  it("keeps the order and the cap wherever it is killed, and watches each tenant after its update", async () => {
    const tenant = fc.record({
      ring: fc.constantFrom("canary", "early", undefined),
      vms: fc.nat(4),
      paused: fc.boolean(),
    });
    const rank = ({ ring }) => ["canary", "early", undefined].indexOf(ring);
    const property = fc.asyncProperty(fc.array(tenant, { maxLength: 8 }), fc.array(fc.nat(12)), async (list, kills) => {
      const around = fleetWith({ ...list });
      const unproven = new Set();
      const { apply, watch, mark } = around;
      let left;
      const killed = new Error("killed");
      const step = () => {
        if (left-- === 0) throw killed;
      };
      around.mark = (...args) => (step(), mark(...args));
      around.watch = (ids) => (step(), ids.forEach((id) => unproven.delete(id)), watch(ids));
      around.apply = (ids, urns) => {
        step();
        assert.equal(unproven.size, 0);
        assert.ok(ids.reduce((sum, id) => sum + list[id].vms, 0) <= 4);
        assert.ok([...around.pending].every((id) => list[id].paused || rank(list[id]) >= rank(list[ids[0]])));
        for (const id of ids) unproven.add(id);
        return apply(ids, urns);
      };
      for (left of [...kills, Infinity]) await run(around).catch((error) => assert.equal(error, killed));
      assert.deepEqual(
        [...around.pending],
        Object.keys(list).filter((id) => list[id].paused),
      );
      assert.deepEqual([unproven.size, around.marks.size], [0, 0]);
    });
    await fc.assert(property, { seed: 8 });
  });
});

describe("a plain up", () => {
  const rules = async (tenants, marked = []) => {
    const around = fleetWith(tenants);
    const marks = new Map(marked.map((id) => [id, "halted"]));
    return heldBack((await around.plan()).plan, around.members, marks).map(({ rule }) => rule);
  };

  it("may not roll a paused tenant", async () => {
    assert.deepEqual(await rules({ a: {}, b: { paused: true } }), ["paused"]);
    assert.deepEqual(await rules({ a: {}, b: { paused: true, unchanged: true } }, ["b"]), []);
  });

  it("may mend an unfinished wave, but not go beyond it", async () => {
    assert.deepEqual(await rules({ a: {}, b: { unchanged: true } }, ["a"]), []);
    assert.deepEqual(await rules({ a: { unchanged: true }, b: {} }, ["a"]), ["rollout"]);
  });
});
