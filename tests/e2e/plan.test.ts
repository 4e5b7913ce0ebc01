import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { poolsOf } from "../../operations/plan/model";
import { edited } from "../operations/plan/support/edits";
import { anyEdit } from "../operations/plan/support/random-edits";
import { deploy } from "../operations/plan/support/simulate";
import { check, fleetOf, golden, goldenNamed } from "../support/fleets";
import { clearCrowd, crowd, impactSteps } from "./plan/impact";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

const namespace = "tenant-acme";

const fleetWith = (nodeGroups, images = [golden()]) =>
  fleetOf({ nodeGroups }, { platform: { createNamespaces: true }, catalog: { images } });

const withLarger = [golden(), golden("v1.13.6", { storage: "8Gi", revision: 2 })];

/** Random edits of one pool each, as the property test of tests/operations/plan draws them. */
function sample(effect, count) {
  const ofOnePool = ({ given, since, along }) => !since && !along && Object.keys(given).length === 0;
  const fleet = fleetWith({ md0: {} });
  const deployed = deploy(fleet);
  const poolAfter = (edit, images) =>
    deploy(edited(fleetWith({ md0: {} }, images), edit), deployed).objects?.find(
      ({ kind }) => kind === "MachineDeployment",
    );
  // The same change adds a golden, which a new stamp would take up.
  const standsAlone = (edit) =>
    check(edited(fleet, edit)).problems.length === 0 &&
    poolAfter(edit) !== undefined &&
    isDeepStrictEqual(poolAfter(edit), poolAfter(edit, withLarger));
  const edits = anyEdit((row) => row.effect === effect && ofOnePool(row)).filter(
    ({ key, value }) => /^pool\.(?!m..Replicas)/.test(key) && standsAlone({ [key]: value }),
  );
  return fc.sample(fc.uniqueArray(edits, { selector: ({ keys }) => keys, minLength: count, maxLength: count }), {
    seed: 4,
    numRuns: 1,
  })[0];
}

describe("plan and up, on the real engine", function () {
  const lab = useLab(this, { tenantApis: 1 });
  const test = sequence();
  let stack, saved, edits;

  const sampled = () => Object.fromEntries(edits.map((_, i) => [`p${i}`, {}]));
  const web = { minReplicas: 2, maxSurge: 1, maxUnavailable: "100%" };
  function change(diskSize = "30Gi") {
    const nodeGroups = {
      web: { ...web, diskSize, osImage: { builtin: { revision: 2 } } },
      batch: { minReplicas: 1, maxReplicas: 1, diskSize: "20480Mi" },
      added: {},
      ...sampled(),
    };
    const fleet = fleetWith(nodeGroups, withLarger);
    return edits.reduce((data, { key, value }, i) => edited(data, { [key]: value }, { pool: `p${i}` }), fleet);
  }

  const ofPool = (pool) => ({ "cluster.x-k8s.io/deployment-name": `acme-${pool}` });
  const workers = (pool) => lab.names("Machine", namespace, ofPool(pool));
  const savedPools = (action) =>
    poolsOf(JSON.parse(readFileSync(saved, "utf8"))).flatMap((pool) => (pool.action === action ? pool.pool : []));

  async function cli(status, command, ...flags) {
    // What the statement says must not depend on how busy this machine is.
    const patience = command === "shards" ? [] : ["--impact-seconds", "600"];
    const result = await stack.cli(command, "--stack", stack.name, ...patience, ...flags);
    assert.equal(result.status, status, result.output.slice(-6000));
    return flags.includes("--json") ? JSON.parse(result.stdout) : result.stdout;
  }

  before(async () => {
    edits = [...sample("**Yes**", 3), ...sample("No", 3)];
    stack = await lab.stack("staging");
    saved = join(stack.dir, "plan.json");
  });

  test.step("creates a tenant under both packs, and shows its progress apart from the JSON", async () => {
    stack.write(fleetWith({ web, batch: { minReplicas: 2 }, old: {}, ...sampled() }));
    const { succeeded, plan } = await cli(0, "up", "--json");
    assert.deepEqual(
      [succeeded, plan.tenants.map(({ tenant, action }) => [tenant, action]), plan.totals.pools.created],
      [true, [["tenant-acme/acme", "created"]], 9],
    );
    const [{ apiServer, disturbed, demand }] = plan.impact.tenants;
    assert.deepEqual([apiServer, disturbed, demand.unknown.quota], ["starts", false, []]);
    assert.equal(demand.amounts.persistentvolumeclaims, 4);
    assert.match(stack.transcript, /\[\d+\/\d+\] created MachineDeployment tenant-acme\/acme-web/);
    await Promise.all(["web", "batch"].map((pool) => lab.settled(namespace, `acme-${pool}`, 2)));
  });

  test.step("names each VM to be replaced and why, and what shrinks, comes and goes", async () => {
    stack.write(change());
    const [guarded] = await workers("web");
    await crowd(lab, guarded);
    const report = await cli(1, "plan", "--fail-on", "roll,delete,quota,blocked,outage", "--save", saved);
    // The later steps approve this plan on a cluster of which the statement would say something else.
    await clearCrowd(lab);
    assert.match(report, /has 4 rolled pools, and --fail-on names roll[^]*--fail-on names delete/);
    assert.match(
      report,
      /pool web: 2 VMs replaced, .*; extra at the peak: 1 VM, 1 vCPU, 4 GiB of memory, 40 GiB of disk/,
    );
    assert.match(report, /diskSize: 20Gi → 30Gi/);
    assert.match(report, /acme pool web: The roll may leave it with no ready worker.*\[preview: no-ready-worker\]/);
    assert.ok(report.includes(`VMs: ${(await workers("web")).join(", ")}`), report);
    assert.match(report, /pool batch shrinks from 2 to 1 VM/);
    assert.ok(report.includes(`cozy-public/${goldenNamed()}-r2 created`), report);
    assert.deepEqual(["created", "deleted"].map(savedPools), [["added"], ["old"]]);

    assert.match(report, /--fail-on names quota[^]*--fail-on names blocked/);
    assert.doesNotMatch(report, /--fail-on names outage/);
    assert.match(report, /acme: as few as 1 of 4 workers ready, API server unchanged; no outage, OVER QUOTA, fits the/);
    assert.match(report, /When: no ring, any time, duration unknown/);
    assert.match(
      report,
      /ResourceQuota tight has 30 GiB of 110 GiB left of requests.storage, and the peak needs 40 GiB/,
    );
    assert.ok(
      report.includes(
        `default/db allows no disruption: it needs 1 healthy pod, and has 1. That holds the drain of ${guarded} for good.`,
      ),
      report,
    );
    assert.match(report, /Notice: .* We will replace 2 worker nodes and remove 1 worker node\./);
  });

  test.step("refuses a plan that is not the approved one, or is above the limit", async () => {
    const before = await lab.names("KubevirtMachineTemplate", namespace);
    stack.write(change("31Gi"));
    const { applied, plan } = await cli(1, "up", "--json", "--packs", "none", "--plan", saved, "--max-replaced", "1");
    const errors = plan.problems.filter(({ severity }) => severity === "error");
    assert.deepEqual([applied, errors.map(({ rule }) => rule)], [false, ["approval", "max-replaced"]]);
    const [{ quota, budgets, capacity, seconds }] = plan.impact.tenants;
    assert.deepEqual([quota.verdict, budgets.verdict, capacity.verdict], ["fine", "fine", "unknown"]);
    assert.ok(seconds > 0);
    assert.match(errors[0].message, /different: update MachineDeployment tenant-acme\/acme\/web/);
    assert.deepEqual(await lab.names("KubevirtMachineTemplate", namespace), before);
  });

  test.step("applies the approved one: a pool moves to a larger golden beside the old one, which another pool keeps", async () => {
    const [replaced, kept] = [await workers("web"), await workers("batch")];
    const old = await lab.get("DataVolume", "cozy-public", goldenNamed());
    stack.write(change());
    assert.match(await cli(0, "up", "--packs", "none", "--plan", saved), /The plan is applied/);
    await eventually(async () => assert.ok((await workers("web")).every((name) => !replaced.includes(name))), 300);
    await Promise.all([lab.settled(namespace, "acme-web", 2), lab.settled(namespace, "acme-batch", 1)]);
    assert.ok(kept.includes((await workers("batch"))[0]));

    const source = async (pool) => {
      const { spec } = await lab.get("MachineDeployment", namespace, `acme-${pool}`);
      const template = await lab.get("KubevirtMachineTemplate", namespace, spec.template.spec.infrastructureRef.name);
      return template.spec.template.spec.virtualMachineTemplate.spec.dataVolumeTemplates[0].spec.source.pvc.name;
    };
    assert.deepEqual([await source("web"), await source("batch")], [`${goldenNamed()}-r2`, goldenNamed()]);
    assert.equal((await lab.get("DataVolume", "cozy-public", goldenNamed())).metadata.uid, old.metadata.uid);
    const larger = await lab.get("DataVolume", "cozy-public", await source("web"));
    assert.equal(larger.spec.storage.resources.requests.storage, "8Gi");
  });

  test.step("has named as rolled exactly the pools for which Cluster API starts a MachineSet, among random edits", async () => {
    assert.ok(savedPools("changed").some((pool) => pool in sampled()));
    await eventually(async () => {
      const started = [];
      for (const { metadata, status } of await lab.list("MachineDeployment", namespace)) {
        assert.equal(status?.observedGeneration, metadata.generation);
        if (metadata.annotations["machinedeployment.clusters.x-k8s.io/revision"] !== "1")
          started.push(metadata.labels["talos-fleet/pool"]);
      }
      assert.deepEqual(started, savedPools("rolled"));
    });
  });

  test.step("refuses to delete a protected tenant, and has shown no token", async () => {
    stack.write({ ...change(), tenants: [] });
    const report = await cli(1, "up", "--packs", "none");
    assert.match(report, /Put the tenant back with deletionProtection: false[^]*Nothing was applied/);
    assert.match(report, /tenant-acme\/acme: the whole tenant/);
    const { data } = await lab.get("Secret", namespace, "acme-talos-secrets");
    const secrets = Object.values(data).map((value) => Buffer.from(value, "base64").toString());
    assert.ok(secrets.length >= 3);
    for (const secret of secrets) assert.ok(!(stack.transcript + readFileSync(saved, "utf8")).includes(secret));
  });

  test.step("starts no preview when nothing has changed, and no update that would write nothing", async () => {
    const fleet = change();
    const run = (command, platform = {}) => {
      stack.write({ ...fleet, platform: { ...fleet.platform, ...platform } });
      return cli(0, command, "--packs", "none", "--json");
    };
    const state = await stack.state();
    const { succeeded, plan: skipped } = await run("up");
    assert.deepEqual([succeeded, skipped.skipped, skipped.steps], [true, true, []]);

    const unused = { instanceTypes: { spare: { cpu: 2, memory: "4Gi" } } };
    const { plan: previewed } = await run("up", unused);
    assert.deepEqual([previewed.skipped, previewed.steps, previewed.id], [undefined, [], skipped.id]);
    assert.equal(await stack.state(), state);
    assert.match(await cli(0, "plan", "--packs", "none"), /Nothing changes.*\nNo preview was needed/);

    // State remembers this key as the name of a hook, for which there is no step.
    const { plan: hooked } = await run("up", { protectPools: true });
    assert.deepEqual([hooked.steps, state.includes(':protected-pool"')], [[], false]);
    assert.match(await stack.state(), /:protected-pool"/);

    const affected = async () => (await cli(0, "shards", "--packs", "none", "--json")).batches.flat();
    assert.deepEqual(await affected(), []);
    assert.equal((await stack.pulumi("state", "unprotect", "--all", "--yes")).status, 0);
    assert.deepEqual(await affected(), ["staging"]);
  });

  impactSteps(lab, test);
});
