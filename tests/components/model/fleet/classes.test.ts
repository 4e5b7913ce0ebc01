import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import fc from "fast-check";
import { isError } from "../../../../components/base/checks/problems";
import { classLimits } from "../../../../components/model/fleet/classes";
import { includeLimits } from "../../../../components/model/fleet/includes";
import { check, fleetOf, golden, platform, refuses, render, resolved, schematicID } from "../../../support/fleets";
import { blocksOf } from "../../../support/manual";

const manual = readFileSync("docs/reference/classes.md", "utf8");

const entryOf = (fleet) => {
  const { name, namespace, ...rest } = resolved(fleet).tenants[0].section.value;
  assert.ok(name && namespace);
  return rest;
};
const catalog = { images: [golden("v1.13.6", { alias: "stable" })] };
const merged = (base, own) => entryOf(fleetOf({ class: "base", ...own }, { classes: { base }, catalog }));
const mergedPool = (base, own) => merged({ nodeGroups: { a: base } }, { nodeGroups: { a: own } }).nodeGroups.a;

const tenantsOf = (count, keys = () => ({})) =>
  Array.from({ length: count }, (_, i) => ({ name: `t${i}`, namespace: "shared", class: "base", ...keys(i) }));
const found = (fleet) => check(fleet).problems.map(({ severity, rule, path }) => `${severity} ${rule} ${path}`);

describe("classes", () => {
  it("give the manual's fleet the objects that writing it out gives", () => {
    const main = { minReplicas: 3, maxReplicas: 9, diskSize: "100Gi" };
    const tenant = (name, pool) => ({
      name,
      namespace: `tenant-${name}`,
      version: "v1.34",
      nodeGroups: { main: pool },
    });
    const tenants = [tenant("initech", main), tenant("acme", { ...main, maxReplicas: 20 })];
    const [sample] = blocksOf(manual, "yaml");
    assert.deepEqual(render(sample), render({ platform: { dataStore: "main" }, tenants }));
    assert.deepEqual(
      resolved(sample).tenants.map(({ section }) => section.classes),
      [["base"], ["standard", "base"]],
    );
  });

  it("give the same objects wherever in a chain each key is written", () => {
    const some = (...values) => fc.constantFrom(...values);
    const pool = (name) => [
      [["nodeGroups", name, "minReplicas"], some(0, 1, 2)],
      [["nodeGroups", name, "maxReplicas"], some(3, 7)],
      [["nodeGroups", name, "diskSize"], some("30Gi", "64Gi")],
      [["nodeGroups", name, "roles"], some([], ["a"], ["b", "c"])],
      [["nodeGroups", name, "kubelet", "evictionHardMemory"], some("5%", "6%")],
      [["nodeGroups", name, "talos", "version"], some("v1.13.5", "v1.13.6")],
    ];
    const keys = [
      [["version"], some("v1.34", "v1.35")],
      [["controlPlane", "replicas"], some(1, 3)],
      [["controlPlane", "apiServer", "resources", "cpu"], some(2, "1500m")],
      [["platform", "dataStore"], some("one", "two")],
      [["labels", "owner"], some("sales", "ops")],
      [["addons", "certManager", "enabled"], some(true, false)],
      [["addons", "cilium", "valuesOverride", "a", "b"], some(null, 1, "x", [1])],
      [["addons", "cilium", "valuesOverride", "a", "c"], some(false, "y")],
      ...pool("a"),
      ...pool("b"),
    ];
    const put = (data, [key, ...rest], value) =>
      rest.length ? put((data[key] ??= {}), rest, value) : (data[key] = value);
    // Each key has a value, or none, in each of three classes and then in the tenant.
    const perLayer = (value) => fc.array(fc.option(value, { nil: undefined, freq: 2 }), { minLength: 4, maxLength: 4 });
    const sizes = some(
      { instanceType: "u1.large" },
      { instanceType: "u1.xlarge" },
      { resources: { cpu: 2, memory: "8Gi" } },
    );
    const cases = fc.tuple(
      fc.tuple(...keys.map(([, value]) => perLayer(value))),
      perLayer(sizes),
      fc.nat(5),
      fc.boolean(),
    );

    const property = fc.property(cases, ([values, sizing, dropAt, byDefault]) => {
      const layers = [{ nodeGroups: { a: {}, b: {} } }, {}, {}, {}];
      const flat = { nodeGroups: { a: {} } };
      const dropsB = dropAt > 0 && dropAt < 4;
      if (!dropsB) flat.nodeGroups.b = {};
      keys.forEach(([path], k) =>
        values[k].forEach((value, layer) => {
          const isDropped = dropsB && path[1] === "b";
          if (value === undefined || (isDropped && layer === dropAt)) return;
          put(layers[layer], path, value);
          if (!isDropped || layer > dropAt) put(flat, path, value);
        }),
      );
      if (dropsB) put(layers[dropAt], ["nodeGroups", "b"], false);
      sizing.forEach((size, layer) =>
        Object.entries(size ?? {}).forEach(([key, value]) => put(layers[layer], ["nodeGroups", "a", key], value)),
      );
      Object.assign(flat.nodeGroups.a, sizing.findLast(Boolean));

      const classes = { c0: layers[0], c1: { class: "c0", ...layers[1] }, c2: { class: "c1", ...layers[2] } };
      const inClasses = byDefault
        ? fleetOf(layers[3], { classes, platform: { defaultClass: "c2" } })
        : fleetOf({ class: "c2", ...layers[3] }, { classes });
      assert.deepEqual(render(inClasses), render(fleetOf(flat)));
    });
    fc.assert(property, { seed: 17, numRuns: 60 });
  });

  it("let the nearer choice win whole", () => {
    const resources = { cpu: 2, memory: "8Gi" };
    const instanceType = "u1.large";
    for (const [base, own, expected] of [
      [{ instanceType }, { resources }, { resources }],
      [{ resources, podCpuRequest: 1 }, { instanceType }, { instanceType }],
      [{ resources }, { instanceType, resources: {} }, { instanceType, resources: {} }],
      [{ instanceType }, { resources: {} }, { instanceType, resources: {} }],
      [{ resources }, { resources: { cpu: 4 } }, { resources: { ...resources, cpu: 4 } }],
      [
        { instanceType: "", resources: { memory: "4Gi" } },
        { resources: { memory: "8Gi" } },
        { instanceType: "", resources: { memory: "8Gi" } },
      ],
      [{ osImage: { builtin: {} } }, { osImage: { factory: null } }, { osImage: { factory: null } }],
      [{ osImage: { builtin: {} } }, { image: { factory: {} } }, { image: { factory: {} } }],
      [
        { image: { factory: { version: "v1.13.5" } } },
        { osImage: { factory: { schematicID } } },
        { osImage: { factory: { version: "v1.13.5", schematicID } } },
      ],
      [{ talos: { version: "v1.13.5", schematicID } }, { talos: { alias: "stable" } }, { talos: { alias: "stable" } }],
      [{ talos: { alias: "stable" } }, { talos: { version: "v1.13.5" } }, { talos: { version: "v1.13.5" } }],
    ]) {
      assert.deepEqual(mergedPool(base, own), expected);
    }
    const secretRef = { name: "issuer" };
    assert.deepEqual(merged({ oidc: { customConfig: { config: "a" } } }, { oidc: { customConfig: { secretRef } } }), {
      oidc: { customConfig: { secretRef } },
    });
  });

  it("let a nearer preset win over inherited resources, and keep a preset under nearer ones", () => {
    const [resources, resourcesPreset] = [{ memory: "3Gi" }, "c1.large"];
    const sized = (base, own) =>
      merged({ controlPlane: { apiServer: base } }, { controlPlane: { apiServer: own } }).controlPlane.apiServer;
    assert.deepEqual(sized({ resources }, { resourcesPreset }), { resourcesPreset });
    assert.deepEqual(sized({ resourcesPreset }, { resources }), { resourcesPreset, resources });
  });

  it("warn where a version or a schematic alone drops an inherited alias", () => {
    const warned = (wrap, talos) =>
      found(fleetOf({ class: "base", ...wrap(talos) }, { classes: { base: wrap({ alias: "stable" }) }, catalog }));
    const [inTenant, inPool] = [(talos) => ({ talos }), (talos) => ({ nodeGroups: { a: { talos } } })];
    const version = "v1.13.6";
    assert.deepEqual(warned(inTenant, { version }), ["warning dropped-alias tenants[0].talos.version"]);
    assert.deepEqual(warned(inPool, { schematicID }), [
      "warning dropped-alias tenants[0].nodeGroups.a.talos.schematicID",
    ]);
    for (const talos of [{ version, schematicID }, { alias: "stable" }, { version: "" }])
      assert.deepEqual(warned(inTenant, talos), []);
  });

  it("take an empty value as left out, and no mirrors as a choice", () => {
    const base = { version: "v1.34", nodeGroups: { a: { minReplicas: 2 } } };
    assert.deepEqual(merged(base, { class: "base", version: null, nodeGroups: { a: null } }), base);
    assert.deepEqual(merged(base, { nodeGroups: {} }), base);
    const mirror = (host) => ({ [host]: { endpoints: ["https://mirror.example.test"] } });
    const mirrors = (own) =>
      merged({ talos: { registryMirrors: mirror("ghcr.io") } }, { talos: { registryMirrors: own } });
    assert.deepEqual(mirrors({}).talos.registryMirrors, {});
    assert.deepEqual(Object.keys(mirrors(mirror("quay.io")).talos.registryMirrors), ["ghcr.io", "quay.io"]);
  });

  it("give the default class to tenants that name none, and not to other classes", () => {
    const rest = { platform: { defaultClass: "base" }, classes: { base: { ring: "late" }, other: null } };
    assert.deepEqual(entryOf(fleetOf({}, rest)), { ring: "late" });
    for (const name of ["", "other"]) assert.deepEqual(entryOf(fleetOf({ class: name }, rest)), {});
  });

  it("read names and switches as the rest of a file does", () => {
    const text = `
platform: {dataStore: d}
classes: {1.30: {nodeGroups: {a: {}, b: {}, c: {}}}}
tenants: [{name: t, namespace: n, class: 1.30, nodeGroups: {b: no, c: "false"}}]`;
    assert.deepEqual(entryOf(text), { nodeGroups: { a: {} } });
  });

  it("reach a pasted tenant, whose pasted pools join the class's", () => {
    const resource = (kind, name, spec) =>
      JSON.stringify({ apiVersion: "apps.cozystack.io/v1alpha1", kind, metadata: { name, namespace: "n" }, spec });
    const head = JSON.stringify({ platform, classes: { base: { nodeGroups: { a: { diskSize: "9GB" } } } } });
    const text = [
      head,
      resource("Kubernetes", "k", { class: "base" }),
      resource("KubernetesNodes", "k-b", { cluster: "k" }),
    ].join("\n---\n");
    refuses(text, "classes.base.nodeGroups.a.diskSize", /It reaches 1 tenant, n\/kubernetes-k\.$/);
    assert.deepEqual(Object.keys(entryOf(text.replace("9GB", "90Gi")).nodeGroups), ["a", "b"]);
  });

  it("warn of a false that drops nothing, or everything", () => {
    const dropping = (nodeGroups) =>
      fleetOf({ class: "base", nodeGroups }, { classes: { base: { nodeGroups: { batch: {} } } } });
    assert.match(check(dropping({ bacth: false })).problems[0].message, /drops nothing.*"batch"/);
    assert.match(check(dropping({ gpu: false })).problems[0].message, /drops nothing.* Remove this\.$/);
    assert.deepEqual(found(dropping({ batch: false })), ["warning dropped-pool tenants[0].nodeGroups"]);
    refuses(fleetOf({ nodeGroups: { md0: false } }), "tenants[0].nodeGroups.md0", /false is not a map/);
  });
});

describe("a mistake in a class", () => {
  it("is not mended with another class, if the name is like none", () => {
    refuses(fleetOf({ class: "standard" }, { classes: { big: {} } }), "tenants[0].class", /or include the file/);
  });

  const fleet = (base, tenants, more = {}) => ({ platform, classes: { base, ...more }, tenants });

  it("is one error, at its line, with the number of tenants that it reaches", () => {
    const text = `platform: {dataStore: d, defaultClass: standard}
tenants:
  - {name: a, namespace: n}
  - {name: b, namespace: n, nodeGroups: {main: {maxReplicas: 20}}}
  - {name: c, namespace: n, nodeGroups: {main: {diskSize: 30Gi}}}
  - {name: d, namespace: n, class: base}
classes:
  standard: {class: base}
  base:
    nodeGroups:
      main:
        diskSize: 100GB`;
    assert.equal(
      refuses(text, "classes.base.nodeGroups.main.diskSize", /100Gi\. It reaches 3 tenants, such as n\/a\.$/).line,
      12,
    );
  });

  it("is one error even if it concerns a whole pool that tenants add to", () => {
    const tenants = tenantsOf(3, (i) => ({ nodeGroups: { a: { maxReplicas: 20 + i } } }));
    refuses(
      fleet({ nodeGroups: { a: { talos: { version: "v1.9.5" } } } }, tenants),
      "classes.base.nodeGroups.a",
      /reaches 3 tenants/,
    );
    const builtin = { nodeGroups: { a: { image: { builtin: {} } } } };
    refuses(
      fleet(builtin, tenants),
      "classes.base.nodeGroups.a.image.builtin",
      /not in the catalog.*reaches 3 tenants/,
    );
  });

  it("is one finding if its pools outgrow the default range of pods", () => {
    const large = { nodeGroups: { a: { maxReplicas: 200 } } };
    assert.deepEqual(found(fleet(large, tenantsOf(3))), ["warning pod-range classes.base.network.pods"]);
    assert.deepEqual(
      found(
        fleet(
          {},
          tenantsOf(1, () => large),
        ),
      ),
      ["warning pod-range tenants[0].network.pods"],
    );
  });

  it("is the tenant's where the tenant wrote the value, or has to", () => {
    const own = tenantsOf(2, (i) => (i ? { nodeGroups: { a: { diskSize: "1GB" } } } : {}));
    refuses(fleet({ nodeGroups: { a: { diskSize: "30Gi" } } }, own), "tenants[1].nodeGroups.a.diskSize", /1Gi\.$/);
    refuses({ ...fleet({}, tenantsOf(1)), platform: {} }, "tenants[0].platform.dataStore", /No DataStore/);
  });

  it("names the tenant whose own value clashes with it", () => {
    const tenants = tenantsOf(3, (i) => (i === 1 ? { nodeGroups: { a: { maxReplicas: 2 } } } : {}));
    refuses(
      fleet({ nodeGroups: { a: { minReplicas: 3 } } }, tenants),
      "classes.base.nodeGroups.a.minReplicas",
      /reaches 1 tenant, shared\/t1\.$/,
    );
  });

  it("is one warning if it is a hazard, and leaves out the tenants that switch its rule off", () => {
    const base = { controlPlane: { apiServer: { resourcesPreset: "t1.nano" } } };
    const [{ rule }] = check(fleet(base, tenantsOf(1))).problems;
    const { problems } = check(
      fleet(
        base,
        tenantsOf(4, (i) => (i === 0 ? { ignoreRules: [rule] } : {})),
      ),
    );
    assert.deepEqual(
      problems.map(({ path }) => path),
      ["classes.base.controlPlane.apiServer.resourcesPreset"],
    );
    assert.match(problems[0].message, /It reaches 3 tenants, such as shared\/t1\. See docs\S+$/);
  });

  it("is one error even if each tenant would be told of its own values", () => {
    const tenants = tenantsOf(3, (i) => ({ nodeGroups: { a: { maxReplicas: 10 + i } } }));
    const message = /30 is above maxReplicas, 10\..* 3 tenants, such as shared\/t0, whose details these are\.$/;
    refuses(
      fleet({ nodeGroups: { a: { minReplicas: 30 } } }, tenants),
      "classes.base.nodeGroups.a.minReplicas",
      message,
    );
  });

  it("is found if no tenant has the class, or all override the value", () => {
    refuses(fleet({ verson: "v1.34" }, [], { heir: { class: "base" } }), "classes.base.verson", /version\.$/);
    refuses(fleet({ extends: "other" }, []), "classes.base.extends", /write class: NAME\.$/);
    refuses(
      fleet(
        { version: "new" },
        tenantsOf(1, () => ({ version: "v1.35" })),
      ),
      "classes.base.version",
      /v1\.35\.6\.$/,
    );
    assert.deepEqual(
      found(fleet({ nodeGroups: { a: { instanceType: "u1.lage" } } }, [], { heir: { class: "base" } })),
      ["warning instance-type classes.base.nodeGroups.a.instanceType"],
    );
  });

  it("is not made of what tenants complete", () => {
    const tenants = tenantsOf(1, () => ({ nodeGroups: { a: { resources: { memory: "8Gi" }, maxReplicas: 30 } } }));
    assert.deepEqual(found(fleet({ nodeGroups: { a: { resources: { cpu: 2 }, minReplicas: 20 } } }, tenants)), []);
    assert.deepEqual(found({ classes: { base: { nodeGroups: { a: { osImage: { builtin: {} } } } } } }), []);
  });

  it("may be a circle, which is one error at the class", () => {
    const circle = fleet({ class: "a" }, tenantsOf(3), { a: { class: "b" }, b: { class: "a" } });
    refuses(circle, "classes.a.class", /circle: a → b → a\./);
    refuses(fleet({ class: "base" }, []), "classes.base.class", /circle: base → base\./);
  });

  it("may be in its name or its form", () => {
    refuses(
      fleet(
        {},
        tenantsOf(1, () => ({ class: "bsae" })),
      ),
      "tenants[0].class",
      /The nearest is "base"/,
    );
    refuses(
      fleet(
        {},
        tenantsOf(1, () => ({ class: ["base"] })),
      ),
      "tenants[0].class",
      /a list is not the name of a class/,
    );
    refuses(fleet({ class: "constructor" }, tenantsOf(2)), "classes.base.class", /not a class of this fleet/);
    refuses(fleetOf({}, { platform: { defaultClass: "base" } }), "platform.defaultClass", /Declare it under classes/);
    refuses(fleet({ name: "x" }, tenantsOf(2)), "classes.base.name", /has no name/);
    refuses(fleet("big", tenantsOf(2)), "classes.base", /not a map/);
    refuses({ classes: [{ name: "base" }] }, "classes", /not a map/);
    refuses({ classes: { "a b": {} } }, 'classes["a b"]', /not usable/);
    refuses("classes: {a: {}}\n---\nclasses: {a: {}}", "classes.a", /already declared at fleet.yaml:1/);
    refuses("classes: {a: {__proto__: {x: 1}}}", "classes.a.__proto__", /cannot be used/);
  });
});

describe("the limits of classes", () => {
  it("look for the nearest pool only for the first drops that match none", () => {
    const pools = (start: string, value: unknown) =>
      Object.fromEntries(Array.from({ length: 21 }, (_, i) => [`${start}${i}`, value]));
    const classes = { a: { nodeGroups: pools("batch", { maxReplicas: 1 }) } };
    const { problems } = check(fleetOf({ class: "a", nodeGroups: pools("bach", false) }, { classes }));
    assert.deepEqual([problems.length, problems.filter(({ message }) => /nearest/.test(message)).length], [21, 20]);
  });

  const chain = (length) =>
    Object.fromEntries(Array.from({ length }, (_, i) => [`c${i}`, i ? { class: `c${i - 1}` } : {}]));

  it("are those that the manual states", () => {
    const stated = [...manual.split("## Limits")[1].matchAll(/\| ([\d,]+) +\|$/gm)].map(([, n]) =>
      Number(n.replaceAll(",", "")),
    );
    assert.deepEqual(stated, [classLimits.count, classLimits.depth, includeLimits.count, includeLimits.depth]);
  });

  it("hold for their depth and their number", () => {
    assert.equal(resolved(fleetOf({ class: "c15" }, { classes: chain(16) })).tenants[0].section.classes.length, 16);
    refuses(fleetOf({ class: "c39" }, { classes: chain(40) }), "classes.c16.class", /more than 16 levels/);
    const many = Object.fromEntries(Array.from({ length: 1001 }, (_, i) => [`c${i}`, null]));
    refuses({ classes: many }, "classes.c1000", /more than 1000 classes/);
  });

  it("count what is inherited as if it were written out", () => {
    const base = { addons: { cilium: { valuesOverride: { text: "x".repeat(1_000_000) } } } };
    const problems = check(JSON.stringify({ platform, classes: { base }, tenants: tenantsOf(200) })).problems.filter(
      isError,
    );
    assert.deepEqual(
      problems.map(({ rule }) => rule),
      ["limit"],
    );
    assert.match(problems[0].message, /With classes, the fleet expands to more than 64000000 characters/);
  });
});

describe("a YAML merge key", () => {
  const warnings = (rest) =>
    check(`platform: {dataStore: d}\nx-standard: &standard {nodeGroups: &pools {main: {}, batch: {}}}\n${rest}`)
      .problems;
  const tenant = (keys) => `tenants:\n  - {name: a, namespace: n, ${keys}}`;

  it("gets a warning where it drops pools", () => {
    for (const keys of ["<<: *standard, nodeGroups: {main: {}}", "nodeGroups: {main: {}}, <<: [*standard]"]) {
      const [{ message, ...place }, ...more] = warnings(tenant(keys));
      const expected = {
        severity: "warning",
        rule: "merge-key",
        file: "fleet.yaml",
        line: 4,
        path: "tenants[0].nodeGroups",
      };
      assert.deepEqual([place, more], [expected, []]);
      assert.match(message, /drops the pool "batch"/);
    }
    const inAnchor = warnings(`x-small: &small {<<: *standard, nodeGroups: {main: {}}}\n${tenant("<<: *small")}`);
    assert.deepEqual(
      inAnchor.map(({ path }) => path),
      ["x-small.nodeGroups"],
    );
  });

  it("gets none where every pool stays", () => {
    for (const groups of ["", ", nodeGroups: {<<: *pools, gpu: {}}", ", nodeGroups: {main: {}, batch: {}}"]) {
      assert.deepEqual(warnings(tenant(`<<: *standard${groups}`)), []);
    }
  });
});
