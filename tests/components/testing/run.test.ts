import assert from "node:assert/strict";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { deployFleet, InvalidInput, renderFleet, TenantCluster, WorkerPool } from "../../../components";
import { mockJoinInputs, mockTokens, runWithMocks, valueOf } from "../../../components/testing";
import { declareEverything, tenantArgs } from "../../support/programs";
import { poolFleet, resolved } from "../../support/fleets";

const tenant = (more = {}, opts = {}) => new TenantCluster("acme", { ...tenantArgs, ...more }, opts);
const machineConfig = (run) => run.object("TalosConfigTemplate").spec.template.spec.data;
const idsOf = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.namespace}/${metadata.name}`).sort();

describe("runWithMocks", () => {
  it("runs every component to its end, with no warning", async () => {
    const { resources, warnings } = await runWithMocks(declareEverything);
    const names = (suffix) => resources.map(({ name }) => name).filter((name) => name.endsWith(suffix));
    // Each of these is the last resource of its component.
    assert.deepEqual(names("/deletion-protection").sort(), ["acme/deletion-protection", "parts/deletion-protection"]);
    assert.equal(resources.filter(({ type }) => type.endsWith(":MachineHealthCheck")).length, 3);
    assert.deepEqual(warnings, []);
  });

  it("declares the objects of a fleet that `render` shows", async () => {
    const fleet = resolved(poolFleet({}, {}, { addons: { certManager: { enabled: true } } }));
    const { objects } = await runWithMocks(() => deployFleet(fleet, new k8s.Provider("management")));
    assert.deepEqual(idsOf(objects), idsOf(renderFleet(fleet)));
  });

  it("gives workers the default run-time inputs, and marks their config as secret", async () => {
    const run = await runWithMocks(tenant);
    assert.deepEqual(await valueOf(run.result.controlPlane.join), mockJoinInputs);
    const { token } = await valueOf(run.result.secrets.tokens);
    assert.match(token, /^[a-z0-9]{6}\.[a-z0-9]{16}$/);
    for (const value of [token, ...Object.values(mockJoinInputs)]) assert.ok(machineConfig(run).includes(value), value);
    assert.deepEqual(run.resources.find(({ name }) => name === "acme/md0/config").secretInputs, ["spec"]);
  });

  it("reads the given objects in place of the defaults, in their namespace only", async () => {
    const secret = (namespace, token) => ({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { namespace, name: "old-talos-secrets" },
      stringData: { ...mockTokens, token },
    });
    const pool = () => new WorkerPool("extra", { name: "extra", cluster: { name: "old", namespace: "here" } });
    const live = [secret("there", "others.0123456789abcdef"), secret("here", "theirs.0123456789abcdef")];
    assert.match(machineConfig(await runWithMocks(pool, { live })), /theirs\.0123456789abcdef/);
    assert.ok(machineConfig(await runWithMocks(pool)).includes(mockTokens.token));
  });

  it("keeps what an earlier run saved, and collects warnings", async () => {
    const first = await runWithMocks(tenant);
    const metadata = { namespace: "tenant-acme", name: "acme" };
    const live = [{ apiVersion: "v1", kind: "Service", metadata, spec: { clusterIP: "10.96.7.7" } }];
    assert.match(machineConfig(await runWithMocks(tenant, { live })), /10\.96\.7\.7/);
    const second = await runWithMocks(tenant, { live, after: first });
    assert.equal(machineConfig(second), machineConfig(first));
    assert.match(second.warnings.join("\n"), /the address of Service tenant-acme\/acme changed/);
  });

  it("forgets what a run between has deleted", async () => {
    const cloned = await runWithMocks(() => tenant({ catalog: {} }));
    const deleted = await runWithMocks(() => undefined, { after: cloned });
    const [again, fresh] = [await runWithMocks(tenant, { after: deleted }), await runWithMocks(tenant)];
    assert.deepEqual(again.object("KubevirtMachineTemplate"), fresh.object("KubevirtMachineTemplate"));
  });

  it("tells two objects of one name apart by their namespaces", async () => {
    const run = await runWithMocks(() =>
      ["a", "b"].map((namespace) => new k8s.core.v1.ConfigMap(namespace, { metadata: { namespace, name: "notes" } })),
    );
    assert.equal(run.object("ConfigMap", "b/notes").metadata.namespace, "b");
  });

  it("leaves run-time inputs unknown in a preview", async () => {
    const run = await runWithMocks(tenant, { preview: true });
    assert.equal(await valueOf(run.result.controlPlane.join), undefined);
    assert.equal(run.object("MachineDeployment").metadata.name, "acme-md0");
  });

  it("gives the program its config, names and mocks, and keeps them from the next run", async () => {
    const program = () => ({
      where: `${pulumi.getProject()}/${pulumi.getStack()}`,
      size: new pulumi.Config().get("size"),
      id: new k8s.core.v1.Namespace("own", {}, { hooks: { beforeCreate: [() => undefined] } }).id,
    });
    const newResource = ({ name }) => (name === "own" ? { id: "given", state: {} } : undefined);
    const runs = await Promise.all([
      runWithMocks(program, { project: "p", stack: "s", config: { size: "3" }, newResource }),
      runWithMocks(program),
    ]);
    assert.deepEqual(await valueOf(runs.map(({ result }) => result)), [
      { where: "p/s", size: "3", id: "given" },
      { where: "project/stack", size: undefined, id: "own" },
    ]);
    assert.equal(pulumi.runtime.getMonitor(), undefined);
  });

  it("takes the current folder for the project's, where the fleet program looks for its files", async () => {
    assert.equal((await runWithMocks(pulumi.runtime.getRootDirectory)).result, process.cwd());
  });

  it("rejects with the program's first error, however late it comes", async () => {
    const listeners = process.listeners("unhandledRejection");
    await assert.rejects(
      runWithMocks(() => tenant({ version: "nine" })),
      InvalidInput,
    );
    await assert.rejects(
      runWithMocks(() => tenant({ seed: { token: pulumi.output("short") } })),
      /seed\.token/,
    );
    await assert.rejects(
      runWithMocks(() => tenant({}, { transforms: [() => undefined] })),
      /Only the engine applies transforms/,
    );
    // The pool's stamp names a golden, which the second run no longer has.
    const after = await runWithMocks(() => tenant({ catalog: {} }));
    await assert.rejects(runWithMocks(tenant, { after }), InvalidInput);
    assert.deepEqual(process.listeners("unhandledRejection"), listeners);
  });

  it("says what is wrong with a lookup or an option", async () => {
    const run = await runWithMocks(tenant);
    assert.throws(() => run.object("Cluster", "other"), /no Cluster other\. Of that kind it has: tenant-acme\/acme/);
    assert.throws(() => run.object("Secret"), /more than one Secret/);
    await assert.rejects(runWithMocks(tenant, { live: [{ kind: "Secret" }] }), /live\[0\]: Give the object apiVersion/);
    await assert.rejects(runWithMocks(tenant, { after: { ...run } }), /after: This is not a run/);
  });
});
