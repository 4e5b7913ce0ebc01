import assert from "node:assert/strict";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run } from "../../e2e/support/run";
import { projectRoot } from "../../support/shared-data";

/** Each case is a process of its own, as a user's test is, whose kubeconfig names a server that this file starts. */
describe("a unit test beside an ambient kubeconfig", () => {
  let dir, server, connections;
  const file = (name) => join(dir, name);

  beforeEach(async () => {
    dir = mkdtempSync(join(tmpdir(), "talos-fleet-ambient-"));
    connections = 0;
    server = createServer((_, response) => response.writeHead(404).end()).on("connection", () => connections++);
    await once(server.listen(0, "127.0.0.1"), "listening");
    const cluster = { server: `http://127.0.0.1:${server.address().port}`, "insecure-skip-tls-verify": true };
    const kubeconfig = {
      clusters: [{ name: "ambient", cluster }],
      users: [{ name: "ambient", user: { token: "test" } }],
      contexts: [{ name: "ambient", context: { cluster: "ambient", user: "ambient" } }],
      "current-context": "ambient",
    };
    writeFileSync(file("kubeconfig"), JSON.stringify(kubeconfig));
  });

  afterEach(() => {
    server.close();
    rmSync(dir, { recursive: true });
  });

  async function observe(body) {
    const script = `
      const fs = require("node:fs");
      for (const [module, name] of [[fs, "readFileSync"], [fs, "readFile"], [fs.promises, "readFile"]]) {
        const read = module[name];
        module[name] = (path, ...rest) => {
          if (path === process.env.KUBECONFIG) fs.writeFileSync(${JSON.stringify(file("was-read"))}, "");
          return read(path, ...rest);
        };
      }
      const assert = require("node:assert/strict");
      const pulumi = require("@pulumi/pulumi");
      const fleet = require("pulumi-talos-fleet");
      const tenant = { name: "acme", namespace: "tenant-acme", platform: { dataStore: "root" } };
      const pool = { name: "extra", cluster: { name: "old", namespace: "tenant-old" } };
      (async () => { ${body}; console.log("finished"); })();`;
    const env = { ...process.env, KUBECONFIG: file("kubeconfig"), HOME: dir };
    const { status, output } = await run(process.execPath, ["-e", script], { cwd: projectRoot, env });
    assert.equal(status, 0, output);
    assert.match(output, /^finished$/m);
    return { dialled: connections > 0, read: existsSync(file("was-read")) };
  }

  it("would notice a read of that cluster", async () => {
    const seen = await observe(`
      const { live } = require("./dist/components/runtime/connection").siteOf(undefined);
      await live.get({ apiVersion: "v1", kind: "Namespace" }, { name: "any" })`);
    assert.deepEqual(seen, { dialled: true, read: true });
  });

  it("reads and dials nothing under runWithMocks, and exits cleanly after a run that failed", async () => {
    const seen = await observe(`
      const { runWithMocks } = require("./dist/components/testing");
      const provider = () => new (require("@pulumi/kubernetes").Provider)("management");
      const after = await runWithMocks(() => {
        new fleet.TenantCluster("acme", { ...tenant, adopted: {}, catalog: new fleet.GoldenImageCatalog("images", {}) });
        new fleet.WorkerPool("extra", pool);
        fleet.deployFleet(fleet.requireFleet("stacks/production"), provider());
      });
      assert.ok(after.objects.length > 100);
      await assert.rejects(runWithMocks(() => new fleet.TenantCluster("acme", tenant), { after }), fleet.InvalidInput)`);
    assert.deepEqual(seen, { dialled: false, read: false });
  });

  it("fails at once under setMocks alone, names the helper, and reads and dials nothing", async () => {
    const seen = await observe(`
      await pulumi.runtime.setMocks({ newResource: ({ name, inputs }) => ({ id: name, state: inputs }), call: () => ({}) });
      const ref = { name: "acme", namespace: "tenant-acme" };
      for (const declare of [
        () => new fleet.TenantCluster("acme", tenant),
        () => new fleet.WorkerPool("extra", pool),
        () => new fleet.TalosSecrets("acme", { ...ref, adopted: {} }),
        () => new fleet.GoldenImageCatalog("images", {}),
        () => fleet.enableTeardown(),
      ])
        assert.throws(declare, /runWithMocks from "pulumi-talos-fleet.testing"/);
      // What needs neither hook nor cluster works.
      assert.throws(() => new fleet.TenantCluster("bad", { ...tenant, version: "nine" }), fleet.InvalidInput);
      assert.equal(await new fleet.TalosPki("acme", ref).caSecretName.promise(), "acme-talos-ca")`);
    assert.deepEqual(seen, { dialled: false, read: false });
  });
});
