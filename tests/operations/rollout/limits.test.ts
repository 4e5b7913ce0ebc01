import assert from "node:assert/strict";
import { requireWindow } from "../../../operations/change/window";
import { heldBack, outsideWindows } from "../../../operations/rollout/limits";
import { fleetOf, resolved } from "../../support/fleets";
import { fleetWith, hour, monday, nightly } from "./support/fleet";

describe("a plain up", () => {
  const rules = async (tenants, marked = [], back = []) => {
    const { plan, members } = await fleetWith(tenants).survey();
    const marks = new Map(marked.map((id) => [id, "halted"]));
    const reverted = new Map(back.map((id) => [id, { pools: ["md0"] }]));
    return heldBack(plan, members, { marks, reverted }).map(({ rule }) => rule);
  };

  it("may not roll a paused tenant", async () => {
    assert.deepEqual(await rules({ a: {}, b: { paused: true } }), ["paused"]);
    assert.deepEqual(await rules({ a: {}, b: { paused: true, unchanged: true } }, ["b"]), []);
  });

  it("may mend an unfinished wave, but not go beyond it", async () => {
    assert.deepEqual(await rules({ a: {}, b: { unchanged: true } }, ["a"]), []);
    assert.deepEqual(await rules({ a: { unchanged: true }, b: {} }, ["a"]), ["rollout"]);
  });

  it("may give a reverted pool other templates, but not the same again", async () => {
    assert.deepEqual(await rules({ a: {} }, ["a"], ["a"]), []);
    assert.deepEqual(await rules({ a: { cause: "live infrastructureRef" } }, ["a"], ["a"]), ["reverted"]);
  });

  it("may disturb two rings at once only where none are declared", async () => {
    const rings = [{ name: "x" }];
    assert.deepEqual(await rules({ a: { ring: "x" }, b: {} }), []);
    assert.deepEqual(await rules({ a: { ring: "x", rings }, b: { rings } }), ["rings"]);
    assert.deepEqual(await rules({ a: { ring: "x", rings }, b: { rings, vms: 0 } }), []);
  });

  it("may outside a window make only the changes that disturb nobody", async () => {
    const isRefused = async (tenant, time = monday) => {
      const { plan, members } = await fleetWith({ a: { maintenance: nightly("UTC"), ...tenant } }).survey();
      return outsideWindows(plan, members, time).length > 0;
    };
    const only = (kind, action, ...fields) => ({ vms: 0, objects: [{ kind, action, fields }] });
    const cases = [
      [{}, true],
      [{ vms: 0 }, false],
      [{ action: "created" }, false],
      [{ action: "deleted" }, false],
      [only("KamajiControlPlane", "changed", "spec.version"), true],
      [only("KamajiControlPlane", "changed", "metadata.labels.owner"), false],
      [only("HelmRelease", "changed", "spec.values.a"), true],
      [{ ...only("HelmRelease", "changed", "spec.suspend"), settings: [{ field: "hibernated", from: "true" }] }, false],
      [only("HelmRelease", "deleted"), true],
      [only("HelmRelease", "created"), false],
    ];
    for (const [tenant, refused] of cases) assert.equal(await isRefused(tenant), refused, JSON.stringify(tenant));
    assert.equal(await isRefused({}, monday + 15 * hour), false);
  });
});

describe("a command that disturbs one tenant", () => {
  it("is refused during a freeze, unless told to go ahead", () => {
    const freezes = [{ from: "2020-01-01", to: "2199-12-31", reason: "audit" }];
    const [{ tenant }] = resolved(fleetOf({ maintenance: { freezes } })).tenants;
    assert.throws(
      () => requireWindow(tenant, {}),
      /acme is outside .* 2200-01-01 00:00 UTC.*\(audit\).*--ignore-windows/,
    );
    requireWindow(tenant, { ignoreWindows: true });
  });
});
