import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { readBootstrapTokens, readTokens } from "../../components/identity/live";
import { kinds } from "../../components/values/kinds";
import { golden, platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually, run } from "./support/run";

const acme = { namespace: "tenant-acme", name: "acme" };

describe("recovery", function () {
  const lab = useLab(this);
  const fleetOf = (tenant, rest = {}) => ({
    platform: { ...platform, createNamespaces: true },
    tenants: [tenant],
    ...rest,
  });
  const exists = (kind, namespace) => async () => assert.notEqual((await lab.list(kind, namespace)).length, 0);

  /** Starts `pulumi up` in a process group of its own, and returns once `reached` passes. */
  async function upUntil(stack, reached) {
    const args = ["up", "--yes", "--skip-preview", "--continue-on-error", "--non-interactive", "--stack", stack.name];
    const running = run("pulumi", args, { cwd: stack.dir, env: stack.env, detached: true });
    let printed = "";
    running.child.stdout.on("data", (text) => (printed += text));
    await Promise.race([eventually(() => reached(printed), 600), running.then(({ output }) => assert.fail(output))]);
    return { running };
  }

  /** Asserts that the Secret, the tenant's payload and each template hold these tokens, and that nothing is pending. */
  async function converged(stack, tenant, tokens) {
    assert.deepEqual(await readTokens(lab.live, tenant), tokens);
    assert.deepEqual(await readBootstrapTokens(lab.live, tenant), [{ token: tokens.bootstrapToken, revoked: false }]);
    const [template, ...others] = await lab.list("TalosConfigTemplate", tenant.namespace);
    assert.deepEqual(others, []);
    for (const secret of Object.values(tokens)) assert.ok(template.spec.template.spec.data.includes(secret));
    assert.deepEqual(await stack.changes(), []);
  }

  it("converges with the same secrets after pulumi up is killed at several points", async () => {
    const tenant = { namespace: "tenant-killed", name: "killed" };
    const stack = (await lab.stack("killed", { checkpoints: true })).write(
      fleetOf(
        { ...tenant, nodeGroups: { md0: { osImage: { builtin: {} } } } },
        { catalog: { images: [golden("v1.13.5"), golden()] } },
      ),
    );
    const killAt = async (reached) => {
      const { running } = await upUntil(stack, reached);
      process.kill(-running.child.pid, "SIGKILL");
      assert.equal((await running).status, null);
      assert.equal((await stack.pulumi("cancel", "--yes")).status, 0);
    };
    // Each fault holds the run open, so that the kill cannot come too late.
    for (const kind of ["certificate-stalls", "control-plane-stalls", "import-held"])
      await lab.sandbox.setFault({ kind });

    await killAt((printed) => assert.match(printed, /RandomPassword.* created/));
    await killAt(async () => assert.ok(await readTokens(lab.live, tenant)));
    const tokens = await readTokens(lab.live, tenant);
    await lab.sandbox.clearFaults("certificate-stalls");
    await killAt(exists("KamajiControlPlane", tenant.namespace));
    const { uid } = (await lab.get("KamajiControlPlane", tenant.namespace, tenant.name)).metadata;
    await lab.sandbox.clearFaults("control-plane-stalls");
    await killAt((printed) => assert.match(printed, /join-inputs-1 .*created/));
    await lab.sandbox.clearFaults();

    await stack.up();
    await converged(stack, tenant, tokens);
    assert.equal((await lab.get("KamajiControlPlane", tenant.namespace, tenant.name)).metadata.uid, uid);
  });

  it("converges with the same secrets after the API server restarts during an update", async () => {
    const tenant = { namespace: "tenant-cut", name: "cut" };
    const stack = (await lab.stack("cut", { checkpoints: true })).write(fleetOf(tenant));
    await lab.sandbox.setFault({ kind: "control-plane-stalls", namespace: tenant.namespace });
    const { running } = await upUntil(stack, async () => assert.ok(await readTokens(lab.live, tenant)));
    const tokens = await readTokens(lab.live, tenant);
    await lab.sandbox.restartApiServer(3);
    await lab.sandbox.clearFaults();
    await running;

    // Cluster API's webhooks come back some time after the API server.
    await eventually(() => stack.up(), 400);
    await converged(stack, tenant, tokens);
  });

  describe("of a lost state", () => {
    const declared = {
      ...acme,
      tokens: { bootstrapGeneration: 2, talosGeneration: 2 },
      nodeGroups: { md0: { minReplicas: 1 } },
    };
    let stack, before_;

    const file = () => join(stack.fleetDir, "fleet.yaml");
    const adopt = (...args) => stack.cli("adopt", "--all", "--yes", "--json", "--stack", stack.name, ...args);

    async function loseState() {
      const empty = JSON.parse(await stack.state());
      delete empty.deployment.resources;
      writeFileSync(join(stack.dir, "empty.json"), JSON.stringify(empty));
      assert.equal((await stack.pulumi("stack", "import", "--file", "empty.json")).status, 0);
    }

    async function snapshot() {
      const plane = await lab.get("KamajiControlPlane", acme.namespace, acme.name);
      const templates = await lab.list("TalosConfigTemplate", acme.namespace);
      return {
        tokens: await readTokens(lab.live, acme),
        sent: await readBootstrapTokens(lab.live, acme),
        plane: [plane.metadata.uid, plane.spec],
        templates: templates.map(({ metadata, spec }) => [metadata.uid, spec]),
        pool: (await lab.get("MachineDeployment", acme.namespace, "acme-md0")).spec.template,
      };
    }

    before(async () => {
      stack = await lab.stack("lost");
      const fleet = fleetOf(declared);
      await stack
        .write({
          ...fleet,
          platform: { ...fleet.platform, workerDefaults: { imageFactoryURL: "https://old.example.test" } },
        })
        .up();
      before_ = await snapshot();
      await loseState();
      // Only the lost state knew the default that the pool was stamped with.
      stack.write(fleet);
    });

    it("stops up before it touches a secret, and points to adopt", async () => {
      const result = await stack.tryUp();
      assert.notEqual(result.status, 0);
      assert.match(result.output, /talos-fleet adopt/);
      assert.deepEqual(await snapshot(), before_);
    });

    it("refuses to adopt from files that would roll a pool, and names the edit", async () => {
      stack.write(fleetOf({ ...declared, nodeGroups: { md0: { diskSize: "30Gi" } } }));
      const result = await adopt();
      assert.equal(result.status, 1, result.output);
      assert.match(JSON.parse(result.stdout).problems[0], /diskSize is "30Gi" in the fleet and "20Gi" on the cluster/);
    });

    it("recovers the tenant with its tokens, their history, its schema and its stamp", async () => {
      stack.write(fleetOf(declared));
      const result = await adopt();
      assert.equal(result.status, 0, result.output);
      assert.deepEqual(await snapshot(), before_);
      assert.equal(
        load(readFileSync(file(), "utf8")).tenants[0].nodeGroups.md0.stamp.imageFactoryURL,
        "https://old.example.test",
      );
      assert.deepEqual(await stack.changes(), []);
    });

    it("does so again after a later rotation and a reissued CA, which up alone would not survive", async () => {
      const fleet = load(readFileSync(file(), "utf8"));
      fleet.tenants[0].tokens.bootstrapGeneration = 3;
      await stack.write(fleet).up();
      const ca = { namespace: acme.namespace, name: "acme-talos-ca" };
      await lab.live.patch(kinds.Certificate, ca, { spec: { duration: "87000h0m0s" } });
      await eventually(async () => assert.equal((await lab.live.get(kinds.Certificate, ca)).status.revision, 2));
      const rotated = await snapshot();
      await loseState();

      const refused = await stack.tryUp();
      assert.match(refused.output, /new values for bootstrapToken would lock every worker out/);
      assert.deepEqual(await snapshot(), rotated);
      const result = await adopt();
      assert.equal(result.status, 0, result.output);
      assert.deepEqual(await snapshot(), rotated);
      assert.ok(!(await stack.state()).includes(rotated.tokens.clusterSecret));
    });

    it("stops up from rolling a recovered tenant unseen, if its state is lost once more", async () => {
      const fleet = load(readFileSync(file(), "utf8"));
      fleet.tenants[0].nodeGroups.md0.diskSize = "30Gi";
      const before = await snapshot();
      await loseState();
      const refused = await stack.write(fleet).tryUp();
      assert.match(refused.output, /acme-md0 runs, this stack does not know it yet.*talos-fleet adopt/);
      const { tokens, pool } = await snapshot();
      assert.deepEqual([tokens, pool], [before.tokens, before.pool]);
    });
  });
});
