import assert from "node:assert/strict";
import { markdownReport } from "../../../cli/plan/markdown";
import { terminalReport } from "../../../cli/plan/terminal";
import { withClasses } from "../../../operations/plan/classes";
import { asPart, mergePlans } from "../../../operations/plan/merge";
import { golden, platform } from "../../support/fleets";
import { diffOf } from "../diff/support";
import { edited } from "./support/edits";
import { deploy, planBetween } from "./support/simulate";

const tenant = (name, more = {}) => ({ name, namespace: "t", class: "standard", ...more });
const main = { minReplicas: 2, maxReplicas: 4, maxSurge: 1, maxUnavailable: 0, diskSize: "30Gi" };
const fleet = {
  platform,
  catalog: { images: [golden("v1.13.6", { alias: "stable" }), golden("v1.13.7")] },
  classes: {
    base: { version: "v1.34", talos: { alias: "stable" }, nodeGroups: { main } },
    standard: { class: "base", nodeGroups: { batch: { maxReplicas: 3 } } },
  },
  tenants: [tenant("a"), tenant("b"), tenant("c", { nodeGroups: { main: { diskSize: "50Gi" } } })],
};

function planOf(values) {
  const before = deploy(fleet);
  const after = deploy(edited(fleet, values), before);
  const plan = planBetween(before.objects, after.objects);
  return { ...plan, ...withClasses(plan, after.fleet) };
}

const diffOfEdit = (values) => diffOf(fleet, edited(fleet, values));
const reach = ({ classes = [] }) => Object.fromEntries(classes.map((each) => [each.class, each.tenants.join(" ")]));
const times = (text, part) => text.split(part).length - 1;
const larger = { "classes.base.nodeGroups.main.diskSize": "40Gi" };

for (const [command, changesOf] of [
  ["plan", planOf],
  ["diff", diffOfEdit],
]) {
  describe(`a class or an alias as the cause, in ${command}`, () => {
    it("is named once in each format, with its tenants under it and a tenant's own edit apart", () => {
      const plan = changesOf({ ...larger, "tenants.2.nodeGroups.main.diskSize": "60Gi" });
      const causes = [{ field: "diskSize", from: "30Gi", to: "40Gi" }];
      assert.deepEqual(plan.classes, [{ class: "base", causes, tenants: ["t/a", "t/b"] }]);
      const text = terminalReport(plan);
      assert.match(
        text,
        /^Rolled\n {2}t\/c pool main: [^]*50Gi → 60Gi[^]*\n {2}Because of class base: 2 pools of 2 tenants, replacing (4|up to 8) VMs\n {6}diskSize: 30Gi → 40Gi\n {10}t\/a pool main: [^]*\n {10}t\/b pool main: /,
      );
      const markdown = markdownReport(plan);
      assert.match(
        markdown,
        /\n- Because of class `base`: .*\n {2}- `diskSize`: `30Gi` → `40Gi`\n {4}- `t\/a` pool `main`/,
      );
      for (const report of [text, markdown]) assert.deepEqual([times(report, "base"), times(report, "40Gi")], [1, 1]);
    });

    it("is the class that writes the value, for bounds, versions and new pools too", () => {
      const all = "t/a t/b t/c";
      assert.deepEqual(reach(changesOf({ "classes.standard.nodeGroups.batch.maxReplicas": 1 })), { standard: all });
      assert.deepEqual(reach(changesOf({ "classes.base.version": "v1.35" })), { base: all });
      assert.deepEqual(reach(changesOf({ "classes.base.nodeGroups.main.osImage": { factory: {} } })), { base: all });
      const added = changesOf({ "classes.standard.nodeGroups.more": {} });
      assert.match(terminalReport(added), /Created\n {2}Because of class standard: 3 tenants\n {6}t\/a: pool more\n/);
    });

    it("is no class when the platform changes what the class's value means", () => {
      const plan = changesOf({ "platform.versions": { "v1.34": "v1.34.10" } });
      assert.deepEqual([plan.totals.pools.rolled, plan.classes], [6, undefined]);
    });

    it("is the alias when that moves, and not the class that picks it", () => {
      const plan = changesOf({ "catalog.images": [golden(), golden("v1.13.7", { alias: "stable" })] });
      const [{ alias, from, to, tenants }, ...others] = plan.aliases;
      assert.deepEqual([alias, tenants, others, plan.classes], ["stable", ["t/a", "t/b", "t/c"], [], undefined]);
      assert.match(`${from} to ${to}`, /^v1\.13\.6, .* to v1\.13\.7, /);
      const text = terminalReport(plan);
      assert.match(text, /Because of alias stable: 6 pools of 3 tenants/);
      assert.ok(text.includes(`Goldens\n  Alias stable moves from ${from} to ${to}\n`), text);
      assert.match(markdownReport(plan), /- Alias `stable` moves from `v1\.13\.6/);
    });
  });
}

describe("a class as the cause", () => {
  it("is listed once for all the stacks of a sharded fleet", () => {
    const plan = planOf(larger);
    const parts = plan.tenants.map((own, i) => asPart(`test.shard-${i}`, { ...plan, tenants: [own] }));
    assert.deepEqual(mergePlans("test", 2, parts).classes, plan.classes);
  });

  it("is known to a diff when it stops setting a value, drops a pool or changes an object in place", () => {
    assert.deepEqual(reach(diffOfEdit({ "classes.base.nodeGroups.main.diskSize": undefined })), { base: "t/a t/b" });
    const dropped = diffOfEdit({ "classes.standard.nodeGroups": {} });
    assert.match(terminalReport(dropped), /Deleted\n {2}Because of class standard: 3 tenants\n {6}t\/a pool batch/);
    const inPlace = diffOfEdit({ "classes.base.controlPlane.replicas": 3 });
    assert.match(
      terminalReport(inPlace),
      /Changed in place\n {2}Because of class base: 3 tenants\n {6}t\/a\n {10}Kamaji/,
    );
  });

  it("is not blamed for a pool that the tenant itself drops", () =>
    assert.deepEqual(reach(diffOfEdit({ "tenants.0.nodeGroups.batch": false })), {}));

  it("stays named in a comment that must be brief", () => {
    const many = { ...fleet, tenants: Array.from({ length: 60 }, (_, i) => tenant(`t${i}`)) };
    const comment = markdownReport(diffOf(many, edited(many, larger)), 4000);
    assert.ok(Buffer.byteLength(comment) <= 4000);
    assert.match(comment, /Because of class `base`: 60 pools of 60 tenants.*\n.*\n {4}- `t\/t0`: `main` up to 4 VMs\n/);
  });
});
