import assert from "node:assert/strict";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { toYaml } from "../../../../components/base/kubernetes/manifest";
import { UnreadableFleet } from "../../../../components/model/fleet/files";
import { loadFleet } from "../../../../components/model/fleet/load";
import { renderFleet } from "../../../../components/model/fleet/render";
import { check, platform, poolFleet, refuses, render, resolved } from "../../../support/fleets";
import { projectRoot } from "../../../support/shared-data";
import { fullFleets, head } from "./samples";

const places = (text) => check(text).problems.map(({ line, path }) => `${line} ${path}`);

describe("loading a fleet", () => {
  let dir;
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "fleet-"))));
  afterEach(() => rmSync(dir, { recursive: true }));
  function folder(files) {
    for (const [name, content] of Object.entries(files)) writeFileSync(join(dir, name), content);
    return loadFleet(dir);
  }

  for (const stack of ["sandbox", "staging", "production"]) {
    it(`finds nothing wrong with stacks/${stack}`, () => {
      const { fleet, problems } = loadFleet(join(projectRoot, "stacks", stack));
      assert.deepEqual(problems, []);
      assert.ok(fleet.tenants.length >= 2);
    });
  }

  it("lists every problem at once, each on its line, the rules between fields included", () => {
    const text = `${head}catalog:
  storage: 6GB
tenants:
  - name: acme
    namespace: tenant-acme
    verison: v1.35
    nodeGroups:
      md0:
        minReplicas: 5
        maxReplicas: 2
        diskSize: [20Gi]
  - name: Globex
    namespace: tenant-globex
    nodeGroups: {md0: {instanceType: u9.huge}}
  - name: initech
`;
    assert.deepEqual(places(text), [
      "3 catalog.storage",
      "7 tenants[0].verison",
      "10 tenants[0].nodeGroups.md0.minReplicas",
      "12 tenants[0].nodeGroups.md0.diskSize",
      "13 tenants[1].name",
      "15 tenants[1].nodeGroups.md0.instanceType",
      "16 tenants[2].namespace",
    ]);
    assert.equal(check(text).fleet, undefined);
  });

  it("gives a tenant the same objects and problems in a fleet large enough to compile its schema", function () {
    this.timeout(300_000);
    const small = JSON.parse(fullFleets["KubeVirt on cozystack"]);
    const others = Array.from({ length: 400 }, (_, i) => ({ name: `t${i}`, namespace: "others" }));
    const large = { ...small, tenants: [...small.tenants, ...others] };
    const fleet = resolved(JSON.stringify(large));
    assert.deepEqual(renderFleet({ ...fleet, tenants: fleet.tenants.slice(0, 1) }), render(small));
    Object.assign(small.tenants[0].nodeGroups.md0, { diskSize: "20GB", maxreplicas: 1 });
    const { problems } = check(JSON.stringify(small));
    assert.equal(problems.filter(({ severity }) => severity === "error").length, 2);
    assert.deepEqual(check(JSON.stringify(large)).problems, problems);
  });

  it("offers no key that is far from the unknown one", () => {
    for (const key of ["annotations", "tails", "mode", "ram", "nodes"]) {
      refuses(poolFleet({ [key]: 3 }), `tenants[0].nodeGroups.md0.${key}`, /is not a known key\. Remove it\.$/);
    }
    refuses(poolFleet({}, {}, { taints: [] }), "tenants[0].taints", /is not a known key\. Remove it\.$/);
    refuses({ workers: [] }, "workers", /is not a known key\. Remove it, or start it with x-/);
  });

  it("offers the nearest known key", () => {
    refuses(poolFleet({ rolse: [] }), "tenants[0].nodeGroups.md0.rolse", /nearest known one, roles/);
    refuses(poolFleet({ gpu: [] }), "tenants[0].nodeGroups.md0.gpu", /nearest known one, gpus/);
    refuses(poolFleet({ maxreplica: 3 }), "tenants[0].nodeGroups.md0.maxreplica", /nearest known one, maxReplicas/);
    refuses({ tenant: [] }, "tenant", /nearest known one, tenants/);
  });

  it("says nothing of the consequences of a value that it has refused", () => {
    refuses(
      poolFleet({ resources: { cpu: "many", memory: "4Gi" } }),
      "tenants[0].nodeGroups.md0.resources.cpu",
      /"many"/,
    );
    const fleet = poolFleet(
      { osImage: { builtin: { version: "v1.13.5" } } },
      { catalog: { images: [{ schematicID: "abc", version: "v1.13.5" }] } },
    );
    refuses(fleet, "catalog.images[0].schematicID", /"abc"/);
  });

  it("points at the anchor that a bad value comes from", () => {
    const text = `${head}x-pool: &pool\n  diskSize: 20GB\ntenants:\n  - {name: a, namespace: b, nodeGroups: {md0: {<<: *pool}}}\n`;
    assert.deepEqual(places(text), ["3 tenants[0].nodeGroups.md0.diskSize"]);
  });

  it("joins the tenants of a folder's files, and names the file of a problem", () => {
    const tenants = (name, more = {}) => toYaml({ tenants: [{ name, namespace: name, ...more }] });
    const files = {
      "platform.yaml": head,
      "b.yml": tenants("b"),
      "a.yaml": tenants("a"),
      "notes.txt": "[",
      ".hidden.yaml": "[",
    };
    assert.deepEqual(
      folder(files).fleet.tenants.map(({ tenant }) => tenant.controlPlane.cluster.name),
      ["a", "b"],
    );

    const { problems } = folder({ "c.yaml": tenants("c", { version: "v1.2" }), "d.yaml": head + tenants("a") });
    assert.deepEqual(
      problems.map(({ file, rule }) => `${basename(file)} ${rule}`),
      ["c.yaml kubernetes-version", "d.yaml duplicate", "platform.yaml duplicate"],
    );
  });

  it("takes an empty folder as an empty fleet, but not a missing one", () => {
    assert.deepEqual(renderFleet(folder({}).fleet), []);
    assert.throws(() => loadFleet(join(dir, "absent")), UnreadableFleet);
  });
});

describe("two tenants", () => {
  const two = (first, second) => ({
    platform,
    tenants: [
      { namespace: "shared", ...first },
      { namespace: "shared", ...second },
    ],
  });

  it("may not derive the same name", () => {
    refuses(
      two({ name: "a", nodeGroups: { "b-c": {} } }, { name: "a-b", nodeGroups: { c: {} } }),
      "tenants[1].nodeGroups.c",
      /a-b-c.* also belongs to tenant shared\/a/,
    );
    refuses(two({ name: "a" }, { name: "a-talos" }), "tenants[1].name", /Secret shared\/a-talos-ca/);
    resolved(two({ name: "a" }, { name: "a-b" }));
  });

  it("may share a name across namespaces, but not a host", () => {
    refuses(two({ name: "a" }, { name: "a", namespace: "other" }), "tenants[1].host", /"a\.lab\.example\.test"/);
    const objects = render(two({ name: "a" }, { name: "a", namespace: "other", platform: { host: "other.test" } }));
    assert.equal(
      new Set(objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace} ${metadata.name}`)).size,
      objects.length,
    );
  });
});
