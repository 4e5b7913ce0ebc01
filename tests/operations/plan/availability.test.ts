import assert from "node:assert/strict";
import { leastBytes, markdownReport } from "../../../cli/plan/markdown";
import { terminalReport } from "../../../cli/plan/terminal";
import { availabilityProblems } from "../../../operations/plan/availability";
import { withProblems } from "../../../operations/plan/limits";
import { poolsOf } from "../../../operations/plan/model";
import { loadOf } from "../../../operations/rollout/waves";
import { baseFleet, baseTenant, edited } from "./support/edits";
import { deploy, liveWith, planBetween, planOf, planOfEdit, stepsBetween, unreadable } from "./support/simulate";

const roll = { "pool.diskSize": "30Gi" };
const ofPool = (settings) => Object.fromEntries(Object.entries(settings).map(([key, value]) => [`pool.${key}`, value]));
const rolled = (replicas, settings = {}, edit = {}) =>
  planOfEdit({ ...roll, ...ofPool(edit) }, { given: ofPool({ minReplicas: 0, ...settings }), replicas });
const warns = (plan) => availabilityProblems(plan).length > 0;
const objectsOf = (values) => deploy(edited(baseFleet(), values)).objects;

describe("the warning that a roll may leave no ready worker", () => {
  for (const [replicas, settings, expected] of [
    [1, {}, true],
    [2, {}, false],
    [0, {}, false],
    [1, { maxUnavailable: 0 }, false],
    [3, { maxUnavailable: 3 }, true],
    [4, { maxUnavailable: 3 }, false],
    [7, { maxUnavailable: "100%" }, true],
    [1, { maxUnavailable: "99%" }, false],
    [1, { maxUnavailable: "99%", maxSurge: 0 }, true],
    [2, { maxUnavailable: "10%", maxSurge: 0 }, false],
    [1, { maxUnavailable: 0, maxSurge: "1%" }, false],
  ]) {
    it(`is ${expected ? "" : "not "}given for ${replicas} live with ${JSON.stringify(settings)}`, () =>
      assert.equal(warns(rolled(replicas, settings)), expected));
  }

  it("follows the limits and the bounds that the same edit sets", () => {
    assert.equal(warns(rolled(1, {}, { maxUnavailable: 0 })), false);
    assert.equal(warns(rolled(3, {}, { maxReplicas: 1 })), true);
    assert.equal(warns(rolled(1, {}, { minReplicas: 3 })), true);
    assert.equal(warns(rolled(1, {}, { maxReplicas: 0 })), false);
  });

  it("is not given where nothing rolls", () =>
    assert.equal(warns(planOfEdit({ "pool.maxUnavailable": "100%" }, { replicas: 1 })), false));

  it("takes the least size that the pool can have, where the cluster cannot be read", () => {
    const blind = (settings) =>
      planBetween(objectsOf(ofPool(settings)), objectsOf({ ...ofPool(settings), ...roll }), unreadable);
    assert.deepEqual(
      [{ minReplicas: 0 }, { minReplicas: 1 }, { minReplicas: 2 }, { minReplicas: 0, maxUnavailable: 0 }].map(
        (settings) => warns(blind(settings)),
      ),
      [true, true, false, false],
    );
  });

  it("reads the limits of v1beta2", () => {
    const newer = (maxUnavailable) =>
      planOfEdit(roll, {
        given: { "platform.clusterApiVersion": "v1beta2", "pool.maxUnavailable": maxUnavailable },
        replicas: 1,
      });
    assert.deepEqual([warns(newer(1)), warns(newer(0))], [true, false]);
  });

  it("is given when the MachineDeployment is replaced, whatever its limits", () => {
    const objects = objectsOf({ "pool.maxUnavailable": 0 });
    const steps = stepsBetween(objects, objects).map((step) =>
      step.type.endsWith(":MachineDeployment") ? { ...step, op: "replace" } : step,
    );
    assert.equal(warns(planOf(steps, liveWith(objects, 3))), true);
  });

  it("names the pool and the remedy in each format, and stays in a comment that is cut short", () => {
    const one = rolled(1);
    const plan = withProblems(one, availabilityProblems(one));
    assert.deepEqual(
      plan.problems.map(({ severity, rule, subject }) => [severity, rule, subject]),
      [["warning", "no-ready-worker", "tenant-acme/acme pool md0"]],
    );
    for (const report of [terminalReport(plan), markdownReport(plan)]) {
      assert.match(report, /pool md0: .*no ready worker.*maxUnavailable: 0/);
      assert.match(report, /1 VM replaced, perhaps with none ready meanwhile/);
    }
    const fleet = (diskSize) =>
      deploy(
        baseFleet(
          Array.from({ length: 40 }, (_, i) => ({ ...baseTenant(`t${i}`), nodeGroups: { md0: { diskSize } } })),
        ),
      );
    const [before, after] = ["20Gi", "30Gi"].map((size) => fleet(size).objects);
    const many = planBetween(before, after, liveWith(before, 1));
    assert.match(markdownReport(many, leastBytes), /40 pools may be left with no ready worker/);
  });
});

describe("maxUnavailable in a plan's figures", () => {
  const plans = () => [0, 1, 4, "50%"].map((maxUnavailable) => rolled(10, { maxSurge: 2, maxUnavailable }));

  it("adds to the VMs in flight", () =>
    assert.deepEqual(
      plans().map(({ tenants }) => loadOf(tenants[0]).inFlight),
      [2, 3, 6, 7],
    ));

  it("leaves the peak at the surge", () =>
    assert.deepEqual(
      plans().map((plan) => poolsOf(plan)[0].extra.vms),
      [2, 2, 2, 2],
    ));
});
