/** The VM of a worker. Its spec is hashed into a name: a field that is not in use must be absent, now and later. */
import type { Report } from "../../../base/checks/problems";
import { withoutTrailingSlash } from "../../../base/checks/url";
import { exactly } from "../../../base/kubernetes/exact";
import type { ProxmoxAdditionalDevice, ProxmoxMachineSpec } from "../../../base/kubernetes/groups/infrastructure";
import { keys } from "../../../base/kubernetes/names";
import { unlessEmpty } from "../../../base/values/data";
import { networkOf } from "../../../base/values/network";
import { amount, ceil, formatBytes, MiB } from "../../../base/values/quantity";
import type { Stamp } from "../../platform/stamp";
import { resolveTalos } from "../../talos/resolve";
import type { SubstratePool, VmSettings } from "../inputs";
import type { Machine } from "../substrate";
import { checkWorkerDisk, checkWorkerMemory } from "../worker-size";
import { checkPool } from "./checks";
import { clusterSettings, proxmoxPoolSchema } from "./schema";

/** The provider's schema takes memory in steps of this many MiB. */
const memoryStep = 8;

/** A Proxmox pool's stamp holds only the installer's repository, because its disk comes from the VM template. */
export function stampInstaller({ cluster }: SubstratePool): Stamp {
  const { installerRepository = "" } = cluster.platform.workerDefaults;
  return { clone: false, installerRepository: withoutTrailingSlash(installerRepository) || undefined };
}

/** `checkPool` has refused a network without a bridge or an address pool. */
const additionalDevices = ({ networks }: VmSettings): ProxmoxAdditionalDevice[] =>
  networks.map(({ bridge, vlan, mtu, addressPool }, i) => ({
    name: `net${i + 1}`,
    bridge: bridge!,
    model: "virtio",
    vlan,
    mtu,
    ipv4PoolRef: addressPool && { apiGroup: "ipam.cluster.x-k8s.io", ...addressPool },
  }));

const describeDevice = ({ bridge, vlan, mtu, ipv4PoolRef: from }: ProxmoxAdditionalDevice) =>
  [bridge, vlan && `VLAN ${vlan}`, mtu && `MTU ${mtu}`, from && `from ${from.kind} ${from.name}`]
    .filter(Boolean)
    .join(" ");

export function resolveMachine({ settings, cluster, catalog }: SubstratePool, stamp: Stamp, report: Report): Machine {
  const own = settings.proxmox ?? proxmoxPoolSchema.parse({});
  checkPool(settings, own, report);
  const { cpu, memory } = settings.resources;
  const size = { cores: cpu ? amount(cpu) : undefined, memory: memory ? amount(memory) : undefined };
  const numCores = size.cores && ceil(size.cores).toNumber();
  const memoryMiB = size.memory && ceil(size.memory.div(MiB.times(memoryStep))).toNumber() * memoryStep;
  checkWorkerMemory(memoryMiB ? MiB.times(memoryMiB) : undefined, report.at("resources", "memory"));
  const templateDiskSize = own.templateDiskSize ? amount(own.templateDiskSize) : undefined;
  if (templateDiskSize) checkWorkerDisk(templateDiskSize, report.at("proxmox", "templateDiskSize"));
  const matchTags = own.templateTags.toSorted();
  const nameservers = own.dnsServers.length > 0 ? own.dnsServers : clusterSettings(cluster).dnsServers;
  const { bridge, vlan, mtu } = own.network;
  const storage = own.storage || undefined;
  const pool = own.pool || undefined;
  const devices = unlessEmpty(additionalDevices(settings));
  // Talos would give the Node the lowest of its addresses, on whichever network.
  const { gateway, prefix } = clusterSettings(cluster).ipv4Config;
  const nodeSubnet = devices && gateway ? networkOf(`${gateway}/${prefix}`) : undefined;
  const zone = settings.placement.zone || undefined;
  const nodes = own.allowedNodes.toSorted();
  return {
    size,
    extraDisks: [],
    nodeSubnets: nodeSubnet ? [nodeSubnet] : undefined,
    networkObjects: settings.networks.flatMap(({ addressPool: from }) =>
      from ? [{ ...from, namespace: from.kind === "InClusterIPPool" ? cluster.namespace : undefined }] : [],
    ),
    // The cloud controller's zone is the name of the Proxmox node.
    nodeLabels: zone ? { [keys.zone]: zone } : undefined,
    templateDiskSize,
    gpus: [],
    mayHaveOtherGpus: true,
    flavour: resolveTalos(settings, cluster, stamp, catalog).flavour,
    nameservers,
    // The cloud controller then sets the region and zone that the CSI plugin needs.
    kubeletArgs: { "cloud-provider": "external" },
    spec: exactly<ProxmoxMachineSpec>()({
      templateSelector: { matchTags },
      full: own.full,
      storage,
      pool,
      numSockets: 1,
      numCores,
      memoryMiB,
      // `checkPool` has refused a pool without a bridge.
      network: { default: { bridge: bridge!, model: "virtio", vlan, mtu }, additionalDevices: devices },
      allowedNodes: zone ? [zone] : unlessEmpty(nodes),
      // Talos may answer neither check, and the Machine would then wait for ever.
      checks: { skipQemuGuestAgent: true, skipCloudInitStatus: true },
    }),
    builtFrom: {
      "resources.cpu": numCores?.toString(),
      "resources.memory": memoryMiB ? formatBytes(MiB.times(memoryMiB)) : undefined,
      "proxmox.templateTags": matchTags.join(", "),
      "proxmox.full": String(own.full),
      "proxmox.storage": storage,
      "proxmox.pool": pool,
      "proxmox.network.bridge": bridge,
      "proxmox.network.vlan": vlan?.toString(),
      "proxmox.network.mtu": mtu?.toString(),
      "proxmox.dnsServers": nameservers.join(", "),
      "proxmox.allowedNodes": nodes.join(", ") || undefined,
      "proxmox.ipv4Config": nodeSubnet,
      networks: devices?.map(describeDevice).join(", "),
      "placement.zone": zone,
    },
  };
}
