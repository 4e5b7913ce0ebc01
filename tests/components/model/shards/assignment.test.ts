import assert from "node:assert/strict";
import fc from "fast-check";
import { toYaml } from "../../../../components/base/kubernetes/manifest";
import { parseFleet } from "../../../../components/model/fleet/load";
import { assignmentOf, idOf, parseSlice, sourcesOf } from "../../../../components/model/fleet/part";
import { renderFleet } from "../../../../components/model/fleet/render";
import { parseStackName, shardOf, stackName } from "../../../../components/model/shards/assignment";
import { fleetOf, golden, platform, refuses, render, resolved } from "../../../support/fleets";

const holds = (property, numRuns = 200) => fc.assert(property, { seed: 8, numRuns });
const name = fc.stringMatching(/^[a-z][a-z0-9]{0,8}$/);
const ref = fc.record({ name, namespace: name });
const count = fc.integer({ min: 1, max: 500 });
const numbered = (length) => Array.from({ length }, (_, i) => ({ name: `t${i}`, namespace: `tenant-${i}` }));

describe("the assignment of tenants to shards", () => {
  it("is a stored format", () => {
    assert.deepEqual(
      numbered(8).map((tenant) => shardOf(tenant, undefined, 100)),
      ["44", "50", "1", "80", "72", "70", "26", "60"],
    );
    assert.equal(stackName("production", "7"), "production.shard-7");
  });

  it("moves no tenant when others come, go or change places", () => {
    const fleets = fc.uniqueArray(name, { minLength: 2, maxLength: 6 }).chain((names) => {
      const tenants = names.map((each) => ({ name: "cluster", namespace: each, host: `${each}.example.test` }));
      return fc.tuple(fc.constant(tenants), fc.shuffledSubarray(tenants), count);
    });
    const property = fc.property(fleets, ([all, some, shards]) => {
      const assigned = (tenants) =>
        assignmentOf(resolved({ platform: { ...platform, shards: { count: shards } }, tenants }), "root");
      assert.deepEqual({ ...assigned(all), ...assigned(some) }, assigned(all));
    });
    holds(property, 8);
  });

  it("moves tenants only into the new shards when the count rises", () => {
    const property = fc.property(ref, count, count, (tenant, before, added) => {
      const [old, next] = [before, before + added].map((shards) => Number(shardOf(tenant, undefined, shards)));
      assert.ok(old >= 0 && old < before && next < before + added);
      assert.ok(next === old || next >= before);
    });
    holds(property);
  });

  it("spreads similar names evenly", () => {
    const sizes = Array(10).fill(0);
    for (const tenant of numbered(2000)) sizes[shardOf(tenant, undefined, 10)]++;
    assert.ok(Math.min(...sizes) > 150 && Math.max(...sizes) < 250, sizes.join());
  });

  it("prefers the shard that a tenant names, and otherwise keeps it in the root until there is a count", () => {
    const stackOf = (tenant, shards) =>
      Object.values(assignmentOf(resolved(fleetOf(tenant, { platform: { shards } })), "p"));
    assert.deepEqual(stackOf({}, {}), ["p"]);
    assert.deepEqual(stackOf({}, { count: 1 }), ["p.shard-0"]);
    assert.deepEqual(stackOf({ shard: "big" }, {}), ["p.shard-big"]);
    assert.deepEqual(stackOf({ shard: 0 }, { count: 500 }), ["p.shard-0"]);
    refuses(fleetOf({ shard: "Big.one" }), "tenants[0].shard", /not the name of a shard/);
  });

  it("gives stack names that can be read back", () => {
    const root = fc.stringMatching(/^[a-z][\w.-]{0,12}$/);
    holds(
      fc.property(root, name, (each, shard) =>
        assert.deepEqual(parseStackName(stackName(each, shard)), { root: each, shard }),
      ),
    );
    assert.deepEqual(parseStackName("shard-1"), { root: "shard-1" });
  });

  it("changes no object, and nor do a ring or a pause", () => {
    const placed = fleetOf({ shard: "a", ring: "canary", paused: true }, { platform: { shards: { count: 9 } } });
    assert.deepEqual(render(placed), render(fleetOf()));
  });
});

describe("a shard's slice of a fleet", () => {
  const nodes = {
    apiVersion: "apps.cozystack.io/v1alpha1",
    kind: "KubernetesNodes",
    metadata: { name: "one-gpu", namespace: "ns" },
    spec: { cluster: "one" },
  };
  const sources = Object.entries({
    "catalog.yaml": toYaml({ catalog: { images: [golden()] } }),
    "mixed.yaml": "tenants: [{name: no, namespace: 010, shard: a}, {name: other, namespace: ns, shard: b}]",
    "one.yaml": "tenants: [{name: one, namespace: ns, shard: a}]",
    "platform.yaml": toYaml({ platform }),
    "pool.yaml": toYaml(nodes),
    "two.yaml": "tenants: [{name: two, namespace: ns, shard: b}]",
  }).map(([file, text]) => ({ name: file, text }));

  it("gives the same objects as the whole does, from only the files that it needs", () => {
    const { fleet, problems } = parseFleet(sources);
    assert.ok(fleet, JSON.stringify(problems));
    const part = { ...fleet, tenants: fleet.tenants.filter(({ tenant }) => tenant.shard === "a") };
    const needed = sourcesOf(part, sources);
    assert.deepEqual(needed, sources.slice(0, -1));
    const sliced = parseSlice({ stack: "p.shard-a", sources: needed, assignment: assignmentOf(fleet, "p") }).fleet;
    assert.deepEqual(sliced.tenants.map(idOf), ["010/no", "ns/one"]);
    assert.deepEqual(renderFleet(sliced), renderFleet(part));
  });
});
