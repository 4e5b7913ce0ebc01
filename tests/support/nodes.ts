/** A pool with every setting of a Node and its VM. */
export const productionPool = {
  labels: {
    "example.org/tier": "gold",
    plain: "",
    "node.kubernetes.io/pool": "batch",
    "node-restriction.kubernetes.io/pool": "batch",
  },
  taints: [
    { key: "dedicated", value: "batch", effect: "NoSchedule" },
    { key: "example.org/spot", effect: "PreferNoSchedule" },
  ],
  sysctls: { "vm.max_map_count": 262144, "net.ipv4.ip_local_port_range": "1024 65000" },
  kubelet: {
    maxPods: 200,
    extraConfig: {
      podPidsLimit: 4096,
      containerLogMaxSize: "50Mi",
      imageMaximumGCAge: "168h",
      systemReserved: { pid: 500 },
      evictionHard: { "nodefs.available": "5%" },
    },
  },
  disks: [
    { size: "100Gi", storageClass: "local", mountPoint: "/var/mnt/scratch" },
    { size: "50Gi", mountPoint: "/var/lib/longhorn" },
    { size: "10Gi", name: "ceph" },
  ],
  networks: [{ name: "storage", subnet: "192.168.50.0/24" }, { name: "shared/vlan-7" }],
  placement: {
    zone: "east",
    nodeSelector: { "example.org/rack": "a" },
    tolerations: [{ key: "example.org/vms", operator: "Exists" }],
    spread: ["kubernetes.io/hostname"],
  },
};

const { labels, taints, sysctls, kubelet } = productionPool;

/** As many of them as Proxmox has. */
export const productionProxmoxPool = {
  ...{ labels, taints, sysctls, kubelet },
  networks: [
    { bridge: "vmbr1", vlan: 50, mtu: 9000, addressPool: { name: "storage" } },
    { bridge: "vmbr2", addressPool: { name: "backup", kind: "GlobalInClusterIPPool" } },
  ],
  placement: { zone: "pve1" },
};
