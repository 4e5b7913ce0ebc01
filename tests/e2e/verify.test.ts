import assert from "node:assert/strict";
import { keys } from "../../components/base/kubernetes/names";
import { generic } from "../components/model/substrate/samples";
import { fleetOf, platform } from "../support/fleets";
import { killWhen, whileRunning } from "./recovery/killing";
import { useLab } from "./support/lab";
import { eventually, untilSaid } from "./support/run";

const flags = ["--yes", "--json", "--skip", "pod,volume,load-balancer"];
const resultsOf = ({ stdout }) => JSON.parse(stdout).steps.map(({ step, result }) => `${step} ${result}`);
const verify = (stack, namespace, ...more) =>
  stack.cli("verify", "--stack", stack.name, "--namespace", namespace, ...flags, ...more);

const passes = [
  ...["control-plane", "join", "scale", "roll"].map((step) => `${step} passed`),
  ...["pod", "volume", "load-balancer"].map((step) => `${step} skipped`),
  "delete passed",
];

/** Every object of every kind that the server lists, less what Kubernetes and its controllers keep for themselves. */
async function everything(lab) {
  const served = await lab.kubectl(["api-resources", "--verbs=list,delete", "--output=name"]);
  const kinds = served.stdout.split("\n").filter((kind) => kind && !/^(events|namespaces|ipaddresses)\b/.test(kind));
  const columns = "custom-columns=K:kind,S:metadata.namespace,N:metadata.name,U:metadata.uid,G:metadata.generation";
  const listed = await lab.kubectl(["get", kinds.join(","), "--all-namespaces", "--no-headers", "--output", columns]);
  assert.equal(listed.status, 0, listed.stderr);
  return listed.stdout.replace(/ +/g, " ").split("\n").sort();
}

async function leavesNothing(lab, stack, before) {
  await eventually(async () => assert.deepEqual(await everything(lab), before));
  const listed = await stack.anyPulumi("stack", "ls", "--json");
  assert.deepEqual(
    JSON.parse(listed.stdout).filter(({ name }) => name.startsWith(`${stack.name}.`)),
    [],
  );
}

describe("verify on the cozystack profile", function () {
  const lab = useLab(this, { tenantApis: 2 });

  it("passes beside a tenant in the same namespace, which it leaves as it is", async () => {
    const stack = await lab.stack("busy");
    const acme = {
      talos: { patches: [{ file: "eviction.patch" }] },
      registryCredentials: { "registry.example.test": { secretName: "login", namespace: "default" } },
      nodeGroups: { md0: { minReplicas: 1 } },
    };
    const extraConfig = { evictionHard: { "memory.available": "500Mi" } };
    stack.write({ machine: { kubelet: { extraConfig } } }, "eviction.patch");
    const stringData = { username: "robot", password: "hunter2" };
    await lab.create({ ...lab.kinds.Secret, metadata: { namespace: "default", name: "login" }, stringData });
    await stack.write(fleetOf(acme, { platform: { createNamespaces: true }, catalog: {} })).up();
    await lab.settled("tenant-acme", "acme-md0", 1);
    const kamaji = { name: "manager", image: "registry.example.test:5000/clastix/kamaji:26.3.6@sha256:00" };
    await lab.create({
      ...lab.kinds.Deployment,
      metadata: { name: "kamaji", namespace: "default" },
      spec: {
        selector: { matchLabels: { app: "kamaji" } },
        template: { metadata: { labels: { app: "kamaji" } }, spec: { containers: [kamaji] } },
      },
    });
    const [before, state] = [await everything(lab), await stack.state()];

    const run = await verify(stack, "tenant-acme");
    assert.equal(run.status, 0, run.output);
    assert.deepEqual(resultsOf(run), passes);
    const { steps, versions, leftovers } = JSON.parse(run.stdout);
    assert.ok(steps.every(({ result, seconds }) => result !== "skipped" || seconds === 0) && steps[0].seconds > 0);
    assert.deepEqual([versions.kamaji, versions.cdi, versions.talos, leftovers], ["26.3.6", null, "v1.13.6", []]);
    assert.match(versions.kubernetes, /^v1\.\d+/);
    await leavesNothing(lab, stack, before);
    assert.equal(await stack.state(), state);
  });

  it("refuses bad options, and a program that would declare the real fleet, before any tenant is made", async () => {
    const stack = (await lab.stack("own")).write(fleetOf({ namespace: "default" }));
    const before = await everything(lab);
    for (const [args, message] of [
      [["nowhere"], /--namespace: "nowhere" does not exist/],
      [["default", "--skip", "rol"], /"rol" is not a step\. The nearest is roll/],
      [["default", "--patience", "soon"], /--patience: "soon"/],
    ]) {
      const run = await verify(stack, ...args);
      assert.deepEqual([run.status, message.test(run.stderr)], [2, true], run.output);
    }
    const unasked = await stack.cli("verify", "--stack", "own", "--namespace", "default");
    assert.match(unasked.stderr, /Nothing was changed\. Pass --yes/);

    stack.setProgram(`
      const k8s = require("@pulumi/kubernetes");
      const { deployFleet, requireFleet } = require("pulumi-talos-fleet");
      deployFleet(requireFleet("stacks/own"), new k8s.Provider("management"));`);
    const run = await verify(stack, "default");
    assert.deepEqual([run.status, /did not deploy the throwaway tenant/.test(run.stderr)], [2, true], run.output);
    await leavesNothing(lab, stack, before);
  });
});

describe("verify on the generic profile, before the first up", function () {
  const lab = useLab(this, { profile: "generic", tenantApis: 1 });
  const fleet = { platform: { ...platform, ...generic, createNamespaces: true }, catalog: {} };
  const made = (running, kind, namespace) =>
    whileRunning(running, async () => assert.notDeepEqual(await lab.names(kind, namespace), [], `a ${kind}`));
  afterEach(() => lab.sandbox.clearFaults());

  it("cleans up after a run that was killed in another namespace, and then passes", async () => {
    const stack = (await lab.stack("killed")).write(fleet);
    const before = await everything(lab);
    await lab.sandbox.setFault({ kind: "control-plane-stalls" });
    const killed = verify(stack, "first");
    await killWhen(killed, async () => {
      await made(killed, "TenantControlPlane", "first");
      const second = await verify(stack, "second", "--skip", "control-plane");
      assert.equal(second.status, 2, second.output);
      assert.match(second.stderr, new RegExp(`Another verify of stack killed .*\\(pid ${killed.child.pid}\\)`));
    });
    await lab.sandbox.clearFaults();

    const run = await verify(stack, "second");
    assert.equal(run.status, 0, run.output);
    assert.match(run.stderr, /imports a copy and removes it afterwards[^]*Removing what an earlier run left/);
    assert.deepEqual(resultsOf(run), passes);
    await leavesNothing(lab, stack, before);
  });

  it("leaves nothing after Ctrl-C, and calls no step passed that it did not finish", async () => {
    const stack = (await lab.stack("interrupted")).write(fleet);
    const before = await everything(lab);
    await lab.sandbox.setFault({ kind: "import-held" });
    const running = verify(stack, "trial");
    await untilSaid(running, /control-plane: passed/);
    await made(running, "HelmRelease", "trial");
    running.child.kill("SIGINT");
    const run = await running;
    assert.equal(run.status, 2, run.output);
    assert.deepEqual(
      resultsOf(run).filter((result) => !result.endsWith("skipped")),
      ["control-plane passed"],
    );
    await leavesNothing(lab, stack, before);
  });

  it("names a control plane that does not start, keeps it if asked, and removes it next time", async () => {
    const stack = (await lab.stack("stalled")).write(fleet);
    const before = await everything(lab);
    await lab.sandbox.setFault({ kind: "control-plane-stalls" });
    const keep = (patience) => verify(stack, "trial", "--patience", patience, "--keep");
    let run = await keep("15s");
    // The patience also bounds the wait for the certificates, so on a busy machine a run may not reach the fault.
    if ((await lab.names("KamajiControlPlane", "trial")).length === 0) run = await keep("2m");
    assert.equal(run.status, 1, run.output);
    const [first, ...rest] = JSON.parse(run.stdout).steps;
    assert.deepEqual([first.result, first.link], ["failed", "control-plane"]);
    assert.match(first.message, /^The control plane has not started/);
    assert.deepEqual([...new Set(rest.map(({ result }) => result))], ["skipped"]);
    const [kept] = await lab.list("Cluster", "trial");
    assert.equal(kept.metadata.annotations[keys.owner], "talos-fleet/stalled.talos-fleet-verify");

    assert.equal((await verify(stack, "trial", "--skip", "control-plane")).status, 0);
    await leavesNothing(lab, stack, before);
  });
});
