import assert from "node:assert/strict";
import { templateNames } from "../../../../components/model/pool/templates";
import { check, fleetOf, only, poolFleet, refuses, render, resolved } from "../../../support/fleets";
import { productionPool, productionProxmoxPool } from "../../../support/nodes";
import { combinations, machineConfig, proxmoxTenant } from "../substrate/samples";

const at = "tenants[0].nodeGroups.md0";
const onProxmox = (pool) => fleetOf(proxmoxTenant({}, pool));
const machineOf = (fleet) => machineConfig(render(fleet))[0].machine;
const vmOf = (fleet) => only(render(fleet), "KubevirtMachineTemplate").spec.template.spec.virtualMachineTemplate.spec;
const fingerprintOf = (fleet) => templateNames(resolved(fleet).tenants[0].tenant.pools[0]).fingerprint;
const config = (extraConfig) => ({ kubelet: { extraConfig } });
const disk = (more) => ({ disks: [{ size: "10Gi", ...more }] });
const taint = { key: "a", effect: "NoSchedule" };
const mountedAt = (...paths) => ({ disks: paths.map((mountPoint) => ({ size: "10Gi", mountPoint })) });
const tolerating = (toleration) => ({ placement: { tolerations: [toleration] } });

describe("a pool's Nodes", () => {
  for (const { title, fleet, substrate } of combinations) {
    it(`get their labels, taints and settings, and the autoscaler is told, on ${title}`, () => {
      const pool = substrate === "proxmox" ? productionProxmoxPool : productionPool;
      const { zone } = pool.placement;
      const objects = render(fleet({ pool: { ...pool, roles: ["web"] } }));
      const { nodeLabels, sysctls, kubelet } = machineConfig(objects)[0].machine;
      const own = { "example.org/tier": "gold", "node.kubernetes.io/pool": "batch", plain: "" };
      assert.deepEqual(nodeLabels, { ...own, "topology.kubernetes.io/zone": zone });
      assert.deepEqual(sysctls, { "vm.max_map_count": "262144", "net.ipv4.ip_local_port_range": "1024 65000" });
      assert.deepEqual(kubelet.extraConfig.registerWithTaints, pool.taints);

      const { metadata, spec } = only(objects, "MachineDeployment");
      assert.deepEqual(spec.template.metadata.labels, {
        ...spec.selector.matchLabels,
        "node-restriction.kubernetes.io/pool": "batch",
        "node-role.kubernetes.io/web": "",
      });
      assert.deepEqual(
        ["labels", "taints", "maxPods"].map(
          (key) => metadata.annotations[`capacity.cluster-autoscaler.kubernetes.io/${key}`],
        ),
        [
          "example.org/tier=gold,kubernetes.io/arch=amd64,node-restriction.kubernetes.io/pool=batch," +
            `node-role.kubernetes.io/web=,node.kubernetes.io/pool=batch,plain=,topology.kubernetes.io/zone=${zone}`,
          "dedicated=batch:NoSchedule,example.org/spot:PreferNoSchedule",
          "200",
        ],
      );
    });
  }

  it("keep our reservations and thresholds beside those of extraConfig", () => {
    const { extraConfig } = machineOf(poolFleet(productionPool)).kubelet;
    const plain = machineOf(poolFleet()).kubelet.extraConfig;
    assert.deepEqual(extraConfig.systemReserved, { ...plain.systemReserved, pid: "500" });
    assert.deepEqual(extraConfig.evictionHard, { ...plain.evictionHard, "nodefs.available": "5%" });
    assert.deepEqual([extraConfig.maxPods, extraConfig.podPidsLimit], [200, 4096]);
  });

  it("are not replaced for another order or spelling, or for a key that says nothing", () => {
    const { taints, disks, placement } = productionPool;
    const respelt = {
      ...productionPool,
      taints: taints.toReversed().map((it) => ({ value: "", ...it })),
      sysctls: { ...productionPool.sysctls, "vm.max_map_count": "262144" },
      disks: [disks[2], { ...disks[1], size: "51200Mi", mountPoint: "/var/lib/longhorn/" }, disks[0]],
      networks: [{ name: "tenant-acme/storage", subnet: "192.168.50.1/24" }, { name: "shared/vlan-7" }],
      placement: { ...placement, tolerations: placement.tolerations.map((it) => ({ ...it, value: "" })) },
      kubelet: {
        maxPods: "200",
        extraConfig: { ...productionPool.kubelet.extraConfig, podPidsLimit: "4096", imageMaximumGCAge: "10080m" },
      },
    };
    assert.equal(fingerprintOf(poolFleet(respelt)), fingerprintOf(poolFleet(productionPool)));

    const empty = { labels: {}, taints: [], sysctls: {}, disks: [], networks: [], placement: { zone: "" } };
    const kubelet = { maxPods: 110, extraConfig: { featureGates: {}, logging: {}, podPidsLimit: null } };
    assert.equal(fingerprintOf(poolFleet({ ...empty, kubelet })), fingerprintOf(poolFleet()));
  });

  it("take words and numbers without quotes as the text that was typed", () => {
    const pool = "{labels: {spot: true, os: 1.10}, taints: [{key: spot, value: true, effect: NoSchedule}]}";
    const text = `platform: {dataStore: a}\ntenants: [{name: a, namespace: a, nodeGroups: {md0: ${pool}}}]`;
    const { nodeLabels, kubelet } = machineOf(text);
    assert.deepEqual(nodeLabels, { spot: "true", os: "1.10" });
    assert.equal(kubelet.extraConfig.registerWithTaints[0].value, "true");
  });

  it("keep any text in extraConfig as text", () => {
    const text = 'a"}: b\n---\nkind: Secret # \u2028';
    const extraConfig = { cpuManagerPolicyOptions: { [text]: text }, allowedUnsafeSysctls: [text] };
    const [{ machine }, ...others] = machineConfig(render(poolFleet(config(extraConfig))));
    assert.deepEqual([machine.kubelet.extraConfig, others], [{ ...machine.kubelet.extraConfig, ...extraConfig }, []]);
  });

  it("inherit maps from a class key by key, and lists whole", () => {
    const inherited = { labels: { a: "1", b: "1" }, taints: [taint], ...config({ podPidsLimit: 9 }) };
    const own = { labels: { b: "2" }, taints: [], ...config({ eventBurst: 5 }) };
    const classes = { base: { nodeGroups: { md0: inherited } } };
    const { nodeLabels, kubelet } = machineOf(poolFleet(own, { classes }, { class: "base" }));
    assert.deepEqual(nodeLabels, { a: "1", b: "2" });
    const { podPidsLimit, eventBurst, registerWithTaints } = kubelet.extraConfig;
    assert.deepEqual([podPidsLimit, eventBurst, registerWithTaints], [9, 5, undefined]);
  });

  it("are warned of where the addons or the ingress would have none", () => {
    const warned = (nodeGroups, more = {}) =>
      check(fleetOf({ nodeGroups, ...more })).problems.map(({ rule, path }) => `${rule} ${path}`);
    const tainted = { taints: [taint], minReplicas: 1 };
    const warning = [`tainted-pools ${at}.taints`];
    assert.deepEqual(warned({ md0: tainted, off: { maxReplicas: 0 } }), warning);
    assert.deepEqual(warned({ md0: tainted }, { ignoreRules: ["tainted-pools"] }), []);
    assert.deepEqual(warned({ md0: { taints: [{ ...taint, effect: "PreferNoSchedule" }] } }), []);
    assert.deepEqual(warned({ md0: tainted, main: {} }), []);
    const addons = { ingressNginx: { enabled: true } };
    assert.deepEqual(warned({ md0: { ...tainted, roles: ["ingress-nginx"] }, main: {} }, { addons }), warning);
  });
});

describe("a pool's VMs", () => {
  it("get blank disks after the boot disk, of its class unless they name one", () => {
    const { dataVolumeTemplates, template } = vmOf(poolFleet(productionPool));
    assert.deepEqual(
      dataVolumeTemplates.slice(1).map(({ metadata, spec: { source, storage } }) => {
        return [metadata.name, source, storage.resources.requests.storage, storage.storageClassName];
      }),
      [
        ["disk-ceph", { blank: {} }, "10Gi", "replicated"],
        ["disk-longhorn", { blank: {} }, "50Gi", "replicated"],
        ["disk-scratch", { blank: {} }, "100Gi", "local"],
      ],
    );
    assert.deepEqual(
      template.spec.domain.devices.disks.map(({ serial, bootOrder, disk }) => [serial, bootOrder, disk.pciAddress]),
      [
        [undefined, 1, "0000:07:00.0"],
        ["ceph", undefined, "0000:0a:00.0"],
        ["longhorn", undefined, "0000:0b:00.0"],
        ["scratch", undefined, "0000:0c:00.0"],
      ],
    );
  });

  it("mount a disk as a user volume where their Talos can, and show every mount to the kubelet", () => {
    const mounts = (version) => {
      const fleet = poolFleet({ ...productionPool, talos: { version } }, {}, { version: "v1.32" });
      const [{ machine }, ...documents] = machineConfig(render(fleet));
      assert.deepEqual(
        machine.kubelet.extraMounts.map(({ source, destination, options }) => [source, destination, options.at(-1)]),
        ["/var/lib/longhorn", "/var/mnt/scratch"].map((path) => [path, path, "rw"]),
      );
      return [
        ...machine.disks.map(({ device, partitions }) => `${device} at ${partitions[0].mountpoint}`),
        ...documents.map(({ kind, name, provisioning }) => `${kind} ${name}: ${provisioning.diskSelector.match}`),
      ];
    };
    const longhorn = "/dev/disk/by-id/virtio-longhorn at /var/lib/longhorn";
    assert.deepEqual(mounts("v1.9.6"), [longhorn, "/dev/disk/by-id/virtio-scratch at /var/mnt/scratch"]);
    assert.deepEqual(mounts("v1.10.0"), [
      longhorn,
      "UserVolumeConfig scratch: '/dev/disk/by-id/virtio-scratch' in disk.symlinks",
    ]);
  });

  it("join Multus networks, which take neither the Node's address nor its default route", () => {
    const fleet = poolFleet(productionPool);
    const { networks, domain } = vmOf(fleet).template.spec;
    assert.deepEqual(
      networks.map(({ multus }) => multus?.networkName),
      [undefined, "tenant-acme/storage", "shared/vlan-7"],
    );
    const [, first, second] = domain.devices.interfaces.map(({ pciAddress }) => ({ busPath: pciAddress }));
    const { network, kubelet } = machineOf(fleet);
    assert.deepEqual(network.interfaces, [
      { deviceSelector: first, dhcp: true, dhcpOptions: { routeMetric: 2048 } },
      { deviceSelector: second, dhcp: false },
    ]);
    assert.deepEqual(kubelet.nodeIP.validSubnets, ["0.0.0.0/0", "!192.168.50.0/24"]);
  });

  it("are placed, with the pool's spread in place of the platform's soft one of the same key", () => {
    const constraint = (topologyKey, whenUnsatisfiable) => ({ maxSkew: 2, topologyKey, whenUnsatisfiable });
    const host = "kubernetes.io/hostname";
    const topologySpreadConstraints = [
      constraint(host, "ScheduleAnyway"),
      constraint(host, "DoNotSchedule"),
      constraint("rack", "ScheduleAnyway"),
    ];
    const { spec } = vmOf(poolFleet(productionPool, { platform: { topologySpreadConstraints } })).template;
    assert.deepEqual(spec.nodeSelector, { "example.org/rack": "a", "topology.kubernetes.io/zone": "east" });
    assert.deepEqual(spec.tolerations, productionPool.placement.tolerations);
    const tenant = { "cluster.x-k8s.io/cluster-name": "acme" };
    const pool = { ...tenant, "cluster.x-k8s.io/deployment-name": "acme-md0" };
    assert.deepEqual(spec.topologySpreadConstraints, [
      ...topologySpreadConstraints.slice(1).map((it) => ({ ...it, labelSelector: { matchLabels: tenant } })),
      { ...constraint(host, "ScheduleAnyway"), maxSkew: 1, labelSelector: { matchLabels: pool } },
    ]);
  });

  it("take class and selector for storageClass and nodeSelector, also over a class's", () => {
    const pool = (diskKey: string, placementKey: string) => ({
      ...disk({ name: "a", [diskKey]: "fast" }),
      placement: { [placementKey]: { rack: "a" } },
    });
    const classes = { a: { nodeGroups: { md0: { placement: { nodeSelector: { rack: "b" } } } } } };
    assert.deepEqual(
      render(poolFleet(pool("class", "selector"), { classes }, { class: "a" })),
      render(poolFleet(pool("storageClass", "nodeSelector"))),
    );
  });

  it("get bridges and a node on Proxmox, and keep the Node's address in the tenant's subnet", () => {
    const fleet = onProxmox(productionProxmoxPool);
    const { network, allowedNodes } = only(render(fleet), "ProxmoxMachineTemplate").spec.template.spec;
    const from = (kind, name) => ({ model: "virtio", ipv4PoolRef: { apiGroup: "ipam.cluster.x-k8s.io", kind, name } });
    assert.deepEqual(network.additionalDevices, [
      { name: "net1", bridge: "vmbr1", vlan: 50, mtu: 9000, ...from("InClusterIPPool", "storage") },
      { name: "net2", bridge: "vmbr2", ...from("GlobalInClusterIPPool", "backup") },
    ]);
    assert.deepEqual(allowedNodes, ["pve1"]);
    assert.deepEqual(machineOf(fleet).kubelet.nodeIP.validSubnets, ["10.0.0.0/24"]);
  });
});

describe("a setting of a Node or its VM is refused", () => {
  const extra = ".kubelet.extraConfig";
  const zone = "topology.kubernetes.io/zone";
  const onKubevirt = [
    [
      { labels: { "kubernetes.io/role": "a" } },
      '.labels["kubernetes.io/role"]',
      /may not set.*node-restriction\.kubernetes\.io\/role/,
    ],
    [{ labels: { "kubernetes.io/arch": "a" } }, '.labels["kubernetes.io/arch"]', /set by the kubelet/],
    [{ labels: { a: "b,c=d" } }, ".labels.a", /"b,c=d" is not usable in a label/],
    [
      { labels: { "node-role.kubernetes.io/a": "b" }, roles: ["a"] },
      '.labels["node-role.kubernetes.io/a"]',
      /that roles gives/,
    ],
    [{ labels: { [zone]: "a" }, placement: { zone: "b" } }, `.labels["${zone}"]`, /"a" differs from the "b"/],
    [{ nodeLabels: {} }, ".nodeLabels", /Move it to labels/],
    [{ taints: [{ key: "a" }] }, ".taints[0].effect", /required.* NoSchedule/],
    [{ taints: [{ ...taint, effect: "NO_SCHEDULE" }] }, ".taints[0].effect", /Use NoSchedule/],
    [{ taints: [taint, { ...taint, value: "b" }] }, ".taints[1]", /twice with NoSchedule/],
    [{ taints: [{ ...taint, key: "node.kubernetes.io/not-ready" }] }, ".taints[0].key", /would not stay/],
    [{ sysctls: { "proc.sys.vm.swappiness": 1 } }, '.sysctls["proc.sys.vm.swappiness"]', /as sysctl prints it/],
    [{ sysctls: { "vm.overcommit_memory": 2 } }, '.sysctls["vm.overcommit_memory"]', /"2" would stop the kubelet/],
    [{ kubelet: { maxPods: 251 } }, ".kubelet.maxPods", /\/24.*at most 250/],
    [config({ podPidLimit: 1 }), `${extra}.podPidLimit`, /nearest known one, podPidsLimit/],
    [config({ podPidsLimit: "many" }), `${extra}.podPidsLimit`, /"many" is not a number/],
    [config({ imageMaximumGCAge: "7d" }), `${extra}.imageMaximumGCAge`, /"7d" is not a duration/],
    [config({ resolvConf: "/a" }), `${extra}.resolvConf`, /Talos sets this/],
    [config({ maxPods: 9 }), `${extra}.maxPods`, /Use kubelet\.maxPods/],
    [config({ registerWithTaints: [] }), `${extra}.registerWithTaints`, /Use taints/],
    [config({ kubeReserved: { cpu: "1" } }), `${extra}.kubeReserved.cpu`, /Use kubelet\.kubeReservedCpu/],
    [config({ imageGCHighThresholdPercent: 70 }), `${extra}.imageGCHighThresholdPercent`, /is 80 and .* is 70/],
    [
      { version: "v1.32", ...config({ userNamespaces: { idsPerPod: 65536 } }) },
      `${extra}.userNamespaces`,
      /v1\.33 or later/,
    ],
    [config({ cpuCFSQuotaPeriod: "999us" }), `${extra}.cpuCFSQuotaPeriod`, /"999us"\. Give from 1ms to 1s/],
    [config({ containerLogMonitorInterval: "2.5s" }), `${extra}.containerLogMonitorInterval`, /at least 3s/],
    [config({ containerLogMaxWorkers: 0 }), `${extra}.containerLogMaxWorkers`, /\b1\b/],
    [
      config({ crashLoopBackOff: { maxContainerRestartPeriod: "5m1s" } }),
      `${extra}.crashLoopBackOff.maxContainerRestartPeriod`,
      /from 1s to 5m/,
    ],
    [
      config({ imagePullCredentialsVerificationPolicy: "Always" }),
      `${extra}.imagePullCredentialsVerificationPolicy`,
      /AlwaysVerify/,
    ],
    [config({ cpuCFSQuotaPeriod: "10ms" }), `${extra}.cpuCFSQuotaPeriod`, /CustomCPUCFSQuotaPeriod is off/],
    [config({ featureGates: { AllBeta: false } }), `${extra}.featureGates.AllBeta`, /which Talos sets by default/],
    [config({ enforceNodeAllocatable: ["kube-reserved"] }), `${extra}.enforceNodeAllocatable`, /kubeReservedCgroup/],
    [disk({}), ".disks[0]", /neither a mountPoint nor a name/],
    [disk({ name: "system" }), ".disks[0].name", /boot disk's name/],
    [disk({ name: "a", size: "500Mi" }), ".disks[0].size", /at least 1Gi/],
    [disk({ name: "a", mountPoint: "/data" }), ".disks[0].mountPoint", /not a folder under \/var/],
    [disk({ name: "a", mountPoint: "/var/mnt/../lib" }), ".disks[0].mountPoint", /not a folder under \/var/],
    [disk({ name: "a", mountPoint: "/var/lib" }), ".disks[0].mountPoint", /overlaps \/var\/lib\/containerd/],
    [disk({ name: "a", mountPoint: "/var/mnt/a/b" }), ".disks[0].mountPoint", /not \/var\/mnt and one name/],
    [mountedAt("/var/mnt/Data"), ".disks[0]", /"Data" cannot name a disk/],
    [mountedAt("/var/a", "/var/a/b"), ".disks[1].mountPoint", /overlaps the mount point of the disk a/],
    [mountedAt("/var/a", "/var/mnt/a"), ".disks[1]", /Two disks are named "a"/],
    [{ disks: Array(17).fill({ size: "1Gi", name: "a" }) }, ".disks", /at most 16/],
    [{ networks: [{}] }, ".networks[0]", /has no name/],
    [{ networks: [{ name: "a/b/c" }] }, ".networks[0].name", /not the name of a NetworkAttachmentDefinition/],
    [{ networks: [{ name: "a" }, { name: "tenant-acme/a" }] }, ".networks[1].name", /twice/],
    [{ networks: [{ bridge: "vmbr1" }] }, ".networks[0].bridge", /only on Proxmox/],
    [{ networks: [{ name: "a", subnet: "10.243.1.0/24" }] }, ".networks[0].subnet", /overlaps network\.pods/],
    [{ placement: { selector: { a: "b c" } } }, ".placement.selector.a", /not usable in a label/],
    [{ kubelet: { extraArgs: {} } }, ".kubelet.extraArgs", /talos\.patches/],
    [{ placement: { zone: "a", nodeSelector: { [zone]: "b" } } }, ".placement.zone", /differs/],
    [{ placement: { spread: ["a", "a"] } }, ".placement.spread[1]", /twice/],
    [tolerating({ value: "a" }), ".placement.tolerations[0].key", /has no key/],
    [tolerating({ key: "a", operator: "Exists", value: "b" }), ".placement.tolerations[0].value", /Exists/],
    [tolerating({ key: "a", tolerationSeconds: 5 }), ".placement.tolerations[0].tolerationSeconds", /NoExecute/],
  ];
  const bridge = { bridge: "vmbr1", addressPool: { name: "a" } };
  const proxmox = [
    [disk({ name: "a" }), ".disks", /cannot add a disk.*talos\.patches/],
    [{ networks: [{ name: "a" }] }, ".networks[0].name", /only on KubeVirt.*bridge and addressPool/],
    [{ networks: [{ bridge: "vmbr1" }] }, ".networks[0].addressPool", /no DHCP mode/],
    [{ networks: [{ ...bridge, mtu: 600 }] }, ".networks[0].mtu", /at least 1280/],
    [{ placement: { nodeSelector: { a: "b" } } }, ".placement.nodeSelector", /proxmox\.allowedNodes/],
    [tolerating({ key: "a" }), ".placement.tolerations", /no taints/],
    [{ placement: { spread: ["a"] } }, ".placement.spread", /by itself/],
    [{ placement: { zone: "a" }, proxmox: { allowedNodes: ["b"] } }, ".placement.zone", /Remove one/],
    [{ labels: { [zone]: "a" } }, `.labels["${zone}"]`, /cloud controller sets/],
  ];
  for (const [substrate, fleet, cases] of [
    ["KubeVirt", poolFleet, onKubevirt],
    ["Proxmox", onProxmox, proxmox],
  ]) {
    for (const [pool, path, message] of cases)
      it(`on ${substrate} at ${path}, as ${message}`, () => void refuses(fleet(pool), at + path, message));
  }
});
