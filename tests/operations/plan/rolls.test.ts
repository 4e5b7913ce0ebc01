import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { poolsOf } from "../../../operations/plan/model";
import { unknown } from "../../../operations/pulumi/events";
import { baseFleet, baseTenant, edited } from "./support/edits";
import { anyEdit } from "./support/random-edits";
import { deploy, planBetween } from "./support/simulate";

const nodeGroups = () => ({ md0: { minReplicas: 1 }, md1: {} });
const fleet = baseFleet(["acme", "globex"].map((name) => ({ ...baseTenant(name), nodeGroups: nodeGroups() })));

/** By pool, what Cluster API compares with a MachineSet. It is written apart from the plan's own reading. */
function rolloutFields(objects) {
  const deployments = objects.filter(({ kind }) => kind === "MachineDeployment");
  return new Map(
    deployments.map(({ metadata, spec }) => {
      const { version, failureDomain, bootstrap, infrastructureRef } = spec.template.spec;
      const references = [bootstrap.configRef, infrastructureRef].map(({ kind, name }) => [kind, name]);
      return [`${metadata.namespace}/${metadata.name}`, { version, failureDomain, references }];
    }),
  );
}

describe("a plan of random edits", () => {
  it("names a pool as rolled exactly when its MachineDeployment's rollout fields change", function () {
    this.timeout(300_000);
    const place = fc.record({ tenant: fc.nat(1), pool: fc.constantFrom("md0", "md1") });
    const applicable = ({ effect }) => !["Refused", "**New tenant**"].includes(effect);
    const edits = fc.array(fc.tuple(anyEdit(applicable), place), { minLength: 1, maxLength: 4 });
    const seen = { rolled: 0, changedInPlace: 0 };

    const property = fc.property(edits, (chosen) => {
      const apply = (start, valuesOf) => chosen.reduce((data, [edit, at]) => edited(data, valuesOf(edit), at), start);
      const first = apply(fleet, ({ given }) => given);
      const next = apply(first, ({ since, along, key, value }) => ({ ...since, ...along, [key]: value }));
      const before = deploy(first);
      const after = deploy(next, before);
      fc.pre(!before.errors && !after.errors);

      const [old, now] = [before, after].map(({ objects }) => rolloutFields(objects));
      const expected = [...now.keys()].filter((id) => !isDeepStrictEqual(old.get(id), now.get(id)));
      const plan = planBetween(before.objects, after.objects);
      const rolled = poolsOf(plan).filter(({ action }) => action === "rolled");
      assert.deepEqual(
        rolled.map(({ tenant, pool }) => `${tenant}-${pool}`),
        expected.sort(),
      );
      for (const { causes } of rolled) assert.ok(causes.length > 0 && causes.every(({ from, to }) => from !== to));
      seen.rolled += rolled.length;
      seen.changedInPlace += plan.totals.pools.changed;
    });
    fc.assert(property, { seed: 20260104, numRuns: 100 });
    assert.ok(seen.rolled > 50 && seen.changedInPlace > 10, JSON.stringify(seen));
  });
});

describe("a pool whose bounds the preview does not know", () => {
  it("is shown as such, is scaled to no number, and counts with the widest limits", () => {
    const before = deploy(baseFleet());
    const edit = edited(baseFleet(), { "pool.maxReplicas": 4321, "pool.diskSize": "30Gi" });
    // Both the bound and the surge, which follows it.
    const after = JSON.parse(JSON.stringify(deploy(edit, before).objects).replace(/(?<=:)"?4321"?/g, `"${unknown}"`));
    const [{ settings, scale, extra }] = poolsOf(planBetween(before.objects, after));
    assert.deepEqual(
      [settings, scale, extra.vms],
      [[{ field: "maxReplicas", from: "10", to: "(not known yet)" }], undefined, 2],
    );
  });
});
