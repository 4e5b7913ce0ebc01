import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { load } from "js-yaml";
import { readBootstrapTokens, readTokens } from "../../components/live/identity";
import { platform } from "../support/fleets";
import { killedFirstUp } from "./recovery/first-up";
import { whileRunning } from "./recovery/killing";
import { useLab } from "./support/lab";
import { killTree } from "./support/processes";
import { eventually, run } from "./support/run";
import { sequence } from "./support/sequence";

const cut = { namespace: "tenant-cut", name: "cut" };
const { namespace } = cut;
const oldFactory = "https://old.example.test";

const fleetOf = (pool = {}, settings = {}) => ({
  platform: { ...platform, createNamespaces: true, protectPools: true, ...settings },
  tenants: [
    {
      ...cut,
      tokens: { bootstrapGeneration: 2, talosGeneration: 2 },
      talos: { patches: [{ file: "time.patch" }] },
      registryCredentials: { "registry.example.test": { secretName: "login", namespace: "default" } },
      nodeGroups: { md0: { minReplicas: 1, ...pool } },
    },
  ],
});

describe("recovery", function () {
  const lab = useLab(this);
  const test = sequence();
  let stack, firstTokens, before_;

  const fleetOnDisk = () => load(readFileSync(join(stack.fleetDir, "fleet.yaml"), "utf8"));
  const adopt = () => stack.cli("adopt", "--all", "--yes", "--json", "--stack", stack.name);

  /** Starts `pulumi up`, and returns once `reached` passes. */
  async function upUntil(reached) {
    const args = ["up", "--yes", "--skip-preview", "--continue-on-error", "--non-interactive", "--stack", stack.name];
    const running = run("pulumi", args, { cwd: stack.dir, env: stack.env });
    let printed = "";
    running.child.stdout.on("data", (text) => (printed += text));
    await whileRunning(running, () => reached(printed));
    return { running };
  }

  async function killAt(reached) {
    const { running } = await upUntil(reached);
    assert.equal((await killTree(running)).status, null);
    // A kill can leave the file backend's note on a checkpoint empty. docs/reference/locking.md gives this remedy.
    const backend = fileURLToPath(stack.env.PULUMI_BACKEND_URL);
    await run("find", [backend, "-name", "*.attrs", "-empty", "-delete"]);
    const cancelled = await stack.pulumi("cancel", "--yes");
    assert.equal(cancelled.status, 0, cancelled.output);
  }

  async function loseState() {
    const empty = JSON.parse(await stack.state());
    delete empty.deployment.resources;
    writeFileSync(join(stack.dir, "empty.json"), JSON.stringify(empty));
    assert.equal((await stack.pulumi("stack", "import", "--file", "empty.json")).status, 0);
  }

  async function snapshot() {
    const plane = await lab.get("KamajiControlPlane", namespace, cut.name);
    const templates = await lab.list("TalosConfigTemplate", namespace);
    return {
      tokens: await readTokens(lab.live, cut),
      sent: await readBootstrapTokens(lab.live, cut),
      plane: [plane.metadata.uid, plane.spec],
      templates: templates.map(({ metadata, spec }) => [metadata.uid, spec]),
      pool: (await lab.get("MachineDeployment", namespace, "cut-md0")).spec.template,
    };
  }

  before(async () => {
    stack = await lab.stack("cut", { checkpoints: true });
    stack.write(fleetOf({}, { workerDefaults: { imageFactoryURL: oldFactory } }));
    stack.write({ machine: { time: { bootTimeout: "7m" } } }, "time.patch");
    const stringData = { username: "robot", password: "hunter2" };
    await lab.create({ ...lab.kinds.Secret, metadata: { namespace: "default", name: "login" }, stringData });
  });

  test.step("keeps the first secrets through runs that are killed at several points", async () => {
    // Each fault holds the run open, so that the kill cannot come too late.
    for (const kind of ["certificate-stalls", "control-plane-stalls"]) await lab.sandbox.setFault({ kind, namespace });
    await killAt((printed) => assert.match(printed, /RandomPassword.* created/));
    await killAt(async () => assert.ok(await readTokens(lab.live, cut)));
    firstTokens = await readTokens(lab.live, cut);
    await lab.sandbox.clearFaults("certificate-stalls");
    await killAt(async () => assert.ok(await lab.get("KamajiControlPlane", namespace, cut.name)));
    assert.deepEqual(await readTokens(lab.live, cut), firstTokens);
  });

  // Should a step fail with its fault still set, no later one waits for that.
  test.prepare(() => lab.sandbox.clearFaults("certificate-stalls"));

  test.step("converges on them after the API server restarts during the next run", async () => {
    const { uid } = (await lab.get("KamajiControlPlane", namespace, cut.name)).metadata;
    const { running } = await upUntil((printed) => assert.match(printed, /KamajiControlPlane.* (creat|updat)ing/));
    await lab.sandbox.restartApiServer(3);
    await lab.sandbox.clearFaults("control-plane-stalls");
    await running;
    // Cluster API's webhooks come back some time after the API server.
    await eventually(async () => {
      const probe = ["annotate", "cluster", cut.name, "-n", namespace, "probe=1", "--dry-run=server"];
      assert.equal((await lab.kubectl(probe)).status, 0);
    });

    await stack.up();
    before_ = await snapshot();
    const { tokens, sent, plane, templates } = before_;
    assert.deepEqual([tokens, sent.length, sent[1].token], [firstTokens, 2, firstTokens.bootstrapToken]);
    assert.deepEqual([plane[0], templates.length], [uid, 1]);
    for (const secret of Object.values(tokens)) assert.ok(templates[0][1].template.spec.data.includes(secret));
    assert.deepEqual(await stack.changes(), []);
  });

  test.prepare(() => lab.sandbox.clearFaults());

  test.step("stops up after a lost state before it touches a secret, and points to adopt", async () => {
    await loseState();
    // Only the lost state knew the default that the pool was stamped with.
    const result = await stack.write(fleetOf()).tryUp();
    assert.notEqual(result.status, 0);
    assert.match(result.output, /talos-fleet adopt/);
    assert.deepEqual(await snapshot(), before_);
  });

  test.step("refuses to adopt from files that would roll a pool, and names the edit", async () => {
    stack.write(fleetOf({ diskSize: "30Gi" }));
    const result = await adopt();
    assert.equal(result.status, 1, result.output);
    assert.match(JSON.parse(result.stdout).problems[0], /diskSize is "30Gi" in the fleet and "20Gi" on the cluster/);
  });

  test.step("recovers the tenant with its tokens, their history, its schema and its stamp", async () => {
    stack.write(fleetOf());
    // The pool must take its login from its template, which cannot change.
    await lab.patch("Secret", "default", "login", { stringData: { password: "another" } });
    const result = await adopt();
    assert.equal(result.status, 0, result.output);
    assert.deepEqual(await snapshot(), before_);
    assert.equal(fleetOnDisk().tenants[0].nodeGroups.md0.stamp.imageFactoryURL, oldFactory);
    const state = await stack.state();
    assert.match(state, /tenant-cut\/cut\/deletion-protection/);
    for (const secret of [...Object.values(before_.tokens), "hunter2"]) assert.ok(!state.includes(secret.slice(-16)));
  });

  test.step("refuses to roll a recovered tenant unseen, if its state is lost once more", async () => {
    const fleet = fleetOnDisk();
    fleet.tenants[0].nodeGroups.md0.diskSize = "30Gi";
    await loseState();
    const refused = await stack.write(fleet).pulumi("preview");
    assert.notEqual(refused.status, 0);
    assert.match(refused.output, /cut-md0 runs, this stack does not know it yet.*talos-fleet adopt/);
  });

  describe("from a killed first up", () => killedFirstUp(lab));
});
