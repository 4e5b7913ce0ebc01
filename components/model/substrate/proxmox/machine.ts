/** The VM of a worker. Its spec is hashed into a name: a field that is not in use must be absent, now and later. */
import type { Report } from "../../../base/checks/problems";
import { withoutTrailingSlash } from "../../../base/checks/url";
import type { Stamp } from "../../pool/schema";
import { resolveTalos } from "../../talos/resolve";
import { amount, ceil, formatBytes, MiB } from "../../../base/values/quantity";
import type { Machine, PoolInput } from "../substrate";
import { checkPool } from "./checks";
import { clusterSettings, proxmoxPoolSchema } from "./schema";

/** The provider's schema takes memory in steps of this many MiB. */
const memoryStep = 8;

/** The disk comes from the VM template, so the other defaults mean nothing here. */
export function stampInstaller({ cluster }: PoolInput): Stamp {
  const { installerRepository = "" } = cluster.platform.workerDefaults;
  return { clone: false, installerRepository: withoutTrailingSlash(installerRepository) || undefined };
}

export function resolveMachine({ settings, cluster }: PoolInput, stamp: Stamp, report: Report): Machine {
  const own = settings.proxmox ?? proxmoxPoolSchema.parse({});
  checkPool(settings, own, report);
  const { cpu, memory } = settings.resources;
  const size = { cores: cpu ? amount(cpu) : undefined, memory: memory ? amount(memory) : undefined };
  const numCores = size.cores && ceil(size.cores).toNumber();
  const memoryMiB = size.memory && ceil(size.memory.div(MiB.times(memoryStep))).toNumber() * memoryStep;
  const matchTags = own.templateTags.toSorted();
  const nameservers = own.dnsServers.length > 0 ? own.dnsServers : clusterSettings(cluster).dnsServers;
  const { bridge, vlan, mtu } = own.network;
  const storage = own.storage || undefined;
  const pool = own.pool || undefined;
  return {
    size,
    flavour: resolveTalos(settings, cluster, stamp).flavour,
    nameservers,
    // The cloud controller then sets the region and zone that the CSI plugin needs.
    kubeletArgs: { "cloud-provider": "external" },
    spec: {
      templateSelector: { matchTags },
      full: own.full,
      storage,
      pool,
      numSockets: 1,
      numCores,
      memoryMiB,
      network: { default: { bridge, model: "virtio", vlan, mtu } },
      // Talos cannot be relied on to answer either, and the Machine would wait for ever.
      checks: { skipQemuGuestAgent: true, skipCloudInitStatus: true },
    },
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
    },
  };
}
