import assert from "node:assert/strict";
import fc from "fast-check";
import { rolloutText } from "../../../cli/rollout/text";
import { planned, rollOut, schedule } from "../../../operations/rollout/run";
import { plannedWaves } from "../../../operations/rollout/schedule";
import { applied, catalog, fleetWith, hour, monday, nightly, run, runs } from "./support/fleet";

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

  it("do not start if the update would also disturb a tenant outside the wave", async () => {
    const around = fleetWith({ a: {}, b: { paused: true } });
    const { plan } = around;
    around.plan = (selection) => plan({ ...selection, tenants: ["a", "b"] });
    const { outcome, problems } = await run(around);
    assert.deepEqual([outcome, applied(around), around.marks.size], ["halted", [], 0]);
    assert.match(problems[0].message, /would also disturb b\./);
  });

  it("take only the tenants that --selector picks, and still wait for another's unfinished wave", async () => {
    const sales = { labels: { owner: "sales" } };
    const around = fleetWith({
      a: sales,
      b: { ring: "canary" },
      c: { ...sales, ring: "early" },
      d: { unchanged: true },
    });
    around.marks.set("d", "started");
    const { skipped } = await run(around, { selector: "owner=sales" });
    assert.deepEqual([applied(around), skipped], [["c", "a"], [{ tenant: "b", reason: "not selected" }]]);
    assert.equal(around.log[0], "watch d");
    await assert.rejects(run(around, { selector: "owner=sails" }), /--selector: "owner=sails" picks no tenant/);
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
    assert.equal(planned(drawn, monday).waves.length, 1);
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
      around.watch = (wave, earlier) => (
        step(),
        wave.tenants.forEach((id) => unproven.delete(id)),
        watch(wave, earlier)
      );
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

describe("declared rings", () => {
  const rings = [{ name: "staff", soak: "1h", maxTenants: 1 }, { name: "canary" }, { name: "all", maxInFlight: 6 }];
  const fleet = () =>
    fleetWith(
      Object.fromEntries(
        Object.entries({ a: undefined, b: "all", c: "all", d: "all", e: "canary", f: "staff", g: "staff" }).map(
          ([id, ring]) => [id, { ring, rings, vms: 3 }],
        ),
      ),
    );
  const shape = ({ waves }) => waves.map(({ tenants, soak }) => `${tenants} ${soak}`);

  it("go in their order, each with its own soak and caps, unless an option gives one for all", async () => {
    assert.deepEqual(shape(await run(fleet(), { maxInFlight: undefined })), [
      "f 3600",
      "g 3600",
      "e 600",
      "b,c 600",
      "d 600",
      "a 600",
    ]);
    assert.deepEqual(shape(await run(fleet(), { maxInFlight: 9, maxTenants: 5, soak: 1 })), [
      "f,g 1",
      "e 1",
      "b,c,d 1",
      "a 1",
    ]);
    await assert.rejects(run(fleet(), { rings: ["all"] }), /--rings: platform.rings declares the order/);
  });

  it("cap a wave at ten tenants by default, though it replaces no VM", async () => {
    const around = fleetWith({ ...Array(25).fill({ vms: 0 }) });
    const { plan, members } = await around.survey();
    assert.deepEqual(
      plannedWaves(plan, members).map(({ tenants }) => tenants.length),
      [10, 10, 5],
    );
  });
});

describe("a wave that may not fit", () => {
  const fleet = (room) =>
    Object.assign(fleetWith({ "n/a": { cores: 2 }, "n/b": { cores: 4 }, "n/c": { cores: 2 } }), { room });

  it("takes no more tenants than the quota has room for", async () => {
    const around = fleet(6);
    await run(around, { maxInFlight: 20 });
    assert.deepEqual(applied(around), ["n/a,n/b", "n/c"]);
  });

  it("goes last in its ring even if the others' windows open later", async () => {
    const around = fleet(3);
    around.members[0].maintenance = nightly("UTC");
    assert.equal((await run(around, { once: true, soak: 0 })).waiting?.for, "window");
    const { problems } = await runs(around, 15, { soak: 0 });
    assert.deepEqual([applied(around), problems[0].rule], [["n/c", "n/a"], "fit"]);
  });

  it("is drawn again if the room has gone since the first plan, and does not start if its one tenant lacks it", async () => {
    const around = fleet(8);
    const drawn = await schedule(around, {});
    around.room = 3;
    const { outcome, problems } = await rollOut(around, drawn);
    assert.deepEqual([applied(around), outcome, around.marks.size], [["n/a", "n/c"], "halted", 0]);
    assert.match(problems[0].message, /does not fit.\nn\/b: .*requests.cpu/);
    around.room = 4;
    assert.equal((await run(around, { once: true, soak: 0 })).outcome, "complete");
  });

  it("counts the reverted pools that it puts forward, and leaves new goldens to a wave that has an update", async () => {
    const around = fleet(3);
    around.steps = [catalog("create", "new")];
    for (const id of ["n/a", "n/b"]) around.pending.delete(id);
    await around.revert(["n/a", "n/b"]);
    const { problems } = await run(around, { retry: true });
    assert.deepEqual([[...around.reverted.keys()], applied(around)], [["n/b"], []]);
    assert.match(problems[0].message, /does not fit.\nn\/b: .*requests.cpu/);
    around.room = 4;
    assert.equal((await run(around)).outcome, "complete");
    assert.deepEqual([around.reverted.size, around.urns], [0, [[around.steps[0].urn]]]);
  });
});

describe("maintenance windows in a rollout", () => {
  const fleet = () =>
    fleetWith({
      a: { ring: "canary", maintenance: nightly("Asia/Tokyo") },
      b: { ring: "canary" },
      c: { ring: "canary", maintenance: nightly("UTC"), vms: 0 },
      d: { maintenance: nightly("UTC") },
      e: {},
    });

  it("hold a tenant that is disturbed, and every later ring, until its window opens", async () => {
    const around = fleet();
    const result = await run(around, { soak: 0 });
    assert.deepEqual([applied(around), result.waiting.until], [["b,c"], "2027-01-04T17:00:00.000Z"]);
    assert.match(rolloutText(result), /window of a, which opens on Tue 2027-01-05 02:00 Asia\/Tokyo/);
    assert.deepEqual(
      result.waves.map(({ tenants, opens }) => [tenants.join(), opens?.slice(5, 13)]),
      [
        ["b,c", undefined],
        ["a", "01-04T17"],
        ["e", undefined],
        ["d", "01-05T02"],
      ],
    );
    await runs(around, 30, { soak: 0 });
    assert.deepEqual(around.times, { b: 0, c: 0, a: 5, e: 5, d: 14 });
  });

  it("start no wave whose window has closed during its preview", async () => {
    const around = fleetWith({ a: { maintenance: nightly("UTC") } });
    around.time = monday + 15 * hour;
    const { plan } = around;
    around.plan = (selection) => ((around.time += hour), plan(selection));
    assert.deepEqual([(await run(around)).outcome, around.log], ["waiting", []]);
  });

  it("hold nobody under --ignore-windows", async () =>
    assert.equal((await run(fleet(), { ignoreWindows: true })).outcome, "complete"));
});

describe("runs under --once", () => {
  const once = { once: true, soak: 7200 };
  const reverting = { ...once, onHalt: "revert" };

  it("keep the soak from one to the next, and a record of the waves", async () => {
    const around = three();
    assert.equal((await runs(around, 7, once)).outcome, "complete");
    assert.deepEqual(around.times, { c: 0, b: 2, a: 4 });
    assert.deepEqual(
      around.kept.waves.map(({ ring, state, startedAt, endedAt }) => [
        ring,
        state,
        Date.parse(endedAt) - Date.parse(startedAt),
      ]),
      ["canary", "early", undefined].map((ring) => [ring, "done", 2 * hour]),
    );
  });

  it("show the wave that an earlier one has started as it stands, before they look at it", async () => {
    const around = three();
    await run(around, once);
    const { waves } = planned(await schedule(around, once), around.now());
    assert.deepEqual(
      waves.map(({ state }) => state),
      ["soaking", "pending", "pending"],
    );
  });

  it("leave a roll alone that something else has started, unless they have a wave to start", async () => {
    const around = fleetWith({ a: { unchanged: true }, b: { unchanged: true } });
    around.marks.set("a", "rolling");
    assert.deepEqual([(await run(around, once)).outcome, around.log], ["complete", []]);
    around.pending.add("b");
    await run(around, once);
    assert.deepEqual(around.log, ["watch a"]);
  });

  /** The wave of a and b has halted at b, which is well again. c is in a later ring. */
  async function halted(settings) {
    const around = fleetWith({ a: { ring: "canary" }, b: { ring: "canary" }, c: {} });
    await run(around, settings);
    around.sick.add("b");
    assert.equal((await run(around, settings)).outcome, "halted");
    around.sick.clear();
    return around;
  }

  it("keep a halt although the wave recovers, until --retry", async () => {
    const around = await halted(once);
    const { outcome, problems } = await runs(around, 5, once);
    assert.deepEqual([outcome, applied(around)], ["halted", ["a,b"]]);
    assert.match(problems[0].message, /halted at b on 2027-01-04T12:00:00.000Z.*\nb: The VM of m-1/);
    await run(around, { ...once, retry: true });
    assert.equal((await runs(around, 6, once)).outcome, "complete");
  });

  it("keep a halt through a change that has nothing to do with it, and say what a fix changes", async () => {
    const around = await halted(once);
    const objects = [{ action: "created", kind: "HelmRelease", name: "b-velero", fields: [] }];
    Object.assign(around.tenants.b, { pools: [], objects });
    around.pending.add("b");
    const { outcome, problems } = await runs(around, 5, once);
    assert.deepEqual([outcome, applied(around)], ["halted", ["a,b"]]);
    assert.match(problems[0].message, /A fix changes one of these: control plane, pool md0\./);
    await run(around, { ...once, retry: true });
    assert.deepEqual(applied(around), ["a,b", "b"]);
  });

  it("soak the fix before they take anything else of the halted wave", async () => {
    const around = await halted(once);
    around.pending.add("b");
    await run(around, once);
    around.pending.add("a");
    await runs(around, 8, once);
    assert.deepEqual([applied(around), around.times], [["a,b", "b", "a", "c"], { b: 0, a: 2, c: 4 }]);
  });

  it("undo no revert, nor does a run at a terminal, for a change that leaves the pool's templates as they were", async () => {
    const around = await halted(reverting);
    assert.deepEqual([[...around.reverted.keys()], around.kept.waves[0].state], [["a", "b"], "reverted"]);
    around.pending.add("b");
    around.tenants.b.cause = "live infrastructureRef";
    for (const settings of [once, {}]) assert.equal((await run(around, settings)).outcome, "halted");
    assert.deepEqual([applied(around), around.reverted.size], [["a,b"], 2]);
  });

  it("put a reverted wave forward again, as a wave, after a fix, a pause of the tenant at fault or --retry", async () => {
    const ways = [
      [(around) => void around.pending.add("b"), []],
      [(around) => void (around.members[1].paused = true), ["b"]],
      [() => ({ retry: true }), []],
    ];
    for (const [act, stillBack] of ways) {
      const around = await halted(reverting);
      const { waves } = await run(around, { ...reverting, ...act(around) });
      assert.deepEqual(
        [waves[0].kind, waves[0].state, waves[0].inFlight],
        ["remedy", "soaking", 4 - 2 * stillBack.length],
      );
      assert.deepEqual([[...around.reverted.keys()], around.pending.has("c")], [stillBack, true]);
      assert.equal((await runs(around, 6, reverting)).outcome, "complete");
    }
  });

  it("remember a --retry that has to wait for a window", async () => {
    const around = await halted(reverting);
    for (const member of around.members) member.maintenance = nightly("UTC");
    assert.equal((await run(around, { ...once, retry: true })).waiting.for, "window");
    await runs(around, 15, once);
    assert.deepEqual([around.reverted.size, around.kept.waves.at(-1).kind], [0, "remedy"]);
  });

  it("do not take back a fix that up has applied since the revert", async () => {
    for (const pools of [["md0"], []]) {
      const around = await halted(once);
      let reverts = 0;
      around.revert = async (ids) => (reverts++, ids.map((tenant) => ({ tenant, pools, kept: [] })));
      // As after an `up` of the fix, the marks stay, and no pool is reverted or has a change pending.
      assert.deepEqual([(await runs(around, 3, reverting)).outcome, reverts], ["halted", 1]);
    }
  });

  it("do not take back a tenant that was paused after its halt, once other waves have followed", async () => {
    const around = await halted(once);
    around.members[1].paused = true;
    assert.equal((await runs(around, 8, reverting)).outcome, "complete");
    around.members[1].paused = false;
    assert.deepEqual([(await run(around, reverting)).outcome, around.reverted.size], ["halted", 0]);
  });

  it("take back a halt that stands, if the run that found it did not", async () => {
    const around = await halted(once);
    assert.match(
      rolloutText(await run(around, reverting)),
      /b is back on its earlier templates: md0\n {2}Not taken back: x/,
    );
  });
});
