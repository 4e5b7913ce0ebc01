import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { explain } from "../../operations/explain/explain";
import { proxmoxTenant } from "../components/model/substrate/samples";
import { fleetOf, goldenNamed, schematicID } from "../support/fleets";
import { scratchFolder } from "../support/folders";
import { blocksOf } from "../support/manual";
import { projectRoot } from "../support/shared-data";

const files = {
  "env/platform.yaml": `include: [../classes.yaml]
platform:
  dataStore: main
  host: lab.example.test
  images: {csiResizer: own/resizer:3}
  workerDefaults: {installerRepository: own.example.test/installer}
  registries: {mirrors: {ghcr.io: {endpoints: [https://mirror.example.test]}}}
catalog: {images: [{schematicID: ${schematicID}, version: v1.13.5, alias: stable}]}`,
  "classes.yaml": `classes:
  base:
    version: v1.34
    talos: {alias: stable}
    nodeHealthCheck: {maxUnhealthy: 2}
    nodeGroups:
      main: {instanceType: u1.large, diskSize: 100Gi, roles: [a]}
  standard:
    class: base
    nodeGroups: {batch: {}, web: {instanceType: u1.xlarge}}`,
  "env/tenants.yaml": `tenants:
  - name: acme
    namespace: a
    class: standard
    storageClass:
    nodeGroups:
      main: {resources: {cpu: 2, memory: 8Gi}, image: {factory: {version: v1.13.6}}}
      batch: false
  - {name: acme, namespace: b, host: b.example.test}`,
};

describe("explain", () => {
  const write = scratchFolder();
  const cli = (cwd, ...args) =>
    spawnSync(process.execPath, [join(projectRoot, "dist/cli/main.js"), "explain", ...args], { cwd, encoding: "utf8" });

  it("lists an addon of the platform's, under the tenant's own values", () => {
    const text = `platform:
  dataStore: main
  addons: {custom: {app: {repository: "https://charts.example.test", version: 1.2.3, values: {a: 1, b: 2}}}}
tenants: [{name: acme, namespace: a, addons: {custom: {app: {values: {b: 3}}}}}]`;
    const { values } = explain({ path: write({ "fleet.yaml": text }), tenant: "acme" });
    const told = values.filter(({ path }) => path.startsWith("addons.custom."));
    assert.deepEqual(Object.fromEntries(told.map(({ path, value, origin }) => [path, [value, origin]])), {
      "addons.custom.app.repository": ["https://charts.example.test", "platform"],
      "addons.custom.app.version": ["1.2.3", "platform"],
      "addons.custom.app.values.a": [1, "platform"],
      "addons.custom.app.values.b": [3, "tenant"],
    });
  });

  it("gives each value with its origin, file and line", () => {
    const { classes, values } = explain({ path: join(write(files), "env"), tenant: "a/acme" });
    assert.deepEqual(classes, ["standard", "base"]);
    const told = new Map(
      values.map(({ path, value, origin, class: name, file, line, from }) => [
        path,
        [value, [name ?? origin, file && `${basename(file)}:${line}`, from].filter(Boolean).join(" ")],
      ]),
    );
    assert.equal(told.size, values.length);
    const expected = {
      version: ["v1.34.9", "base classes.yaml:3"],
      host: ["acme.lab.example.test", "platform platform.yaml:4 platform.host"],
      storageClass: ["replicated", "built-in"],
      "platform.dataStore": ["main", "platform platform.yaml:3"],
      "images.csiResizer": ["own/resizer:3", "platform platform.yaml:5 platform.images.csiResizer"],
      "controlPlane.replicas": [2, "built-in"],
      "nodeGroups.main.diskSize": ["100Gi", "base classes.yaml:7"],
      "nodeGroups.main.roles": [["a"], "base classes.yaml:7"],
      "nodeGroups.main.resources.memory": ["8Gi", "tenant tenants.yaml:7"],
      "nodeGroups.main.instanceType": undefined,
      "nodeGroups.main.talos.version": ["v1.13.6", "tenant tenants.yaml:7 nodeGroups.main.image.factory.version"],
      "nodeGroups.batch.diskSize": undefined,
      "nodeGroups.web.instanceType": ["u1.xlarge", "standard classes.yaml:10"],
      "nodeGroups.web.resources.memory": ["16Gi", "standard classes.yaml:10 nodeGroups.web.instanceType"],
      "nodeGroups.web.diskSize": ["20Gi", "built-in"],
      "nodeGroups.web.maxUnhealthy": [2, "base classes.yaml:5 nodeHealthCheck.maxUnhealthy"],
      "nodeGroups.web.talos.version": ["v1.13.5", "base classes.yaml:4 talos.alias"],
      "nodeGroups.web.bootDisk": [`a clone of ${goldenNamed("v1.13.5")}`, "built-in"],
      "nodeGroups.web.talos.installerRepository": [
        "own.example.test/installer",
        "platform platform.yaml:6 platform.workerDefaults.installerRepository",
      ],
    };
    assert.deepEqual(Object.fromEntries(Object.keys(expected).map((key) => [key, told.get(key)])), expected);
    assert.equal(
      told.get("nodeGroups.web.talos.registryMirrors")[1],
      "platform platform.yaml:7 platform.registries.mirrors",
    );
  });

  it("explains the default pool, and a tenant on Proxmox", () => {
    const path = join(write(files), "env");
    assert.deepEqual(explain({ path, tenant: "b/acme", key: "nodeGroups.md0.roles" }).values, [
      { path: "nodeGroups.md0.roles", value: ["ingress-nginx"], origin: "built-in" },
    ]);
    const { values } = explain({ path: write({ "a.yaml": fleetOf(proxmoxTenant()) }), tenant: "acme" });
    assert.equal(values.find((value) => value.path.endsWith(".proxmox.network.bridge")).origin, "tenant");
  });

  it("names the nearest tenant or key", () => {
    const path = join(write(files), "env");
    assert.throws(() => explain({ path, tenant: "a/acne" }), /The nearest is a\/acme/);
    assert.throws(() => explain({ path, tenant: "acme" }), /may be a\/acme or b\/acme/);
    assert.throws(() => explain({ path, tenant: "a/acme", key: "nodeGroups.mai" }), /nearest key is nodeGroups.main\./);
  });

  it("prints the manual's rows, JSON, and a fleet's errors", () => {
    const manual = readFileSync(join(projectRoot, "docs/reference/classes.md"), "utf8");
    const cwd = write({ "fleet.yaml": blocksOf(manual, "yaml")[0], "bad.yaml": "tenants: 3" });
    const rows = (text) => text.trim().replace(/ +/g, " ").split("\n");
    const printed = rows(cli(cwd, "fleet.yaml", "tenant-acme/acme").stdout);
    assert.equal(printed[0], "Tenant tenant-acme/acme has the class standard, which inherits from base.");
    assert.deepEqual(
      rows(blocksOf(manual, "text")[1]).filter((row) => !printed.includes(row)),
      [],
    );

    assert.deepEqual(JSON.parse(cli(cwd, "fleet.yaml", "initech", "version", "--json").stdout), {
      tenant: "tenant-initech/initech",
      classes: ["base"],
      values: [
        {
          path: "version",
          value: "v1.34.9",
          origin: "class",
          class: "base",
          file: "fleet.yaml",
          line: 4,
          written: "v1.34",
        },
      ],
    });
    const bad = cli(cwd, "bad.yaml", "acme", "--json");
    assert.deepEqual([bad.status, JSON.parse(bad.stdout).problems[0].path], [1, "tenants"]);
  });
});
