import assert from "node:assert/strict";
import { peakExtra } from "../../../operations/plan/capacity";
import { readLive } from "../../../operations/plan/live";
import { poolsOf } from "../../../operations/plan/model";
import { golden, goldenNamed, only } from "../../support/fleets";
import { baseFleet, baseTenant, edited } from "./support/edits";
import { MemoryCluster } from "../../support/memory-cluster";
import { deploy, liveWith, planBetween, planOf, planOfEdit, stepsBetween, unreadable } from "./support/simulate";

const GiB = 2 ** 30;
const objectsOf = (values = {}) => deploy(edited(baseFleet(), values)).objects;
const poolOf = (plan) => poolsOf(plan)[0];

describe("whose an object is in a plan", () =>
  it("is its tenant's, even if it grants rights to accounts of another namespace", () => {
    const plan = planBetween([], objectsOf({ "tenant.namespace": "tenant-group-acme" }));
    assert.deepEqual(
      plan.tenants.map(({ tenant }) => tenant),
      ["tenant-group-acme/acme"],
    );
  }));

describe("what a plan says of a pool", () => {
  it("counts extra disks in what a roll needs, and names the one that changed", () => {
    const given = { "pool.disks": [{ size: "100Gi", mountPoint: "/var/mnt/data" }] };
    const { causes, extra } = poolOf(planOfEdit({ "pool.disks[].size": "200Gi" }, { given, replicas: 3 }));
    const [from, to] = ["100Gi", "200Gi"].map((size) => `${size} of replicated at /var/mnt/data`);
    assert.deepEqual(causes, [{ field: "disks.data", from, to }]);
    assert.equal(extra.disk, 3 * (20 + 200) * GiB);
  });

  it("gives a roll's causes with both values, its live VMs, and what it needs at the peak", () => {
    const given = { "pool.resources": { cpu: 2, memory: "8Gi" }, "pool.maxSurge": 1 };
    const plan = planOfEdit({ "pool.diskSize": "30Gi", "pool.talos.version": "v1.13.5" }, { given, replicas: 3 });
    const { action, causes, vms, extra } = poolOf(plan);
    assert.equal(action, "rolled");
    assert.deepEqual(
      causes.filter(({ field }) => ["diskSize", "talos.version"].includes(field)),
      [
        { field: "diskSize", from: "20Gi", to: "30Gi" },
        { field: "talos.version", from: "v1.13.6", to: "v1.13.5" },
      ],
    );
    assert.deepEqual(vms, { count: 3, names: ["acme-md0-0", "acme-md0-1", "acme-md0-2"] });
    // Three new disks and the last old one, less the three that it had.
    assert.deepEqual(extra, { vms: 1, cores: 2, memory: 8 * GiB, disk: (3 * 30 + 20 - 3 * 20) * GiB });
    assert.deepEqual([plan.totals.replacedVms, plan.totals.extra, plan.totals.live], [3, extra, true]);
  });

  it("tells created, changed, rolled and deleted pools apart, and leaves out the rest", () => {
    const fleet = (nodeGroups) => deploy(baseFleet([{ ...baseTenant(), nodeGroups }, baseTenant("globex")])).objects;
    const plan = planBetween(
      fleet({ same: {}, tuned: {}, grown: {}, gone: {} }),
      fleet({ same: {}, tuned: { maxUnhealthy: "75%" }, grown: { diskSize: "30Gi" }, added: {} }),
    );
    assert.deepEqual(
      poolsOf(plan).map(({ tenant, pool, action }) => `${tenant} ${pool} ${action}`),
      ["added created", "gone deleted", "grown rolled", "tuned changed"].map((text) => `tenant-acme/acme ${text}`),
    );
    assert.deepEqual([plan.totals.replacedVms, plan.totals.deletedVms], [2, 2]);
  });

  it("reports bounds that shrink or grow the live pool, and none that it fits", () => {
    const scale = (values) => poolOf(planOfEdit(values, { replicas: 5 })).scale;
    assert.deepEqual(scale({ "pool.maxReplicas": 3 }), { from: 5, to: 3 });
    assert.deepEqual(scale({ "pool.minReplicas": 7 }), { from: 5, to: 7 });
    assert.equal(scale({ "pool.maxReplicas": 5 }), undefined);
  });

  it("counts a pool at its maxReplicas where the cluster cannot be read", () => {
    const [before, after] = [{ "pool.maxReplicas": 8 }, { "pool.maxReplicas": 3, "pool.diskSize": "30Gi" }].map(
      objectsOf,
    );
    const plan = planBetween(before, after, unreadable);
    assert.deepEqual([poolOf(plan).vms, poolOf(plan).scale, plan.totals.live], [{ count: 8 }, { to: 3 }, false]);
  });

  it("spares the workers that a roll had not reached when it is taken back", () => {
    const [old, rolling] = [{}, { "pool.diskSize": "30Gi" }].map(objectsOf);
    const live = liveWith(rolling, 3);
    live.pools.get("tenant-acme/acme-md0").machines[0].set = only(old, "MachineDeployment");
    assert.deepEqual(poolOf(planBetween(rolling, old, live)).vms.names, ["acme-md0-1", "acme-md0-2"]);
  });

  it("sees that a harmless edit rolls a pool whose live template was changed by hand", () => {
    const [before, after] = [{}, { "pool.maxReplicas": 7 }].map(objectsOf);
    const handEdited = structuredClone(before);
    only(handEdited, "MachineDeployment").spec.template.spec.version = "v1.34.1";
    const plan = planBetween(before, after, liveWith(handEdited));
    assert.deepEqual(poolOf(plan).causes, [{ field: "live version", from: "v1.34.1", to: "v1.34.9" }]);
    assert.notEqual(plan.id, planBetween(before, after).id);
  });

  it("rolls a pool of another program on rolloutAfter, and on its replacement", () => {
    const [before, after] = [objectsOf(), objectsOf()];
    only(after, "MachineDeployment").spec.rolloutAfter = "2026-01-01T00:00:00Z";
    const steps = stepsBetween(before, after);
    assert.deepEqual([poolOf(planBetween(before, after)).causes[0].field], ["rolloutAfter"]);
    const replaced = stepsBetween(before, before).map((step, i) =>
      steps[i].op === "same" ? step : { ...step, op: "replace" },
    );
    assert.equal(planOf(replaced, liveWith(before)).totals.replacedVms, 2);
  });
});

describe("what a plan says of tenants and goldens", () => {
  const fleet = (...names) => deploy(baseFleet(names.map((name) => baseTenant(name)))).objects;
  const actions = ({ tenants }) => tenants.map(({ action, pools }) => [action, pools[0].action]);

  it("tells a new tenant from one that is taken over and one that goes", () => {
    assert.deepEqual(actions(planBetween(fleet("a"), fleet("b", "c"), liveWith(fleet("a", "c")))), [
      ["deleted", "deleted"],
      ["created", "created"],
      ["adopted", "adopted"],
    ]);
  });

  it("lists a changed Secret apart, without its fields", () => {
    const [{ secrets }] = planOfEdit({ "tenant.tokens.bootstrapGeneration": 2 }).tenants;
    assert.ok(secrets.length > 0);
    for (const { kind, fields } of secrets) assert.deepEqual([kind, fields], ["Secret", []]);
  });

  it("lists a golden once, without its clone grant", () => {
    const { goldens, objects } = planOfEdit({ "catalog.images.0": golden("v1.13.8") });
    assert.deepEqual(goldens, [
      { golden: `cozy-public/${goldenNamed("v1.13.7")}`, action: "dropped" },
      { golden: `cozy-public/${goldenNamed("v1.13.8")}`, action: "created" },
    ]);
    assert.deepEqual(objects, []);
  });
});

describe("the peak of a roll", () => {
  const cores = (old, next, roll) =>
    peakExtra({ outdated: 10, current: 0, replicas: 10, oldSize: { cores: old }, newSize: { cores: next }, ...roll })
      .cores;

  it("is the surge, with a percentage rounded up", () => assert.equal(cores(2, 2, { maxSurge: "25%" }), 6));
  it("comes at the end when workers grow", () => assert.equal(cores(2, 4, { maxSurge: 1 }), 10 * 4 + 2 - 20));
  it("comes at the start when they shrink", () => assert.equal(cores(4, 2, { maxSurge: 1 }), 2));
  it("is nothing without a surge", () => assert.equal(cores(2, 2, { maxSurge: 0 }), 0));
  it("is nothing for an empty pool", () => assert.equal(cores(2, 4, { maxSurge: 1, outdated: 0, replicas: 0 }), 0));
});

describe("reading the live pools of a plan", () => {
  const steps = stepsBetween(objectsOf(), objectsOf({ "pool.diskSize": "30Gi" }));

  it("leaves out Machines that are going, and those of other pools", async () => {
    const cluster = new MemoryCluster();
    const addMachine = (name, pool, more?) =>
      cluster.add("Machine", `tenant-acme/${name}`, {
        metadata: { labels: { "cluster.x-k8s.io/deployment-name": pool }, ...more },
      });
    cluster.add("MachineDeployment", "tenant-acme/acme-md0");
    addMachine("a", "acme-md0");
    addMachine("b", "acme-md0", { deletionTimestamp: "now" });
    addMachine("c", "acme-md1");
    const live = await readLive(cluster, steps);
    assert.equal(cluster.requests.length, 4);
    assert.deepEqual(poolOf(planOf(steps, live)).vms.names, ["a"]);
  });

  it("never takes a refusal for an empty pool", async () => {
    const live = await readLive(Object.assign(new MemoryCluster(), { forbidden: ["Machine"] }), steps);
    assert.deepEqual(poolOf(planOf(steps, live)).vms, { count: 10 });
  });
});
