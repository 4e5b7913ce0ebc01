import assert from "node:assert/strict";
import { strandedAddonProblems } from "../../../operations/plan/hibernation";
import { fleetOf, render } from "../../support/fleets";
import { liveWith, planOf, stepsBetween } from "./support/simulate";

describe("a plan that turns an addon off", () => {
  function warnings(before, after) {
    const old = render(fleetOf({ ...before, addons: { velero: { enabled: true } } }));
    const steps = stepsBetween(old, after ? render(fleetOf(after)) : []);
    return strandedAddonProblems(steps, planOf(steps, liveWith(old))).map(
      ({ subject, message }) => `${subject}: ${message}`,
    );
  }

  it("warns if the tenant is hibernated, or only wakes in the same run", () => {
    for (const hibernated of [true, false])
      assert.match(
        warnings({ hibernated: true }, { hibernated }).join(),
        /^tenant-acme\/acme: HelmRelease acme-velero is deleted while/,
      );
  });

  it("does not if the tenant is awake, or goes altogether", () => {
    assert.deepEqual([warnings({}, {}), warnings({ hibernated: true }, undefined)], [[], []]);
  });
});
