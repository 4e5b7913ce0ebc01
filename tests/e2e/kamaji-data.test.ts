import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { controlPlane, NAMESPACE, object } from "../sandbox/tenant";
import { hibernation } from "./kamaji-data/hibernation";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

describe("the simulated Kamaji and a tenant's data", function () {
  const lab = useLab(this, { tenantApis: 3 });
  const test = sequence();
  const keySecrets = ["acme-ca", "acme-front-proxy-ca-certificate", "acme-sa-certificate"];
  const marker = "/lab_acme/configmaps/default/marker";
  let admin, token;

  const inLab = (item) => ({ ...item, metadata: { ...item.metadata, namespace: NAMESPACE } });
  const inner = () => lab.get("TenantControlPlane", NAMESPACE, "acme");
  const becomes = (status, dataStore = "tenant-root") =>
    eventually(async () => {
      const { kubernetesResources, storage } = (await inner()).status;
      assert.deepEqual([kubernetesResources.version.status, storage.dataStoreName], [status, dataStore]);
    });
  const change = (spec) => lab.patch("KamajiControlPlane", NAMESPACE, "acme", { spec });
  const annotate = (annotations) => lab.patch("TenantControlPlane", NAMESPACE, "acme", { metadata: { annotations } });
  const inTenant = (...args) => lab.kubectl(["--kubeconfig", admin, ...args]);
  const keysIn = (dataStore) => lab.sandbox.dataStoreKeys(dataStore, "/lab_acme/");
  const job = async () => (await lab.list("Job", "kamaji-system"))[0];

  /** As a pod would, with no client certificate. */
  function withToken() {
    const config = load(readFileSync(admin, "utf8"));
    config.users[0].user = { token };
    writeFileSync(`${admin}.token`, JSON.stringify(config));
    return lab.kubectl(["--kubeconfig", `${admin}.token`, "get", "--raw", "/api"]);
  }

  before(async () => {
    await lab.create(object("v1", "Namespace", NAMESPACE), ...controlPlane("acme").map(inLab));
    await Promise.all([becomes("Ready"), lab.sandbox.addDataStore("second")]);
    admin = join(lab.dir, "admin.kubeconfig");
    writeFileSync(admin, readFileSync(await lab.sandbox.tenantKubeconfig(NAMESPACE, "acme")));
    await inTenant("create", "configmap", "marker");
    await inTenant("create", "serviceaccount", "app");
    token = (await inTenant("create", "token", "app")).stdout.trim();
  });

  test.step("keeps the tenant's keys in its DataStore, under its schema", async () => {
    assert.ok((await keysIn("tenant-root")).includes(marker));
    assert.deepEqual(await keysIn("second"), []);
    assert.deepEqual((await lab.get("DataStore", undefined, "tenant-root")).status.usedBy, ["lab/acme"]);
  });

  test.step("leaves a paused tenant's Deployment to others, and then takes it back", async () => {
    await annotate({ "kamaji.clastix.io/paused": "" });
    await eventually(async () => {
      // Until Kamaji has seen the pause, it puts the number back.
      await lab.patch("Deployment", NAMESPACE, "acme", { spec: { replicas: 0 } });
      assert.ok(!(await lab.get("Deployment", NAMESPACE, "acme")).status.replicas);
    });
    assert.notEqual((await inTenant("get", "--raw", "/api")).status, 0);
    await becomes("Ready");
    await annotate({ "kamaji.clastix.io/paused": null });
    await eventually(async () => assert.equal((await withToken()).status, 0));
  });

  test.step("stays frozen after a failed migration, until the old DataStore is named again", async () => {
    await lab.sandbox.setFault({ kind: "migration-stalls" });
    await annotate({ "kamaji.clastix.io/migration-timeout": "50ms" });
    await change({ dataStoreName: "second" });
    await eventually(async () => assert.equal((await job()).status.conditions.at(-1).type, "Failed"));
    await becomes("Migrating");
    await eventually(async () => assert.match((await inTenant("label", "cm/marker", "a=b")).stderr, /freezing mode/));
    assert.equal((await inTenant("-n", "kube-system", "create", "configmap", "passes")).status, 0);
    await change({ dataStoreName: "tenant-root" });
    await eventually(async () => assert.equal((await inTenant("label", "cm/marker", "b=c")).status, 0));
    await lab.sandbox.clearFaults();
  });

  test.step("replaces a Job whose arguments differ, moves the keys, and leaves the old ones and the Job", async () => {
    await annotate({ "kamaji.clastix.io/migration-timeout": null });
    await change({ dataStoreName: "second" });
    await becomes("Ready", "second");
    await eventually(async () => assert.equal((await inTenant("delete", "configmap", "marker")).status, 0));
    assert.ok((await keysIn("tenant-root")).includes(marker));
    assert.ok(!(await keysIn("second")).includes(marker));
    assert.equal((await job()).status.succeeded, 1);
  });

  test.step("stops the API server at zero replicas", async () => {
    await change({ replicas: 0 });
    await becomes("Sleeping", "second");
    assert.notEqual((await inTenant("get", "--raw", "/api")).status, 0);
    await eventually(async () => assert.ok(!(await lab.get("KamajiControlPlane", NAMESPACE, "acme")).status.ready));
  });

  test.step("erases a deleted tenant, whose successor takes up the keys and data that it finds", async () => {
    const secrets = await Promise.all(keySecrets.map((name) => lab.get("Secret", NAMESPACE, name)));
    await lab.live.delete(lab.kinds.Cluster, { namespace: NAMESPACE, name: "acme" });
    await eventually(async () => {
      assert.deepEqual(await lab.names("Secret", NAMESPACE, { "kamaji.clastix.io/name": "acme" }), []);
      assert.deepEqual(await lab.names("Cluster", NAMESPACE), []);
    });
    assert.deepEqual(await keysIn("second"), []);

    const returning = controlPlane("acme").filter(({ kind }) => /Cluster$|ControlPlane$/.test(kind));
    const copies = secrets.map(({ metadata, data }) => object("v1", "Secret", metadata.name, { data }));
    await lab.create(...[...copies, ...returning].map(inLab));
    await becomes("Ready");
    assert.equal((await inTenant("get", "configmap", "marker")).status, 0);
    assert.equal((await withToken()).status, 0);
  });

  test.step("restarts the API server with a new service-account key, which voids old tokens", async () => {
    const annotations = { "certs.kamaji.clastix.io/rotate": "" };
    await lab.patch("Secret", NAMESPACE, "acme-sa-certificate", { metadata: { annotations } });
    await eventually(async () => assert.match((await withToken()).stderr, /Unauthorized|must be logged in/));
  });

  describe("hibernation, on the real engine and Cluster API", () => hibernation(lab));
});
