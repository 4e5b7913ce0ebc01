import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { dataStoreSchema } from "../../components/base/kubernetes/names";
import { useLab } from "./support/lab";
import { killCommand } from "./support/processes";
import { eventually, untilSaid } from "./support/run";
import { sequence } from "./support/sequence";

const acme = { namespace: "tenant-acme", name: "acme" };
const prefix = `/${dataStoreSchema(acme)}/`;

const fleet = `platform: {dataStore: tenant-root, createNamespaces: true}

tenants:
  # The shop.
  - name: acme
    namespace:   tenant-acme
    nodeGroups:
      md0: {minReplicas: 1}   # one is enough
`;
const on = (dataStore) => `${fleet}    platform:\n      dataStore: ${dataStore}\n`;
const verbose = (text) => `${text}    controlPlane: {apiServer: {extraArgs: [--v=2]}}\n`;

describe("migrate", function () {
  const lab = useLab(this, { tenantApis: 1 });
  const test = sequence(() => lab.sandbox.clearFaults());
  let stack, recipient, workers, admin;

  const start = (dataStore, ...flags) =>
    stack.cli("migrate", "acme", "--datastore", dataStore, ...flags, "--yes", "--stack", stack.name, "--json");
  async function migrate(exitStatus, dataStore, ...flags) {
    const { status, stdout, output } = await start(dataStore, ...flags);
    assert.equal(status, exitStatus, output);
    return JSON.parse(stdout);
  }
  const text = () => readFileSync(join(stack.fleetDir, "fleet.yaml"), "utf8");
  const inner = () => lab.get("TenantControlPlane", acme.namespace, acme.name);
  const asked = async () => (await lab.get("KamajiControlPlane", acme.namespace, acme.name)).spec.dataStoreName;
  const inTenant = (...args) => lab.kubectl(["--kubeconfig", admin, ...args]);
  const writes = (...args) => eventually(async () => assert.equal((await inTenant(...args)).status, 0));
  const configMaps = async (dataStore) =>
    (await lab.sandbox.dataStoreKeys(dataStore, `${prefix}configmaps/default/`)).map((key) => key.split("/").at(-1));

  before(async () => {
    const age = await import("age-encryption");
    recipient = await age.identityToRecipient(await age.generateIdentity());
    stack = await lab.stack("migration");
    await Promise.all([stack.write(fleet).up(), lab.sandbox.addDataStore("second")]);
    await lab.settled(acme.namespace, "acme-md0", 1);
    workers = await lab.names("Machine", acme.namespace);
    admin = await lab.sandbox.tenantKubeconfig(acme.namespace, acme.name);
    await writes("create", "configmap", "before");
  });

  test.step("refuses a DataStore that is the same etcd under another name, whatever it is told to overwrite", async () => {
    const { apiVersion, kind, spec } = await lab.get("DataStore", undefined, "tenant-root");
    const endpoints = spec.endpoints.map((endpoint) => endpoint.replace("127.0.0.1", "localhost"));
    await lab.create({ apiVersion, kind, metadata: { name: "alias" }, spec: { ...spec, endpoints } });
    await eventually(async () => assert.ok((await lab.get("DataStore", undefined, "alias")).status.ready));
    const { problems } = await migrate(1, "alias", "--skip-backup", "--overwrite");
    assert.match(problems[0], /tenant-root and alias describe the same servers/);
  });

  test.step("is refused during a freeze, before it asks", async () => {
    stack.write(`${fleet}    maintenance: {freezes: [{from: 2020-01-01, to: 2199-12-31}]}\n`);
    const flags = ["--datastore=second", "--skip-backup", `--stack=${stack.name}`];
    const { status, output } = await stack.cli("migrate", "acme", ...flags);
    stack.write(fleet);
    assert.deepEqual([status, /acme is outside its maintenance window/.test(output)], [1, true], output);
  });

  test.step("puts the tenant back when the copy fails, and leaves the files alone", async () => {
    await lab.sandbox.setFault({ kind: "migration-fails" });
    const { problems } = await migrate(1, "second", "--skip-backup");
    assert.match(problems.join("\n"), /Job failed[^]*still in tenant-root, and takes writes again/);
    await writes("create", "configmap", "after-failure");
    assert.deepEqual([text(), await asked(), await lab.list("Job")], [fleet, "tenant-root", []]);
  });

  test.step("takes a backup, and says that the tenant is read-only, which it stays after a kill", async () => {
    await lab.sandbox.setFault({ kind: "migration-stalls" });
    const first = start("second", "--recipient", recipient, "--backup-to", "acme.age");
    await untilSaid(first, /acme is read-only/);
    await killCommand(first);
    assert.match(readFileSync(join(stack.dir, "acme.age"), "latin1"), /^age-encryption\.org/);
    await eventually(async () => {
      assert.match((await inTenant("create", "configmap", "no", "--dry-run=server")).stderr, /freezing mode/);
    });
    assert.equal((await inTenant("get", "configmap", "before")).status, 0);
    const { stdout } = await stack.cli("status", "--stack", stack.name, "--json");
    assert.match(stdout, /read-only[^"]*second[^]*talos-fleet migrate/);
  });

  test.step("does not let an update move the tenant back, while neither files nor state know of the move", async () => {
    await eventually(async () => assert.equal((await inner()).status.storage.dataStoreName, "second"));
    const { status, output } = await stack.write(verbose(fleet)).tryUp();
    stack.write(fleet);
    assert.notEqual(status, 0);
    assert.match(output, /"second" cannot become "tenant-root" by an edit/);
    assert.equal(await asked(), "second");
  });

  test.step("finishes when it is run again, and names what is left and which kubelets to restart", async () => {
    const report = await migrate(0, "second");
    const keys = (await lab.sandbox.dataStoreKeys("tenant-root", prefix)).length;
    const schema = dataStoreSchema(acme);
    assert.deepEqual(report, {
      ...{ done: true, tenant: "tenant-acme/acme", from: "tenant-root", to: "second", resumed: true },
      ...{ backup: "acme.age", overwrites: false, file: join("stacks", stack.name, "fleet.yaml"), workers },
      leftBehind: { dataStore: "tenant-root", schema, user: schema, prefix, keys },
      pending: [],
    });
    assert.equal(text(), on("second"));
    await writes("delete", "configmap", "before");
    assert.deepEqual(await configMaps("second"), ["after-failure"]);
    assert.deepEqual(await configMaps("tenant-root"), ["after-failure", "before"]);
    assert.doesNotMatch(Object.keys((await inner()).metadata.annotations).join(), /migration/);
  });

  test.step("leaves nothing for the next update, which refuses the old files", async () => {
    assert.deepEqual(await stack.changes(), []);
    const { status, output } = await stack.write(fleet).tryUp();
    assert.notEqual(status, 0);
    assert.match(output, /"second" cannot become "tenant-root".*migrate tenant-acme\/acme --datastore tenant-root/);
    assert.equal(await asked(), "second");
  });

  test.step("moves back only over erased keys, so that nothing deleted returns, and applies no other edit", async () => {
    stack.write(verbose(on("second")));
    const { problems } = await migrate(1, "tenant-root", "--skip-backup");
    assert.match(problems[0], /already has \d+ keys.*--overwrite/);
    const report = await migrate(0, "tenant-root", "--skip-backup", "--overwrite");
    assert.deepEqual([report.overwrites, report.pending], [true, ["KamajiControlPlane tenant-acme/acme/acme"]]);
    assert.deepEqual(await configMaps("tenant-root"), ["after-failure"]);
    assert.equal(text(), verbose(on("tenant-root")));
    assert.doesNotMatch(JSON.stringify((await inner()).spec), /--v=2/);
    assert.deepEqual(await lab.names("Machine", acme.namespace), workers);
  });
});
