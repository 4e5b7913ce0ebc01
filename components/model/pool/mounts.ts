/** How Talos formats and mounts a worker's extra disks, and shows them to the kubelet. */
import { unlessEmpty } from "../../base/values/data";
import { minorsAhead } from "../../base/values/version";
import type { KubeletSection, MainDocument, UserVolumeConfig } from "../platform/talos-config";
import { userVolumeAt } from "../substrate/extra-disks";
import type { Machine } from "../substrate/substrate";

export interface Mounts {
  readonly disks: MainDocument["machine"]["disks"];
  readonly documents: readonly UserVolumeConfig[];
  readonly extraMounts: KubeletSection["extraMounts"];
}

/** A user volume exists from Talos 1.10, and only under /var/mnt. The older `machine.disks` mounts the rest. */
export function mountsOf({ extraDisks, flavour }: Machine): Mounts {
  const mounted = extraDisks.flatMap(({ device, mountPoint }) => {
    if (!mountPoint) return [];
    return [{ device, mountPoint, volume: minorsAhead(flavour.version, "v1.10") >= 0 && userVolumeAt(mountPoint) }];
  });
  return {
    disks: unlessEmpty(
      mounted.flatMap(({ device, mountPoint, volume }) =>
        volume ? [] : [{ device, partitions: [{ mountpoint: mountPoint }] }],
      ),
    ),
    documents: mounted.flatMap(({ device, volume }): UserVolumeConfig[] => {
      if (!volume) return [];
      // Talos demands a size. With no maximum, the partition takes the whole disk.
      const provisioning = { diskSelector: { match: `'${device}' in disk.symlinks` }, minSize: "512MiB", grow: true };
      return [{ apiVersion: "v1alpha1", kind: "UserVolumeConfig", name: volume, provisioning }];
    }),
    // The kubelet runs in a container. It sees /var/mnt only to read, which fails local volumes with fsGroup or subPath.
    extraMounts: unlessEmpty(
      mounted.map(({ mountPoint }) => ({
        destination: mountPoint,
        type: "bind" as const,
        source: mountPoint,
        options: ["bind", "rshared", "rw"],
      })),
    ),
  };
}
