import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { LiveCluster } from "../../../components/live/cluster";
import { readGuards } from "../../../operations/impact/budgets";
import { Reads } from "../../../operations/impact/reads";
import { readImpact } from "../../../operations/impact/statement";
import { failOnProblems } from "../../../operations/plan/limits";
import { unknown as notKnownYet } from "../../../operations/pulumi/events";
import { issue } from "../../../sandbox/certificates";
import { kubeconfigText } from "../../../sandbox/kube/kubeconfig";
import { MemoryCluster, minutesAgo } from "../../support/memory-cluster";
import { diffOf } from "../diff/support";
import { baseFleet, baseTenant, edited } from "../plan/support/edits";
import { addQuota, guard, impactOf, planWithImpact, roll } from "./support";

const unready = (name) => (cluster) =>
  cluster.merge("Machine", name, { status: { conditions: [{ type: "NodeReady", status: "False" }] } });

describe("the impact statement", () => {
  describe("the fewest ready workers", () => {
    for (const [replicas, maxSurge, maxUnavailable, fewest, minutes] of [
      [4, 1, 1, 3, 8],
      [4, 1, 0, 4, 16],
      [5, "10%", "39%", 4, 12],
      [5, 0, "10%", 4, 20],
      [4, 10, "100%", 0, 4],
      [1, 1, 1, 0, 4],
    ]) {
      it(`are ${fewest} of ${replicas} with maxSurge ${maxSurge} and maxUnavailable ${maxUnavailable}`, async () => {
        const given = { "pool.maxSurge": String(maxSurge), "pool.maxUnavailable": String(maxUnavailable) };
        const { workers, outage, seconds, disturbed } = await impactOf(roll, { given, replicas });
        assert.deepEqual(
          [workers, outage.verdict, seconds / 60, disturbed],
          [{ ready: replicas, fewest }, fewest ? "fine" : "problem", minutes, true],
        );
      });
    }

    it("count a worker that is not ready among those that may be unavailable", async () =>
      assert.deepEqual((await impactOf(roll, { arrange: unready("md0-0") })).workers, { ready: 3, fewest: 3 }));

    it("include the pools that stay as they are", async () => {
      const { workers, outage } = await impactOf(roll, { given: { "tenant.nodeGroups.other": {} }, replicas: 1 });
      assert.deepEqual([workers, outage.verdict], [{ ready: 2, fewest: 1 }, "fine"]);
    });

    it("follow a pool that shrinks, with a roll or without", async () => {
      const shrunk = await impactOf({ "pool.maxReplicas": 2 });
      assert.deepEqual([shrunk.workers.fewest, shrunk.pools[0].drained, shrunk.demand.pods], [2, 2, []]);
      assert.equal((await impactOf({ ...roll, "pool.maxReplicas": 2 })).workers.fewest, 1);
    });

    it("are none when one pool takes another's place", async () => {
      const { workers, outage, notice } = await impactOf({ "tenant.nodeGroups": { other: { minReplicas: 1 } } });
      assert.deepEqual([workers.fewest, outage.reasons], [0, ["It is left with no ready worker."]]);
      assert.match(notice, /remove 4 worker nodes and add 1 worker node\. Your workloads will stop/);
    });
  });

  describe("the API server", () => {
    for (const [values, apiServer, outage, newPods] of [
      [{ "tenant.version": "v1.35" }, "restarts", "fine", 2],
      [{ "tenant.controlPlane.scheduler.resourcesPreset": "u1.small" }, "restarts", "fine", 2],
      [{ "tenant.controlPlane.replicas": 3 }, "unchanged", "fine", 1],
      [{ "tenant.labels": { owner: "sales" } }, "unchanged", "fine", 0],
      [{ "tenant.platform.ingressClass": "other" }, "unchanged", "fine", 0],
      [{ "tenant.hibernated": true }, "stops", "problem", 0],
      [{ tenants: [] }, "stops", "problem", 0],
    ]) {
      it(`${apiServer} with ${JSON.stringify(values)}`, async () => {
        const made = await impactOf(values);
        const pods = made.demand.pods.find(({ of }) => of === "the control plane")?.count ?? 0;
        assert.deepEqual(
          [made.apiServer, made.outage.verdict, made.disturbed, pods],
          [apiServer, outage, apiServer !== "unchanged", newPods],
        );
      });
    }

    it("starts when a tenant wakes, and an edit of one that sleeps on disturbs nobody", async () => {
      const asleep = { given: { "tenant.hibernated": true }, replicas: 0, guards: null };
      const woken = await impactOf({ "tenant.hibernated": false }, asleep);
      assert.deepEqual([woken.apiServer, woken.disturbed, woken.outage.verdict], ["starts", false, "fine"]);
      assert.ok(woken.demand.amounts["requests.storage"] > 0);
      const edit = await impactOf({ "tenant.version": "v1.35" }, asleep);
      assert.deepEqual([edit.disturbed, edit.budgets.verdict, edit.demand.amounts], [false, "fine", {}]);
    });
  });

  describe("disruption budgets", () => {
    const guards = [guard("shop/db", ["acme-md0-1"]), guard("shop/elsewhere", ["acme-other-0"])];

    it("block only the Nodes that are drained, and leave the duration unknown", async () => {
      const { budgets, seconds, notice } = await impactOf(roll, { guards });
      assert.deepEqual(budgets.reasons, [
        "PodDisruptionBudget shop/db allows no disruption: it needs 1 healthy pod, and has 1. That holds the drain of acme-md0-1 for good.",
      ]);
      assert.deepEqual([budgets.verdict, seconds], ["problem", undefined]);
      assert.match(notice, /Your PodDisruptionBudget shop\/db would keep us/);
    });

    it("hold a drain until its timeout, which adds to the duration", async () => {
      const { budgets, seconds } = await impactOf(roll, { guards, given: { "pool.drainTimeout": "10m" } });
      assert.match(budgets.reasons[0], /for 10 minutes, when drainTimeout ends it/);
      assert.equal(seconds, 14 * 60);
    });

    it("block the removal of the last workers, even with room to spare now", async () => {
      const roomy = [guard("shop/web", ["acme-md0-0"], { disruptionsAllowed: 1, currentHealthy: 2 })];
      assert.equal((await impactOf(roll, { guards: roomy })).budgets.verdict, "fine");
      const parked = await impactOf({ "pool.minReplicas": 0, "pool.maxReplicas": 0 }, { guards: roomy });
      assert.match(parked.budgets.reasons[0], /no worker is left/);
    });

    it("block neither hibernation nor deletion", async () => {
      for (const values of [{ "tenant.hibernated": true }, { tenants: [] }])
        assert.equal((await impactOf(values, { guards })).budgets.verdict, "fine");
    });

    it("do not count the pods that Cluster API passes over", async () => {
      const tenant = new MemoryCluster();
      tenant.add("PodDisruptionBudget", "shop/all", { spec: { selector: {} } });
      const pods = {
        plain: {},
        daemon: { ownerReferences: [{ kind: "DaemonSet" }] },
        mirror: { annotations: { "kubernetes.io/config.mirror": "x" } },
        skipped: { labels: { "cluster.x-k8s.io/drain": "skip" } },
        awaited: { labels: { "cluster.x-k8s.io/drain": "wait-completed" } },
      };
      for (const [name, metadata] of Object.entries(pods)) tenant.add("Pod", `shop/${name}`, { metadata });
      const [{ pods: covered }] = await readGuards(tenant);
      assert.deepEqual(
        covered.map(({ metadata }) => metadata.name),
        ["plain"],
      );
    });
  });

  describe("when, and for how long", () => {
    it("gives the ring, the next window and a notice", async () => {
      const maintenance = { timeZone: "Europe/Berlin", windows: [{ days: ["tue"], start: "22:00", end: "04:00" }] };
      const given = { "tenant.ring": "early", "tenant.maintenance": maintenance, "pool.maxSurge": 1 };
      const grown = await impactOf({ "pool.minReplicas": 5 }, { given });
      assert.match(grown.notice, /cluster acme\. We will add 1 worker node\./);
      const { ring, window, notice } = await impactOf({ "tenant.version": "v1.35" }, { given });
      assert.deepEqual(
        [ring, window.opens, window.closes],
        ["early", "2045-01-03T21:00:00.000Z", "2045-01-04T03:00:00.000Z"],
      );
      assert.equal(
        notice,
        "We will carry out maintenance on your Kubernetes cluster acme in the window that opens on Tue 2045-01-03 22:00 " +
          "Europe/Berlin. We will replace 4 worker nodes. Pods will move to other nodes, and at least 3 of the 4 will stay " +
          "ready. The Kubernetes API server will restart, so open connections to it will drop and must be made again. " +
          "It should take about 8 minutes.",
      );
    });

    it("promises no window to a tenant whose window is ignored", async () => {
      const given = { "tenant.maintenance": { windows: [{ days: ["tue"], start: "22:00", end: "04:00" }] } };
      assert.match((await impactOf(roll, { given })).notice, /cluster acme in the window/);
      const { window, notice } = await impactOf(roll, { given, ignoreWindows: true });
      assert.deepEqual(window, { state: "any" });
      assert.match(notice, /cluster acme\. We will replace/);
    });

    it("promises a paused tenant no time", async () =>
      assert.match(
        (await impactOf(roll, { given: { "tenant.paused": true } })).notice,
        /at a time that we will announce/,
      ));

    it("does not take a Node's later recovery for its joining", async () => {
      const recovered = (lastUpdated) => (cluster) => {
        const conditions = [{ type: "NodeReady", status: "True", lastTransitionTime: minutesAgo(5) }];
        cluster.merge("Machine", "md0-0", { status: { conditions, lastUpdated } });
      };
      assert.equal((await impactOf(roll, { replicas: 1, arrange: recovered(minutesAgo(297)) })).seconds, 180);
      assert.equal((await impactOf(roll, { replicas: 1, arrange: recovered(minutesAgo(5)) })).seconds, undefined);
    });
  });

  describe("what cannot be read", () => {
    const questions = ["outage", "quota", "capacity", "budgets"];
    for (const [kind, unknown] of Object.entries({
      Machine: questions,
      ResourceQuota: ["quota"],
      Node: ["capacity"],
      Pod: ["capacity"],
      CSIStorageCapacity: ["capacity"],
      KubeVirt: ["quota", "capacity"],
      VirtualMachineClusterInstancetype: ["quota", "capacity"],
      Secret: ["budgets"],
    })) {
      it(`leaves ${unknown.join(", ")} unknown without the right to read a ${kind}`, async () => {
        const arrange = (cluster) => (addQuota(cluster, { pods: "100" }), cluster.forbidden.push(kind));
        const made = await impactOf(roll, { arrange, guards: kind === "Secret" ? null : [] });
        assert.deepEqual(
          questions.map((question) => made[question].verdict),
          questions.map((question) => (unknown.includes(question) ? "unknown" : "fine")),
        );
        assert.match(made[unknown[0]].reasons[0], /is forbidden/);
      });
    }

    it("leaves the fit unknown if the preview does not know a part of the new VM", async () => {
      const blur = (objects) => {
        const { spec } = objects.find(({ kind }) => kind === "KubevirtMachineTemplate");
        spec.template.spec.virtualMachineTemplate.spec.dataVolumeTemplates = notKnownYet;
      };
      const { quota, capacity, workers } = await impactOf(roll, { blur, arrange: (it) => addQuota(it, { pods: "9" }) });
      assert.deepEqual([quota.verdict, capacity.verdict, workers.fewest], ["unknown", "unknown", 3]);
    });

    describe("because a server is silent", () => {
      const sockets = [];
      const server = createServer((socket) => sockets.push(socket.resume().on("error", () => undefined)));
      let kubeconfig;
      before(async () => {
        await once(server.listen(0, "127.0.0.1"), "listening");
        const identity = await issue({ commonName: "admin" });
        kubeconfig = kubeconfigText("silent", {
          server: `https://127.0.0.1:${server.address().port}`,
          ca: identity.cert,
          ...identity,
        });
      });
      // This waits until the statement has closed each of its connections, which would keep a command from ending.
      after(() => once(server.close(), "close"));

      it("ends the reads of 200 tenants together, and keeps what else was read", async function () {
        // One after another, they would take 200 seconds.
        this.timeout(180_000);
        const fleet = baseFleet(Array.from({ length: 200 }, (_, i) => baseTenant(`t${i}`)));
        const arrange = (cluster) => {
          for (const { name, namespace } of fleet.tenants)
            cluster.add("Secret", `${namespace}/${name}-admin-kubeconfig`, {
              data: { "admin.conf": btoa(kubeconfig) },
            });
        };
        const all = (data) => ({
          ...data,
          tenants: data.tenants.map((it) => ({ ...it, nodeGroups: { md0: { diskSize: "30Gi" } } })),
        });
        const { impact } = await planWithImpact(all, {
          fleet,
          arrange,
          replicas: 2,
          guards: null,
          seconds: 1,
          kubeconfig,
        });
        const found = impact.tenants.map(({ budgets, quota, workers }) => [
          budgets.verdict,
          quota.verdict,
          workers.fewest,
        ]);
        assert.deepEqual(found, Array(200).fill(["unknown", "fine", 1]));
        for (const { budgets } of impact.tenants)
          assert.match(budgets.reasons[0], /did not answer in time|answers neither/);
      });

      it("ends those of the management cluster too", async () => {
        const pools = [{ pool: "md0", action: "rolled", shrinks: false }];
        const subject = { tenant: "a/b", action: "changed", pools, edits: [], window: { state: "any" } };
        const { tenants } = await readImpact(
          [subject],
          new Reads({ live: new LiveCluster(() => ({ kubeconfig })) }, 0.2),
        );
        for (const question of questions) assert.match(tenants[0][question].reasons[0], /did not answer in time/);
        assert.match(tenants[0].notice, /may be replaced/);
      });
    });
  });

  describe("--fail-on", () => {
    const names = ["quota", "capacity", "blocked", "outage"];
    const met = (plan) => names.filter((name) => failOnProblems(plan, [name]).length > 0);
    const forbid = (kind) => ({ arrange: (cluster) => cluster.forbidden.push(kind) });
    for (const [title, options, expected] of [
      ["a roll that fits", {}, []],
      ["a full quota", { arrange: (cluster) => addQuota(cluster, { pods: "1" }) }, ["quota"]],
      ["a quota that cannot be read", forbid("ResourceQuota"), ["quota"]],
      [
        "full hosts",
        { arrange: (cluster) => cluster.merge("Node", "", { status: { allocatable: { memory: "1Gi" } } }) },
        ["quota", "capacity"],
      ],
      ["hosts that cannot be read", forbid("Node"), ["capacity"]],
      ["a tight budget", { guards: [guard("shop/db", ["acme-md0-0"])] }, ["blocked"]],
      ["a tenant that cannot be read", { guards: null }, ["blocked"]],
      ["the roll of a pool of one", { replicas: 1 }, ["outage"]],
    ]) {
      it(`meets ${title} with ${expected.join(", ") || "nothing"}`, async () =>
        assert.deepEqual(met(await planWithImpact(roll, options)), expected));
    }

    it("tells an unknown from a problem, and refuses a plan that has no statement", async () => {
      const plan = await planWithImpact(roll, { guards: null });
      assert.equal(
        failOnProblems(plan, ["blocked"])[0].message,
        "It is not known whether a drain is blocked for 1 tenant (tenant-acme/acme), and --fail-on names blocked.",
      );
      assert.deepEqual(met({ ...plan, impact: undefined }), names);
      assert.deepEqual(met({ ...plan, impact: undefined, tenants: [] }), []);
    });

    it("is no option of a diff", () =>
      assert.throws(
        () => failOnProblems(diffOf(baseFleet(), edited(baseFleet(), roll)), ["quota"]),
        /"quota" is not one of roll/,
      ));
  });
});
