/** A VM's extra disks and networks. */
import { type Report, show } from "../../../base/checks/problems";
import type { DataVolumeTemplate, Disk, Interface, InstanceSpec } from "../../../base/kubernetes/groups/kubevirt";
import { definedEntries, repeats, unlessEmpty } from "../../../base/values/data";
import { networkOf, rangesOverlap } from "../../../base/values/network";
import { formatBytes } from "../../../base/values/quantity";
import { resolveExtraDisks } from "../extra-disks";
import type { SubstratePool } from "../inputs";
import type { Machine } from "../substrate";

export interface Attachments {
  readonly dataVolumeTemplates: readonly DataVolumeTemplate[];
  readonly volumes: NonNullable<InstanceSpec["volumes"]>;
  readonly disks: readonly Disk[];
  readonly interfaces: readonly Interface[];
  readonly networks: NonNullable<InstanceSpec["networks"]>;
  /** What the worker inside must know of them. */
  readonly guest: Pick<Machine, "extraDisks" | "interfaces" | "nodeSubnets" | "networkObjects">;
  readonly builtFrom: Record<string, string>;
}

/**
 * The boot disk is on bus 7, and these follow it. Linux names devices in the order of their buses, so the boot disk
 * stays /dev/vda and the pod network stays eth0.
 */
const pciAddress = (index: number) => `0000:${(8 + index).toString(16).padStart(2, "0")}:00.0`;

/** Talos gives the pod network's default route 1024, and the lowest metric wins. */
const firstRouteMetric = 2048;

function checkNetworks({ settings: { networks }, cluster }: SubstratePool, names: string[], report: Report): void {
  const twice = repeats(names);
  networks.forEach((network, i) => {
    const at = report.at(i);
    for (const key of ["bridge", "vlan", "mtu", "addressPool"] as const) {
      if (!network[key]) continue;
      at.at(key).error(
        "kubevirt",
        "This exists only on Proxmox, and the pool is on KubeVirt. Set it in a NetworkAttachmentDefinition, and give that as name.",
      );
    }
    if (!network.name) {
      if (!network.bridge) at.error("kubevirt", "The network has no name. Give its NetworkAttachmentDefinition's.");
    } else if (twice.includes(i)) {
      at.at("name").error("duplicate", `${show(network.name)} is listed twice. Remove one.`);
    }
    for (const [name, range] of Object.entries(cluster.network)) {
      if (!network.subnet || !rangesOverlap(network.subnet, range)) continue;
      at.at("subnet").error("network-overlap", `${show(network.subnet)} overlaps network.${name}, ${range}. Move one.`);
    }
  });
}

/** Each as `namespace/name`. */
const attachmentNames = ({ settings, cluster }: SubstratePool): string[] =>
  settings.networks.map(({ name = "" }) => (name.includes("/") ? name : `${cluster.namespace}/${name}`));

/** @param bootClass The boot disk's StorageClass. */
export function resolveAttachments(pool: SubstratePool, bootClass: string, report: Report): Attachments {
  const names = attachmentNames(pool);
  checkNetworks(pool, names, report.at("networks"));
  const networks = pool.settings.networks.map(({ subnet }, i) => ({
    name: `net${i + 1}`,
    attachment: names[i]!,
    subnet: subnet ? networkOf(subnet) : undefined,
    address: pciAddress(i),
  }));
  const disks = resolveExtraDisks(pool.settings.disks, bootClass, report.at("disks"));
  const volumeOf = ({ name }: { name: string }) => `disk-${name}`;
  const excluded = unlessEmpty(networks.flatMap(({ subnet }) => (subnet ? [`!${subnet}`] : [])));
  // Without the tenant's own namespace, so that an edit to a class is the same cause in every tenant.
  const describe = ({ attachment, subnet }: (typeof networks)[number]) =>
    attachment.replace(new RegExp(`^${pool.cluster.namespace}/`), "") + (subnet ? ` (${subnet})` : "");
  return {
    dataVolumeTemplates: disks.map((disk) => ({
      metadata: { name: volumeOf(disk) },
      spec: {
        source: { blank: {} },
        storage: {
          resources: { requests: { storage: formatBytes(disk.size) } },
          storageClassName: disk.storageClass || undefined,
        },
      },
    })),
    volumes: disks.map((disk) => ({ name: volumeOf(disk), dataVolume: { name: volumeOf(disk) } })),
    disks: disks.map((disk, i) => ({
      name: volumeOf(disk),
      serial: disk.name,
      disk: { bus: "virtio", pciAddress: pciAddress(networks.length + i) },
    })),
    interfaces: networks.map(({ name, address }) => ({ name, bridge: {}, pciAddress: address })),
    networks: networks.map(({ name, attachment }) => ({ name, multus: { networkName: attachment } })),
    guest: {
      extraDisks: disks.map((disk) => ({ ...disk, device: `/dev/disk/by-id/virtio-${disk.name}` })),
      // Left alone, Talos asks for an address on every link, and may route and register the Node by any of them.
      interfaces: unlessEmpty(
        networks.map(({ subnet, address }, i) => ({
          deviceSelector: { busPath: address },
          dhcp: subnet !== undefined,
          dhcpOptions: subnet ? { routeMetric: firstRouteMetric + i } : undefined,
        })),
      ),
      nodeSubnets: excluded && ["0.0.0.0/0", ...excluded],
      networkObjects: names.map((both) => {
        const [namespace, name = ""] = both.split("/");
        return { kind: "NetworkAttachmentDefinition", namespace, name };
      }),
    },
    builtFrom: definedEntries({
      ...Object.fromEntries(
        disks.map(({ name, size, storageClass, mountPoint }) => [
          `disks.${name}`,
          `${formatBytes(size)}${storageClass && ` of ${storageClass}`}${mountPoint ? ` at ${mountPoint}` : ", raw"}`,
        ]),
      ),
      networks: networks.map(describe).join(", ") || undefined,
    }),
  };
}
