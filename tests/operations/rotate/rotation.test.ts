import assert from "node:assert/strict";
import { effectsOf } from "../../../operations/rotate/effects";
import { introduction, needsWindow, nextRotation, parseRotation } from "../../../operations/rotate/rotation";
import { fleetOf, resolved } from "../../support/fleets";

const orderly = { token: "bootstrap-token", revokeNow: false };
const leak = { token: "bootstrap-token", revokeNow: true };
const at = (current, oldest = current) => ({
  bootstrapGeneration: current,
  oldestValidBootstrapGeneration: oldest,
  talosGeneration: 5,
});

describe("nextRotation", () => {
  const cases = {
    "starts the next generation": [orderly, at(2), undefined, 3, false],
    "goes on after a kill before the edit": [orderly, at(2), { ...orderly, generation: 3 }, 3, true],
    "goes on after a kill during the roll": [orderly, at(3, 2), { ...orderly, generation: 3 }, 3, true],
    "goes on after a kill during the revocation": [orderly, at(3), { ...orderly, generation: 3 }, 3, true],
    "finishes a first phase that was made by hand": [orderly, at(3, 2), undefined, 3, true],
    "ignores a mark that the fleet has passed": [orderly, at(4), { ...orderly, generation: 3 }, 5, false],
    "distrusts the half-introduced token too after a leak": [leak, at(3, 2), { ...orderly, generation: 3 }, 4, false],
    "goes on with an immediate revocation": [leak, at(3), { ...leak, generation: 3 }, 3, true],
    "counts Talos tokens by themselves": [{ token: "talos-token", revokeNow: false }, at(3, 2), undefined, 6, false],
  };
  for (const [title, [wanted, tokens, mark, generation, resumed]] of Object.entries(cases)) {
    it(title, () =>
      assert.deepEqual(nextRotation(wanted, tokens, mark), { rotation: { ...wanted, generation }, resumed }),
    );
  }

  it("revokes in the first edit only for a leak", () => {
    assert.deepEqual(introduction({ ...orderly, generation: 2 }), { bootstrapGeneration: 2 });
    assert.deepEqual(introduction({ ...leak, generation: 2 }), {
      bootstrapGeneration: 2,
      oldestValidBootstrapGeneration: 2,
    });
  });

  it("takes a damaged mark for none", () => {
    for (const text of [undefined, "{", '{"generation":"2"}']) assert.equal(parseRotation(text), undefined);
  });
});

describe("needsWindow", () => {
  it("holds until the new token is in state, and never for a leak", () => {
    const stashes = new Map([["a/b/bootstrap-token-2", {}]]);
    const needs = (wanted, generation) => needsWindow({ ...wanted, generation }, "a/b", stashes);
    assert.deepEqual([needs(orderly, 3), needs(orderly, 2), needs(leak, 3)], [true, false, false]);
  });
});

describe("effectsOf", () => {
  it("warns that a pause does not hold it back", () => {
    const [{ tenant }] = resolved(fleetOf({ paused: true })).tenants;
    const { warnings } = effectsOf(tenant, { rotation: { ...orderly, generation: 2 }, resumed: false }, [], []);
    assert.match(warnings.join(), /is paused/);
  });

  it("warns of workers that the fleet cannot move to the new token", () => {
    const [{ tenant }] = resolved(fleetOf()).tenants;
    const running = ["acme-md0", "acme-other"].map((name) => ({ deployment: { metadata: { name } }, machines: [] }));
    const report = effectsOf(tenant, { rotation: { ...leak, generation: 2 }, resumed: false }, running, []);
    assert.deepEqual(report.rolls, [{ pool: "md0", workers: [] }]);
    assert.match(report.warnings[0], /acme-other is not in this fleet.*cannot join/);
  });
});
