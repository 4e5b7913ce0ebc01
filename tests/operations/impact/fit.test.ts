import assert from "node:assert/strict";
import { fitsTogether } from "../../../operations/impact/fit";
import { launcherOf } from "../../../operations/impact/launcher";
import { admits } from "../../../operations/impact/selectors";
import { asPart, mergePlans } from "../../../operations/plan/merge";
import { baseFleet, baseTenant } from "../plan/support/edits";
import { proxmox } from "../plan/support/inputs";
import { addHost, addQuota, everyTenant, GiB, impactOf, MiB, planWithImpact, roll } from "./support";

const oneMore = { "pool.maxSurge": 1 };
/** Of u1.medium: its guest, KubeVirt's 268 MiB, and the container for the console's log. */
const launcherMemory = 4 * GiB + 268 * MiB + 35e6;

describe("whether a change fits", () => {
  describe("the pod of a VM", () => {
    const vm = { domain: { devices: { logSerialConsole: false } } };
    const type = (cpu = {}, memory = {}, rest = {}) => ({
      cpu: { guest: 4, ...cpu },
      memory: { guest: "8Gi", ...memory },
      ...rest,
    });
    const overhead = 292 * MiB;
    const configured = {
      configuration: {
        additionalGuestMemoryOverheadRatio: "1.5",
        developerConfiguration: { cpuAllocationRatio: 2, memoryOvercommit: 200 },
      },
      cpuRatio: 5,
      labels: { "alpha.kubevirt.io/auto-memory-limits-ratio": "1.25" },
    };
    const plain = 8 * GiB + overhead;
    for (const [title, made, [cpu, memory, cpuLimit, memoryLimit], more = {}] of [
      ["by default", [vm, type(), {}], [0.4, plain, 4, 2 * plain]],
      ["at the platform's ratio", [vm, type(), { cpuRatio: 5 }], [0.8, plain, 4, 2 * plain]],
      ["as KubeVirt is configured", [vm, type(), configured], [2, 4534 * MiB, 4, 5667.5 * MiB]],
      ["on arm64", [{ ...vm, architecture: "arm64" }, type(), {}], [0.4, plain + 128 * MiB, 4, 2 * plain + 256 * MiB]],
      [
        "with a GPU",
        [vm, type({}, {}, { gpus: [{ deviceName: "nvidia.com/A400" }] }), {}],
        [0.4, plain + GiB, 4, 2 * (plain + GiB)],
        { "nvidia.com/A400": 1 },
      ],
      ["overcommitted", [vm, type({}, { overcommitPercent: 50 }), {}], [0.4, 4396 * MiB, 4, 8792 * MiB]],
      [
        "with its own cores and huge pages",
        [
          vm,
          type({ dedicatedCPUPlacement: true, isolateEmulatorThread: true }, { hugepages: { pageSize: "2Mi" } }),
          {},
        ],
        [5, 392 * MiB, 5, 392 * MiB],
        { "hugepages-2Mi": 8 * GiB },
      ],
    ]) {
      it(`is sized ${title}`, () => {
        const { requests, limits } = launcherOf(...made);
        assert.deepEqual(requests, { cpu, memory, "ephemeral-storage": 50e6, ...more });
        assert.deepEqual([limits.cpu, limits.memory], [cpuLimit, memoryLimit]);
      });
    }

    it("follows a pool's own resources, and the platform's ratios", async () => {
      const given = {
        ...oneMore,
        "pool.resources": { cpu: 4, memory: "8Gi" },
        "pool.podCpuLimit": "6",
        "platform.allocationRatios": { cpu: 4, ephemeralStorage: 2 },
      };
      const { amounts } = (await impactOf(roll, { given })).demand;
      assert.deepEqual(
        ["requests.cpu", "limits.cpu", "requests.ephemeral-storage"].map((name) => amounts[name]),
        [1.005, 6.015, GiB + 50e6],
      );
    });
  });

  describe("a quota", () => {
    const under = async (hard, used?, spec?) =>
      (await impactOf(roll, { given: oneMore, arrange: (cluster) => addQuota(cluster, hard, used, spec) })).quota;

    it("must hold the launcher's overhead, to the byte", async () => {
      assert.equal((await under({ memory: String(launcherMemory) })).verdict, "fine");
      assert.equal((await under({ memory: String(launcherMemory - 1) })).verdict, "problem");
    });

    it("must hold the growth of every disk, in its class", async () => {
      const name = "replicated.storageclass.storage.k8s.io/requests.storage";
      assert.deepEqual((await under({ [name]: "100Gi" }, { [name]: "80Gi" })).reasons, [
        `ResourceQuota quota has 20 GiB of 100 GiB left of ${name}, and the peak needs 60 GiB.`,
      ]);
    });

    it("counts a disk in a file system with CDI's margin", async () => {
      const arrange = (cluster) => cluster.drop("StorageProfile");
      const { storage } = (await impactOf({ "pool.instanceType": "u1.large" }, { given: oneMore, arrange })).demand;
      assert.deepEqual(Object.values(storage), [{ bytes: Math.ceil(21.2 * GiB), largest: Math.ceil(21.2 * GiB) }]);
    });

    it("that is over its limit holds back nothing that needs none of it", async () =>
      assert.equal(
        (await under({ "requests.nvidia.com/A400": "1" }, { "requests.nvidia.com/A400": "2" })).verdict,
        "fine",
      ));

    it("goes by its scopes, and is unknown until its controller has counted", async () => {
      const verdict = async (...quota) => (await under(...quota)).verdict;
      assert.equal(await verdict({ pods: "0" }, {}, { scopes: ["BestEffort"] }), "fine");
      assert.equal(await verdict({ pods: "0" }, {}, { scopes: ["NotTerminating"] }), "problem");
      assert.equal(
        await verdict({ pods: "0" }, {}, { scopeSelector: { matchExpressions: [{ scopeName: "PriorityClass" }] } }),
        "unknown",
      );
      const uncounted = (cluster) => cluster.add("ResourceQuota", "tenant-acme/new", { spec: { hard: { pods: "9" } } });
      assert.equal((await impactOf(roll, { arrange: uncounted })).quota.verdict, "unknown");
    });

    describe("that two tenants share", () => {
      const fleet = baseFleet(
        ["a", "b"].map((name) => ({
          ...baseTenant(name),
          namespace: "tenant-acme",
          nodeGroups: { md0: { maxSurge: 1 } },
        })),
      );
      const planOf = (values) =>
        planWithImpact(values, { fleet, arrange: (cluster) => addQuota(cluster, { pods: "9" }, { pods: "8" }) });

      it("has room for either, and not for both", async () => {
        const plan = await planOf(everyTenant(roll));
        assert.deepEqual(
          plan.impact.tenants.map(({ quota }) => quota.verdict),
          ["problem", "problem"],
        );
        assert.equal(fitsTogether(plan, ["tenant-acme/b", "tenant-other/unchanged"]).verdict, "fine");
        assert.equal(
          fitsTogether(plan).reasons[0],
          "tenant-acme/a: ResourceQuota quota has 1 of 9 left of pods, and the peak needs 2 for 2 tenants, 1 of it for this one.",
        );
      });

      it("is judged again when saved plans of their stacks are joined", async () => {
        const alone = (name) => (data) => ({
          ...data,
          tenants: data.tenants.map((it) => (it.name === name ? everyTenant(roll)({ tenants: [it] }).tenants[0] : it)),
        });
        const parts = await Promise.all(
          ["a", "b"].map(async (name) => JSON.parse(JSON.stringify(asPart(name, await planOf(alone(name)))))),
        );
        assert.deepEqual(
          parts.map((part) => fitsTogether(part).verdict),
          ["fine", "fine"],
        );
        const joined = mergePlans("test", 2, parts);
        assert.deepEqual(
          joined.impact.tenants.map(({ quota, capacity }) => [quota.verdict, capacity.verdict]),
          Array(2).fill(["problem", "fine"]),
        );

        const partial = mergePlans("test", 2, [parts[0], { ...parts[1], impact: undefined }]);
        assert.deepEqual(
          [partial.id, partial.impact, fitsTogether(partial).verdict],
          [joined.id, undefined, "unknown"],
        );
      });
    });
  });

  describe("the hosts", () => {
    const on = async (arrange, values = roll, given = oneMore) =>
      (await impactOf(values, { given, arrange: (cluster) => (cluster.drop("Node"), arrange(cluster)) })).capacity;
    const addPod = (cluster, name, memory, { labels = {}, phase = "Running" } = {}) =>
      cluster.add("Pod", `tenant-acme/${name}`, {
        metadata: { labels },
        spec: { nodeName: "a", containers: [{ resources: { requests: { memory } } }] },
        status: { phase },
      });

    it("must have a VM's room on one of them", async () => {
      const { reasons } = await on((cluster) =>
        ["a", "b", "c"].forEach((name) => addHost(cluster, name, { memory: "4Gi" })),
      );
      assert.deepEqual(reasons, [
        "The hosts have room for 0 of the 1 new pod of pool md0. Each needs 4.29 GiB of memory.",
      ]);
    });

    it("lose what running pods request", async () => {
      const withPod = (phase) => (cluster) => (
        addHost(cluster, "a", { memory: "8Gi" }),
        addPod(cluster, "p", "4Gi", { phase })
      );
      assert.deepEqual(
        [(await on(withPod("Running"))).verdict, (await on(withPod("Succeeded"))).verdict],
        ["problem", "fine"],
      );
    });

    it("count only if they are schedulable and tolerated", async () => {
      for (const host of [
        { unschedulable: true },
        { taints: [{ key: "k", effect: "NoSchedule" }] },
        { labels: { "kubevirt.io/schedulable": "false" } },
      ])
        assert.match((await on((cluster) => addHost(cluster, "a", {}, host))).reasons[0], /^No ready host/);
    });

    it("must have a free GPU for the surge, and none without a surge", async () => {
      const gpus = { "pool.gpus": [{ name: "nvidia.com/A400" }] };
      const having = (count) => (cluster) => addHost(cluster, "a", { "nvidia.com/A400": count });
      assert.match(
        (await on(having("0"), roll, { ...gpus, ...oneMore })).reasons[0],
        /Each needs 1 of nvidia.com\/A400\.$/,
      );
      assert.equal((await on(having("1"), roll, { ...gpus, ...oneMore })).verdict, "fine");
      assert.equal((await on(having("0"), roll, { ...gpus, "pool.maxSurge": "0" })).verdict, "fine");
    });

    it("give larger workers the room of those that have left", async () => {
      const labels = { "cluster.x-k8s.io/deployment-name": "acme-md0" };
      const sized = (memory) => (cluster) => {
        addHost(cluster, "a", { memory });
        for (let i = 0; i < 4; i++) addPod(cluster, `launcher-${i}`, String(launcherMemory), { labels });
      };
      // Four new workers of 8.3 GiB, and the last old one.
      const larger = { "pool.instanceType": "u1.large" };
      assert.deepEqual(
        [(await on(sized("38Gi"), larger)).verdict, (await on(sized("37Gi"), larger)).verdict],
        ["fine", "problem"],
      );
    });

    it("must be those that the pool's placement names, when it moves", async () => {
      const moved = {
        "pool.placement": { nodeSelector: { rack: "b" }, tolerations: [{ key: "own", operator: "Exists" }] },
      };
      const racks = (memory) => (cluster) => {
        addHost(cluster, "a");
        addHost(cluster, "b", { memory }, { labels: { rack: "b" }, taints: [{ key: "own", effect: "NoSchedule" }] });
      };
      assert.equal((await on(racks("18Gi"), moved)).verdict, "fine");
      assert.match((await on(racks("17Gi"), moved)).reasons[0], /room for 3 of the 4 new pods/);
    });

    it("are shared by all tenants", async () => {
      const fleet = baseFleet([baseTenant("a"), baseTenant("b")]);
      const arrange = (cluster) => cluster.merge("Node", "", { status: { allocatable: { memory: "20Gi" } } });
      const plan = await planWithImpact(everyTenant(roll), { fleet, arrange });
      assert.deepEqual([fitsTogether(plan, ["tenant-b/b"]).verdict, fitsTogether(plan).verdict], ["fine", "problem"]);
    });

    it("are unknown on Proxmox, whose VMs take nothing from a quota", async () => {
      const arrange = (cluster) => addQuota(cluster, { pods: "0" });
      const { quota, capacity } = await impactOf(
        { "pool.kernelModules": [{ name: "drbd" }] },
        { given: proxmox, arrange },
      );
      assert.deepEqual([quota.verdict, capacity.verdict], ["fine", "unknown"]);
    });

    it("are unknown where the cluster lists none", async () =>
      assert.deepEqual((await on(() => undefined)).reasons, [
        "The free room on the hosts is unknown. The management cluster lists no Node.",
      ]));

    it("are chosen by affinity and tolerations as the scheduler does", () => {
      const host = { name: "a", labels: { rack: "7" }, taints: [{ key: "gpu", value: "yes", effect: "NoSchedule" }] };
      const term = (key, operator, ...values) => ({
        tolerations: [{ operator: "Exists" }],
        terms: [[{ key, operator, values }]],
      });
      const admitted = [
        term("rack", "In", "7"),
        term("zone", "NotIn", "x"),
        term("rack", "Gt", "6"),
        term("metadata.name", "In", "a"),
        { tolerations: [{ key: "gpu", value: "yes" }] },
      ];
      const refused = [
        term("rack", "DoesNotExist"),
        term("zone", "Lt", "9"),
        {},
        { tolerations: [{ key: "gpu", value: "yes", effect: "NoExecute" }] },
      ];
      assert.deepEqual(
        [...admitted, ...refused].filter((rules) => admits(host, rules)),
        admitted,
      );
    });
  });

  describe("the storage", () => {
    const published = async (fields) =>
      (
        await impactOf(roll, {
          given: oneMore,
          arrange: (cluster) =>
            fields ? cluster.merge("CSIStorageCapacity", "", fields) : cluster.drop("CSIStorageCapacity"),
        })
      ).capacity;

    it("must hold all new disks, and the largest in one piece", async () => {
      assert.equal((await published({ capacity: "60Gi" })).verdict, "fine");
      assert.match(
        (await published({ capacity: "59Gi" })).reasons[0],
        /replicated has 59 GiB free, and the peak needs 60 GiB/,
      );
      assert.match(
        (await published({ maximumVolumeSize: "29Gi" })).reasons[0],
        /no volume above 29 GiB, and one needs 30 GiB/,
      );
    });

    it("holds a pool's extra disks too, each in its own class", async () => {
      const disks = [{ size: "100Gi", mountPoint: "/var/mnt/data", storageClass: "local" }];
      const { demand, capacity } = await impactOf({ "pool.disks": disks }, { given: oneMore });
      assert.deepEqual([demand.storage.replicated.bytes, demand.amounts.persistentvolumeclaims], [20 * GiB, 5]);
      assert.equal(demand.storage.local.bytes, 4 * Math.ceil(100 * GiB * 1.06));
      assert.deepEqual(capacity.reasons, ["There is no StorageClass local."]);
    });

    it("is unknown if its driver publishes nothing", async () => assert.equal((await published()).verdict, "unknown"));
  });
});
