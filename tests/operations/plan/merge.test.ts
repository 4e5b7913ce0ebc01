import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { fleetComment } from "../../../cli/plan/fleet-report";
import { refusal, withProblems } from "../../../operations/plan/limits";
import { asPart, mergePlans, stopsEverything } from "../../../operations/plan/merge";
import { joinSaved } from "../../../operations/plan/saved";
import { noPlan } from "../../../operations/plan/stack-plan";
import { inBatches } from "../../../operations/shards/parallel";

const warning = { severity: "warning", source: "preview", message: "A newer patch is known." };
const error = { severity: "error", source: "policy", message: "No." };

/** The plan of a shard that replaces this many VMs. */
function part(shard, vms, more = {}) {
  const stack = `p.shard-${shard}`;
  const pool = {
    pool: "md0",
    action: "rolled",
    causes: [],
    settings: [],
    objects: [],
    vms: { count: vms },
    extra: { vms: 1 },
  };
  const tenant = { tenant: `ns/t${shard}`, action: "changed", settings: [], secrets: [], objects: [], pools: [pool] };
  const changes = vms > 0 ? { tenants: [tenant], steps: [{ op: "update", urn: stack, digest: "d" }] } : {};
  return asPart(stack, { ...noPlan(stack, [warning]), id: `${shard}-${vms}`, ...changes, ...more });
}
const merged = (...parts) => mergePlans("p", 20, parts);

describe("the plan of a sharded fleet", () => {
  it("is the same however its stacks are ordered and batched", () => {
    const parts = fc.array(fc.nat(3), { maxLength: 12 }).map((sizes) => sizes.map((vms, i) => part(i, vms)));
    const orders = parts.chain((all) =>
      fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
    );
    const property = fc.property(orders, fc.integer({ min: 1, max: 5 }), ([all, shuffled], jobs) => {
      assert.deepEqual(merged(...inBatches(shuffled, jobs).map((batch) => merged(...batch))), merged(...all));
    });
    fc.assert(property, { seed: 8 });
  });

  it("has an ID that follows every change, and no unchanged stack", () => {
    const { id, totals, problems } = merged(part(1, 2), part(2, 3));
    assert.deepEqual([totals.replacedVms, problems], [5, [warning]]);
    assert.equal(merged(part(1, 2), part(2, 3), part(3, 0)).id, id);
    assert.notEqual(merged(part(1, 2), part(2, 4)).id, id);
    assert.notEqual(merged(part(1, 2), part(2, 3, { id: undefined, problems: [error] })).id, id);
  });

  it("lets the other stacks go on after an error in one, but not after a gate", () => {
    const failed = part(2, 1, { id: undefined, problems: [error] });
    const plan = merged(part(1, 1), failed);
    assert.equal(stopsEverything(plan), false);
    assert.equal(plan.problems.find(({ severity }) => severity === "error").subject, "p.shard-2");
    assert.match(fleetComment(plan, 2000), /Previewed 2 of 20 stacks[^]*Left out.*`p.shard-2`/);
    assert.equal(stopsEverything(withProblems(plan, refusal("max-replaced", "Too many."))), true);
    assert.equal(stopsEverything(merged(part(1, 0), failed)), true);
    assert.equal(stopsEverything(merged()), false);
  });
});

describe("joining saved plans", () => {
  let folder;
  before(() => (folder = mkdtempSync(join(tmpdir(), "talos-fleet-parts-"))));
  after(() => rmSync(folder, { recursive: true }));
  const joined = (expected, ...plans) => {
    const files = plans.map((_, i) => join(folder, `${i}.json`));
    files.forEach((file, i) => writeFileSync(file, JSON.stringify(plans[i])));
    return joinSaved("p", files, expected);
  };
  const both = ["p.shard-1", "p.shard-2"];

  it("gives the ID of one plan of them all", () => {
    assert.equal(joined(both, merged(part(2, 1)), merged(part(1, 1))).id, merged(part(1, 1), part(2, 1)).id);
  });

  it("does not let a job that died pass for one with no changes", () => {
    const { id, problems } = joined(both, merged(part(1, 1)), {});
    assert.equal(id, undefined);
    assert.match(JSON.stringify(problems), /No plan of it was saved[^}]*p.shard-2/);
    assert.throws(() => joined([], {}), /none of the files holds a plan/);
  });

  it("passes on the plan of a single stack as it is", () => {
    assert.equal(joined(["p"], { ...noPlan("p", []), id: "own" }).id, "own");
  });

  it("refuses other files, other fleets and repeats", () => {
    assert.throws(() => joined(both, { stack: "p" }), /is not a plan/);
    assert.throws(() => joined(both, mergePlans("q", 2, [])), /is a plan of stack "q"/);
    assert.throws(() => joined(both, merged(part(1, 1)), merged(part(1, 2))), /two files hold a plan of "p.shard-1"/);
    assert.throws(() => joined(undefined, merged()), /needs --only/);
  });
});
