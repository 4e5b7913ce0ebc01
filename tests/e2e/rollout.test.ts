import assert from "node:assert/strict";
import { golden, platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";

const namespace = "tenants";

describe("rollout, on the real engine and Cluster API", function () {
  const lab = useLab(this, { tenantApis: 3 });
  let stack, original, firstWorkers;

  const names = ["one", "scout", "two"];
  /** The golden of the given Talos is the only one, so a change of version also drops a golden that is in use. */
  const fleet = (version, paused?) => ({
    platform: { ...platform, createNamespaces: true },
    catalog: { images: [golden(version)] },
    tenants: names.map((name) => ({
      ...{ name, namespace, talos: { version }, nodeGroups: { md0: { minReplicas: 1 } } },
      ...{ paused: name === paused, ...(name === "scout" && { ring: "canary" }) },
    })),
  });
  const unchecked = ["--stack=waves", "--no-doctor", "--packs=none"];
  const flags = ["rollout", ...unchecked, "--yes", "--max-in-flight=1", "--soak=2s"];
  const workers = (name) => lab.names("Machine", namespace, { "cluster.x-k8s.io/cluster-name": name });
  const templates = async () =>
    (await lab.list("MachineDeployment", namespace)).map(({ spec }) => spec.template.spec.infrastructureRef.name);
  const moved = async () =>
    (await templates()).filter((name) => !original.includes(name)).map((name) => name.split("-")[0]);

  async function rollout(status, ...more) {
    const result = await stack.cli(...flags, "--json", ...more);
    assert.equal(result.status, status, result.output.slice(-6000));
    const json = JSON.parse(result.stdout);
    return { ...json, summary: json.waves.map(({ kind, tenants, state }) => `${kind} ${tenants} ${state}`) };
  }

  before(async () => {
    stack = await lab.stack("waves");
    await stack.write(fleet("v1.13.5")).up();
    await Promise.all(names.map((name) => lab.settled(namespace, `${name}-md0`, 1)));
    original = await templates();
    firstWorkers = await lab.names("Machine", namespace);
    stack.write(fleet("v1.13.6"));
  });

  it("shows the waves under --dry-run, the canary first, and applies none", async () => {
    const { summary } = await rollout(0, "--dry-run");
    assert.deepEqual(summary, ["ring tenants/scout pending", "ring tenants/one pending", "ring tenants/two pending"]);
    assert.deepEqual(await moved(), []);
  });

  it("applies the canary's wave alone, and waits for it", async () => {
    await lab.sandbox.setFault({ kind: "machine-stalls", namespace, name: "scout-*" });
    const running = stack.cli(...flags);
    const waiting = /waiting for tenants\/scout pool md0/;
    let said = "";
    running.child.stderr.on("data", (text) => waiting.test((said += text)) && running.child.kill("SIGKILL"));
    assert.match((await running).output, waiting);
    assert.deepEqual(await moved(), ["scout"]);
  });

  it("finds that wave after being killed, and halts naming the machine that does not start", async () => {
    const stalled = await eventually(async () => {
      const made = (await workers("scout")).filter((name) => !firstWorkers.includes(name));
      assert.equal(made.length, 1);
      return made[0];
    });
    const { summary, problems } = await rollout(1, "--patience", "0s");
    assert.deepEqual(summary, ["resume tenants/scout halted", "ring tenants/one pending", "ring tenants/two pending"]);
    assert.ok(
      problems.some(({ message }) => message.includes(stalled)),
      JSON.stringify(problems),
    );
    assert.deepEqual(await moved(), ["scout"]);
  });

  it("keeps a plain up from going past the halt, and from rolling a paused tenant", async () => {
    stack.write(fleet("v1.13.6", "two"));
    const { status, stdout } = await stack.cli("up", ...unchecked, "--json");
    const gates = JSON.parse(stdout).plan.problems.filter(({ source }) => source === "gate");
    assert.deepEqual([status, gates.map(({ rule }) => rule), await moved()], [1, ["paused", "rollout"], ["scout"]]);
  });

  it("goes on once the canary is well, and skips the paused tenant", async () => {
    await lab.sandbox.clearFaults();
    const { summary, skipped } = await rollout(0, "--patience", "1h");
    assert.deepEqual(summary, ["resume tenants/scout done", "ring tenants/one done"]);
    assert.deepEqual([skipped, await moved()], [[{ tenant: "tenants/two", reason: "paused" }], ["one", "scout"]]);

    // No waiting here: the command has done that.
    const machines = await lab.list("Machine", namespace);
    assert.deepEqual(
      machines.map(({ metadata, spec, status }) => [
        spec.clusterName,
        firstWorkers.includes(metadata.name),
        status.phase,
      ]),
      [
        ["one", false, "Running"],
        ["scout", false, "Running"],
        ["two", true, "Running"],
      ],
    );
    for (const { metadata } of await lab.list("Cluster", namespace))
      assert.equal(metadata.annotations["talos-fleet/rollout"], undefined);
  });

  it("rolls a tenant in a shard once it is unpaused, and leaves the old golden for up to drop", async () => {
    const move = await stack.write(fleet("v1.13.6")).cli("move", "two", "--to=late", "--stack=waves", "--yes");
    assert.equal(move.status, 0, move.output);
    const { summary, plan } = await rollout(0);
    assert.deepEqual([summary, plan.stackCount], [["ring tenants/two done"], 2]);
    const [worker, ...others] = await workers("two");
    assert.deepEqual([firstWorkers.includes(worker), others], [false, []]);

    const up = await stack.cli("up", ...unchecked, "--json");
    assert.equal(up.status, 0, up.output.slice(-6000));
    const last = JSON.parse(up.stdout).plan;
    assert.deepEqual([last.tenants, last.goldens.map(({ action }) => action)], [[], ["dropped"]]);
  });
});
