import assert from "node:assert/strict";
import { keys } from "../../../components/base/kubernetes/names";
import { deepMerge } from "../../../components/base/values/data";
import { readWaves, writeRolloutRecord } from "../../../components/live/rollout-record";
import { rollCauses } from "../../../operations/plan/rollout";
import { noteBefore } from "../../../operations/rollout/before";
import { forwardImpact } from "../../../operations/rollout/forward";
import { lookAtWave } from "../../../operations/rollout/health";
import { clusterStore } from "../../../operations/rollout/journal";
import { mends, putForward, readReverted, revert } from "../../../operations/rollout/revert";
import { fleetOf, golden, goldenNamed, only, render } from "../../support/fleets";
import { applied, MemoryCluster } from "../../support/memory-cluster";
import { addQuota } from "../impact/support";

const id = "tenant-acme/acme";
const catalog = { images: [golden("v1.13.5"), golden("v1.13.6")] };
const objectsOf = (tenant) => render(fleetOf({ nodeGroups: { md0: { minReplicas: 1 } }, ...tenant }, { catalog }));
const [old, next] = [
  objectsOf({ version: "v1.34", talos: { version: "v1.13.5" } }),
  objectsOf({ version: "v1.35", talos: { version: "v1.13.6" }, addons: { certManager: { enabled: true } } }),
];
const rolled = { pool: "md0", action: "rolled", settings: [], objects: [], vms: { count: 1 } };
const change = (more = {}) => ({ tenant: id, settings: [], secrets: [], objects: [], pools: [rolled], ...more });

class Cluster extends MemoryCluster {
  override async patch({ kind }, { name }, patch) {
    this.merge(kind, name, JSON.parse(JSON.stringify(patch)));
  }

  override async create(object) {
    return this.add(object.kind, `${object.metadata.namespace}/${object.metadata.name}`, object);
  }

  /** As Pulumi does, which leaves the templates that it lets go of. */
  apply(objects) {
    for (const object of objects.map((each) => applied(each))) {
      const found = this.objects.find(
        ({ kind, metadata }) => kind === object.kind && metadata.name === object.metadata.name,
      );
      if (found) Object.assign(found, deepMerge(found, object));
      else this.objects.push(object);
    }
    return this;
  }

  get template() {
    return this.find("MachineDeployment").spec.template;
  }
}

const templateOf = (objects) => only(objects, "MachineDeployment").spec.template;

async function afterWave(more = {}) {
  const cluster = new Cluster().apply(old);
  await noteBefore(cluster, [change(more)], false);
  return cluster.apply(next);
}

describe("a revert", () => {
  it("takes the templates and the kubelet back, says that the control plane stays, and can be repeated and undone", async () => {
    const settings = [{ field: "version", from: "v1.34.9", to: "v1.35.6" }];
    const cluster = await afterWave({ settings, pools: [rolled, { ...rolled, pool: "gpu", action: "deleted" }] });
    const kept = [
      "The control plane stays at v1.35.6, since Kubernetes cannot go back to v1.34.9.",
      "Pool gpu stays deleted.",
    ];
    for (let i = 0; i < 2; i++) assert.deepEqual(await revert(cluster, [id]), [{ tenant: id, pools: ["md0"], kept }]);
    assert.deepEqual(cluster.template, templateOf(old));
    const back = (await readReverted(cluster)).get(id);
    assert.deepEqual([back.pools, back.loads.md0.inFlight], [["md0"], 1]);
    // After a refresh, a plan compares the files with the live pool.
    const isFix = (objects) => {
      const causes = rollCauses(cluster.find("MachineDeployment"), only(objects, "MachineDeployment"));
      return mends(change({ pools: [{ ...rolled, causes }] }), back);
    };
    assert.deepEqual([isFix(next), isFix(objectsOf({ talos: { version: "v1.13.5" } }))], [false, true]);
    await putForward(cluster, [id]);
    assert.deepEqual([cluster.template, (await readReverted(cluster)).size], [templateOf(next), 0]);
  });

  it("can tell what putting the pool forward needs, from the size of the templates that it tried", async () => {
    const cluster = new Cluster().apply(old);
    await noteBefore(cluster, [change()], false);
    const nodeGroups = { md0: { minReplicas: 1, diskSize: "50Gi" } };
    await revert(cluster.apply(objectsOf({ version: "v1.34", talos: { version: "v1.13.5" }, nodeGroups })), [id]);
    cluster.merge("MachineDeployment", "acme-md0", { spec: { replicas: 2 } });
    const spec = { cpu: { guest: 1 }, memory: { guest: "4Gi" } };
    cluster.add("VirtualMachineClusterInstancetype", "u1.medium", { spec });
    addQuota(cluster, { "requests.storage": "100Gi" });
    const [{ quota }] = (await forwardImpact({ live: cluster }, new Map([[id, ["md0"]]]), 600)).tenants;
    assert.match(quota.reasons[0], /has 100 GiB of 100 GiB left of requests.storage, and the peak needs 106 GiB/);
  });

  it("goes back to the last state that was well, when the remedy halts too", async () => {
    const cluster = await afterWave();
    await noteBefore(cluster, [change()], true);
    await revert(cluster.apply(objectsOf({ talos: { version: "v1.13.6" }, credentialsGeneration: 1 })), [id]);
    assert.deepEqual(cluster.template, templateOf(old));
  });

  it("leaves a pool whose earlier workers could not start or join, and says why", async () => {
    const { name } = templateOf(old).spec.infrastructureRef;
    const cases = [
      [{ settings: [{ field: "tokens.talosGeneration", from: "1", to: "2" }] }, [], /talosGeneration was raised/],
      [{}, ["KubevirtMachineTemplate", name], /KubevirtMachineTemplate tenant-acme\/\S+ is gone/],
      [{}, ["DataVolume", goldenNamed("v1.13.5")], /DataVolume \S+v1\.13\.5 is gone/],
    ];
    for (const [more, gone, why] of cases) {
      const cluster = await afterWave(more);
      if (gone.length > 0) cluster.drop(...gone);
      const [{ pools, kept }] = await revert(cluster, [id]);
      assert.deepEqual([pools, cluster.template], [[], templateOf(next)]);
      assert.match(kept[0], why);
    }
  });
});

describe("the addons of a wave", () => {
  const report = (cluster, name, status, observedGeneration = 1) =>
    cluster.merge("HelmRelease", name, {
      metadata: { generation: 1 },
      status: { conditions: [{ type: "Ready", status, observedGeneration }] },
    });
  const unready = async (cluster) =>
    (await lookAtWave(cluster, [id], 1200, new Set())).addons.map(({ title, failed }) => [title.split("/")[1], failed]);

  it("count against it if they are new or were ready before, once the tenant has a Node", async () => {
    const cluster = new Cluster().apply(old);
    for (const { kind, metadata } of old) if (kind === "HelmRelease") report(cluster, metadata.name, "True");
    report(cluster, "acme-coredns", "False");
    await noteBefore(cluster, [change()], false);
    cluster.apply(next.filter(({ kind }) => kind === "HelmRelease"));
    report(cluster, "acme-cilium", "True", 0);
    report(cluster, "acme-cert-manager-crds", "True");
    const added = cluster.objects.find(({ metadata }) => metadata.name === "acme-cert-manager");
    added.status = { conditions: [{ type: "Ready", status: "False" }] };
    assert.deepEqual(await unready(cluster), []);

    const metadata = { uid: "m", labels: { [keys.clusterName]: "acme" } };
    cluster.add("Machine", "tenant-acme/m", {
      metadata,
      spec: { clusterName: "acme" },
      status: { nodeRef: { name: "m" } },
    });
    assert.deepEqual((await unready(cluster)).sort(), [
      ["acme-cert-manager", true],
      ["acme-cilium", false],
    ]);
  });

  it("do not pass for ready if they cannot be read", async () => {
    const cluster = Object.assign(await afterWave(), { forbidden: ["HelmRelease"] });
    await assert.rejects(unready(cluster), /helmreleases is forbidden/);
  });
});

describe("the record of waves", () => {
  const wave = (i) => ({
    kind: "ring",
    tenants: ["a".repeat(1000)],
    replaced: i,
    state: "done",
    startedAt: "2027-01-01T00:00:00Z",
  });

  it("drops the oldest waves to stay within a ConfigMap", async () => {
    const cluster = new Cluster();
    await writeRolloutRecord(cluster, "p/s", { waves: Array.from({ length: 2000 }, (_, i) => wave(i)) });
    const waves = await readWaves(cluster, "p/s");
    assert.deepEqual([waves.at(-1), waves.length > 400 && waves.length < 500], [wave(1999), true]);
  });

  it("is kept in memory by credentials that may not read it, but only for a run that stays up", async () => {
    const cluster = Object.assign(new Cluster(), { forbidden: ["ConfigMap"] });
    const reasons = [];
    const store = clusterStore(cluster, "p/s", (reason) => reasons.push(reason));
    await store.write({ waves: [wave(1)] });
    assert.deepEqual([await store.read(), reasons], [{ waves: [wave(1)] }, ["configmaps is forbidden."]]);
    await assert.rejects(clusterStore(cluster, "p/s").read(), /forbidden/);
  });
});
