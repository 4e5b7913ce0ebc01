import assert from "node:assert/strict";
import { mkdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { keys } from "../../components/base/kubernetes/names";
import { readWaves } from "../../components/live/rollout-record";
import { memberOf } from "../../components/model/tenant/member";
import { openStack } from "../../operations/pulumi/target";
import { lookAtWave } from "../../operations/rollout/health";
import { writeMarks } from "../../operations/rollout/marks";
import { rollOut, schedule } from "../../operations/rollout/run";
import { surroundingsOf } from "../../operations/rollout/surroundings";
import { golden, platform, resolved } from "../support/fleets";
import { blocksOf, pages } from "../support/manual";
import { useLab } from "./support/lab";
import { killCommand } from "./support/processes";
import { eventually, untilSaid } from "./support/run";
import { sequence } from "./support/sequence";
import { lean } from "./support/stack";

const namespace = "tenants";
const [first, bad, good] = ["v1.13.5", "v1.13.6", "v1.13.7"];

/** A fleet as a program of components, with the URNs that its files give. The suite begins in code, and ends in files. */
const programOf = (fleet) => `${lean}
  const pulumi = require("@pulumi/pulumi");
  const { Provider } = require("@pulumi/kubernetes/provider");
  const { GoldenImageCatalog, TenantCluster } = require("pulumi-talos-fleet");
  const config = new pulumi.Config();
  const provider = new Provider("management", {
    context: config.get("context"), kubeconfig: config.get("kubeconfig"), clusterIdentifier: "talos-fleet",
    enableSecretMutable: true, enableConfigMapMutable: true, upsertExistingObjects: true,
  });
  const { platform, catalog: goldens, tenants } = ${JSON.stringify(fleet)};
  const opts = { providers: [provider] };
  const catalog = new GoldenImageCatalog("catalog", { ...goldens, platform }, opts);
  for (const tenant of tenants) new TenantCluster("${namespace}/" + tenant.name, { ...tenant, platform, catalog }, opts);`;

describe("rollout, on the real engine and Cluster API", function () {
  const lab = useLab(this, { tenantApis: 4 });
  const test = sequence();
  let stack, original, tried, fleetProgram, firstPlan;

  const names = ["one", "scout", "three", "two"];
  const frozen = { timeZone: "Asia/Tokyo", freezes: [{ from: "2020-01-01", to: "2199-12-31", reason: "audit" }] };
  /** The golden of the given Talos is the only one, so a change of version also drops a golden that is in use. */
  const fleet = (version, own = {}) => ({
    platform: {
      ...{ ...platform, createNamespaces: true },
      rings: [
        { name: "first", soak: "10h" },
        { name: "main", soak: "0s", maxTenants: 2 },
      ],
    },
    catalog: { images: [golden(version)] },
    tenants: names.map((name) => ({
      ...{ name, namespace, ring: "main", talos: { version }, nodeGroups: { md0: { minReplicas: 1 } } },
      ...(name === "scout" && scout(version)),
      ...(name === "three" ? { maintenance: frozen } : { labels: { frozen: "no" } }),
      ...own[name],
    })),
  });
  /** The fix leaves its empty pool on the version that was taken back. */
  const scout = (version, maxReplicas = version === first ? 3 : 4) => ({
    ring: "first",
    nodeGroups: {
      md0: { minReplicas: 1, maxReplicas },
      idle: { minReplicas: 0, osImage: { factory: {} }, talos: { version: version === first ? first : bad } },
    },
  });
  function inCode(given) {
    rmSync(stack.fleetDir, { recursive: true, force: true });
    stack.setProgram(programOf(given));
  }
  function inFiles(given) {
    mkdirSync(stack.fleetDir, { recursive: true });
    stack.write(given).setProgram(fleetProgram);
  }

  const unchecked = ["--stack=waves", "--no-doctor", "--packs=none"];
  const flags = ["rollout", ...unchecked, "--yes"];
  const workers = (name) => lab.names("Machine", namespace, { [keys.clusterName]: name });
  const templates = async () =>
    Object.fromEntries(
      (await lab.list("MachineDeployment", namespace)).map(({ metadata, spec: { template } }) => [
        metadata.name,
        `${template.spec.infrastructureRef.name} ${template.spec.bootstrap.configRef.name}`,
      ]),
    );
  const moved = async () =>
    Object.entries(await templates()).flatMap(([pool, is]) => (is === original[pool] ? [] : pool));
  const look = (name, proven = []) => lookAtWave(lab.live, [`${namespace}/${name}`], 3600, new Set(proven));
  const well = (name) =>
    eventually(async () => {
      const seen = await look(name);
      assert.deepEqual([seen.broken, seen.waiting, seen.addons], [[], [], []]);
      return seen;
    }, 300);

  async function json(status, ...args) {
    const result = await stack.cli(...args, "--json");
    assert.equal(result.status, status, result.output.slice(-6000));
    return JSON.parse(result.stdout);
  }
  function summarised(report) {
    const line = ({ kind, tenants, state }) => `${kind} ${tenants} ${state}`.replaceAll(`${namespace}/`, "");
    return { ...report, summary: report.waves.map(line) };
  }
  const rollout = async (status, ...more) => summarised(await json(status, ...flags, ...more));
  const surroundings = (settings) =>
    surroundingsOf(openStack({ stack: "waves", cwd: stack.dir }), { patience: 3600, ...settings });
  /** A run that applies nothing, on the real cluster. It has what is left of the first plan in place of a preview. */
  async function unpreviewed(settings, pending = ["one", "three", "two"]) {
    const tenants = firstPlan.tenants.filter(({ tenant }) => pending.includes(tenant.split("/")[1]));
    const members = resolved(fleet(bad)).tenants.map(({ tenant }) => memberOf(tenant));
    const around = { ...surroundings(settings), survey: async () => ({ plan: { ...firstPlan, tenants }, members }) };
    return summarised(await rollOut(around, await schedule(around, settings)));
  }
  const addonIs = (status) =>
    eventually(async () => {
      const release = await lab.get("HelmRelease", namespace, "scout-coredns");
      assert.equal(release.status?.conditions?.find(({ type }) => type === "Ready")?.status, status);
      return release;
    });
  const gates = ({ plan }) => plan.problems.filter(({ source }) => source === "gate");
  const later = ["ring one,two pending", "ring three pending"];

  before(async () => {
    stack = await lab.stack("waves");
    fleetProgram = readFileSync(join(stack.dir, "index.js"), "utf8");
    inCode(fleet(first));
    await stack.up();
    await Promise.all(names.map((name) => lab.settled(namespace, `${name}-md0`, 1)));
    await addonIs("True");
    original = await templates();
    inCode(fleet(bad));
  });

  it("has a CronJob in the manual that the API server accepts", async () => {
    const [job] = blocksOf(pages.find(({ path }) => path.endsWith("/unattended.md")).text, "yaml");
    const input = job.replace("namespace: talos-fleet", `namespace: ${namespace}`);
    const { status, output } = await lab.kubectl(["create", "--dry-run=server", "--validate=strict", "-f", "-"], input);
    assert.equal(status, 0, output);
  });

  test.step("serves a renewed signer certificate under --renewals, unless it can wait for a window", async () => {
    for (const name of ["one-talos-tls-cert", "three-talos-tls-cert"]) {
      await lab.live.delete(lab.kinds.Secret, { namespace, name });
      await eventually(async () => assert.equal((await lab.get("Certificate", namespace, name)).status.revision, 2));
    }
    const result = await json(0, "up", ...unchecked, "--renewals");
    assert.match(gates(result)[0].message, /wait for a window.*: tenants\/three\.$/);
    const served = (await lab.list("KamajiControlPlane", namespace)).map(
      ({ spec }) => spec.deployment.podAdditionalMetadata?.annotations?.[keys.signerRevision],
    );
    assert.deepEqual(
      [served, result.plan.steps.length, await moved()],
      [["2", undefined, undefined, undefined], 1, []],
    );
  });

  test.step("leaves running tenants to the rollout under up --defer, which starts only then", async () => {
    assert.equal((await surroundings({ deferred: true }).objections())[0].rule, "deferred");
    const { plan } = await json(0, "up", ...unchecked, "--defer");
    assert.deepEqual([plan.tenants, plan.goldens.map(({ action }) => action), await moved()], [[], ["created"], []]);
  });

  test.step("applies the first ring's wave under --once, and a later run starts its soak", async () => {
    await lab.sandbox.setFault({ kind: "machine-stalls", namespace, name: "scout-*" });
    const started = await rollout(0, "--once", "--deferred");
    assert.deepEqual([started.outcome, started.summary], ["waiting", ["ring scout rolling", ...later]]);
    assert.deepEqual(await moved(), ["scout-idle", "scout-md0"]);
    assert.equal(started.waves[2].opens, "2199-12-31T15:00:00.000Z");
    [tried, firstPlan] = [await templates(), started.plan];

    await lab.sandbox.clearFaults();
    await well("scout");
    const { summary, waiting } = await unpreviewed({ once: true });
    assert.deepEqual(summary, ["resume scout soaking", ...later]);
    const [wave, ...others] = await readWaves(lab.live);
    assert.deepEqual([wave.kind, wave.ring, wave.state, others], ["ring", "first", "soaking", []]);
    assert.equal(Date.parse(waiting.until) - Date.parse(wave.soakingSince), 10 * 3_600_000);
  });

  test.step("halts at a relapse during the soak, and takes the wave back under --on-halt revert", async () => {
    const [[name], proven] = [await workers("scout"), Object.keys((await look("scout")).workers)];
    await lab.sandbox.setFault({ kind: "node-not-ready", namespace, name });
    await eventually(async () => assert.equal((await look("scout", proven)).broken.length, 1));
    // Only the record tells this process that the worker had been well, and so that it gets no patience.
    const { summary, problems, reverted } = await rollout(1, "--once", "--on-halt=revert", "--patience=1h");
    assert.deepEqual(summary, ["resume scout halted", ...later]);
    assert.ok(problems[0].message.includes(name), problems[0].message);
    const kept = ["Pool md0 keeps its other changes: maxReplicas."];
    assert.deepEqual([reverted, await moved()], [[{ tenant: "tenants/scout", pools: ["idle", "md0"], kept }], []]);
    await well("scout");
    assert.ok(!(await workers("scout")).includes(name));
  });

  test.step("leaves the revert in place at the next run, though the wave is well by then", async () => {
    const { summary, problems } = await rollout(1, "--once", "--soak=0s");
    assert.deepEqual([summary, await moved()], [["resume scout halted", ...later], []]);
    assert.match(problems[0].message, /^A wave halted at tenants\/scout on .*\ntenants\/scout.*not ready/i);
    assert.match(problems[0].message, /\nA fix changes one of these: pool md0, size of pool md0\./);
  });

  test.step("does not put the wave forward under --retry while the namespace's quota has no room for it", async () => {
    const metadata = { namespace, name: "full" };
    await lab.create({ apiVersion: "v1", kind: "ResourceQuota", metadata, spec: { hard: { pods: "0" } } });
    try {
      // A quota that is not read in time holds no wave back.
      const { summary, problems } = await unpreviewed({ once: true, retry: true, impactSeconds: 300 });
      assert.deepEqual([summary[0], await moved()], ["remedy scout halted", []]);
      assert.match(problems[0].message, /does not fit.\ntenants\/scout: ResourceQuota full has 0 of 0 left of pods/);
    } finally {
      await lab.live.delete(lab.kinds.ResourceQuota, metadata);
      await writeMarks(lab.live, [`${namespace}/scout`], "halted");
    }
  });

  test.step("keeps a plain up from going past it, and past a pause, rings and a window that are given in code", async () => {
    inCode(fleet(bad, { two: { paused: true }, scout: scout(bad, 5) }));
    const refusals = gates(await json(1, "up", ...unchecked));
    assert.deepEqual(
      [refusals.map(({ rule }) => rule), await moved()],
      [["paused", "rollout", "reverted", "rings", "window"], []],
    );
    assert.match(refusals[4].message, /three: .* Wed 2200-01-01 00:00 Asia\/Tokyo, after the freeze .* \(audit\)/);
  });

  test.step("gives a fix to the halted wave first, with the reverted pool that it leaves alone, and waits", async () => {
    inFiles(fleet(good));
    await lab.sandbox.setFault({ kind: "machine-stalls", namespace, name: "scout-*" });
    const running = stack.cli(...flags);
    await untilSaid(running, /waiting for .*tenants\/scout pool/);
    assert.match((await killCommand(running)).output, /Wave 1, ring \(halted\), replaces 1 VM: tenants\/scout/);
    const now = await templates();
    assert.deepEqual([await moved(), now["scout-idle"]], [["scout-idle", "scout-md0"], tried["scout-idle"]]);
    assert.notEqual(now["scout-md0"], tried["scout-md0"]);
  });

  test.step("finds that wave after being killed, and halts naming the machine that does not start", async () => {
    const stalled = await eventually(async () => {
      const machines = await lab.list("Machine", namespace, { [keys.clusterName]: "scout" });
      const [made, ...others] = machines.filter(({ status }) => !status?.nodeRef);
      assert.deepEqual([Boolean(made), others], [true, []]);
      return made.metadata.name;
    });
    const { summary, problems } = await unpreviewed({ patience: 0 });
    assert.deepEqual(summary, ["resume scout halted", ...later]);
    assert.ok(
      problems.some(({ message }) => message.includes(stalled)),
      JSON.stringify(problems),
    );
  });

  test.step("halts at an addon that was ready before the wave, and is not now", async () => {
    await lab.sandbox.clearFaults();
    await well("scout");
    const useChart = (name) => lab.patch("HelmRelease", namespace, "scout-coredns", { spec: { chartRef: { name } } });
    const { spec } = await addonIs("True");
    await useChart("absent");
    try {
      await addonIs("False");
      const { summary, problems } = await unpreviewed({ patience: 0 });
      assert.deepEqual(summary, ["resume scout halted", ...later]);
      assert.match(
        problems.map(({ message }) => message).join(),
        /HelmRelease tenants\/scout-coredns is not ready: .*'absent' not found/,
      );
      assert.ok((await readWaves(lab.live)).at(-1).failed["tenants/scout"].includes("addon scout-coredns"));
    } finally {
      await useChart(spec.chartRef.name);
    }
  });

  test.step("goes on once that is well, with the tenants that --selector picks", async () => {
    const old = await lab.names("Machine", namespace);
    const { summary, skipped } = await rollout(0, "--patience=1h", "--soak=0s", "--selector=frozen=no");
    assert.deepEqual(summary, ["resume scout done", "ring one,two done"]);
    assert.deepEqual(skipped, [{ tenant: "tenants/three", reason: "not selected" }]);

    // No waiting here: the command has done that.
    const machines = (await lab.list("Machine", namespace)).filter(({ spec }) => spec.clusterName !== "scout");
    assert.deepEqual(
      machines.map(({ metadata, spec, status }) => [spec.clusterName, old.includes(metadata.name), status.phase]),
      [
        ["one", false, "Running"],
        ["three", true, "Running"],
        ["two", false, "Running"],
      ],
    );
    for (const { metadata } of await lab.list("Cluster", namespace))
      assert.doesNotMatch(Object.keys(metadata.annotations).join(), /talos-fleet\/rollout/);
    assert.deepEqual(
      (await readWaves(lab.live)).map(({ kind, state }) => `${kind} ${state}`),
      ["ring reverted", "remedy halted", "resume halted", "resume done", "ring done"],
    );
  });

  test.step("rolls a tenant in a shard only once its window is open, and leaves the old goldens for up to drop", async () => {
    const unaccepted = await unpreviewed({ once: true, deferred: true }, ["three"]);
    assert.deepEqual([unaccepted.problems[0].rule, unaccepted.summary], ["deferred", ["ring three halted"]]);
    const { outcome, waiting } = await unpreviewed({ once: true }, ["three"]);
    assert.deepEqual([outcome, waiting.for, waiting.until], ["waiting", "window", "2199-12-31T15:00:00.000Z"]);
    assert.ok(!(await moved()).includes("three-md0"));

    const [old] = await workers("three");
    const open = { three: { maintenance: { windows: [{ start: "00:00", end: "24:00" }] } } };
    const move = await stack.write(fleet(good, open)).cli("move", "three", "--to=late", "--stack=waves", "--yes");
    assert.equal(move.status, 0, move.output);
    const { summary, plan } = await rollout(0, "--patience=1h");
    assert.deepEqual([summary, plan.stackCount], [["ring three done"], 2]);
    const [worker, ...others] = await workers("three");
    assert.deepEqual([worker === old, others], [false, []]);

    const last = await json(0, "plan", ...unchecked);
    assert.deepEqual([last.tenants, last.goldens.map(({ action }) => action)], [[], ["dropped", "dropped"]]);
  });
});
