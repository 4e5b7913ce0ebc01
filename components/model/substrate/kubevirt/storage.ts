/** The tenant's side of the KubeVirt CSI driver. */
import { definedEntries, sortedEntries } from "../../../base/values/data";
import { nodePlugin, storageClass } from "../csi-node";
import type { SubstrateCluster } from "../inputs";
import type { TenantStorage } from "../substrate";

export const kubevirtDriver = "csi.kubevirt.io";

export interface TenantStorageClass {
  readonly infraStorageClass: string;
  readonly default: boolean;
}

/** The classes offered inside the tenant, by name. `kubevirt` is an alias that old claims use. */
export function tenantStorageClasses(cluster: SubstrateCluster): Record<string, TenantStorageClass> {
  const { storageClasses, profile } = cluster.platform;
  const usual = profile.defaults.storageClass;
  const offered =
    storageClasses.length > 0 ? storageClasses.toSorted() : [usual || cluster.storageClass].filter(Boolean);
  const preferred = [cluster.storageClass, usual].find((name) => offered.includes(name)) ?? offered[0];
  return {
    kubevirt: { infraStorageClass: cluster.storageClass, default: preferred === undefined },
    ...Object.fromEntries(offered.map((name) => [name, { infraStorageClass: name, default: name === preferred }])),
  };
}

export const tenantStorage = (cluster: SubstrateCluster): TenantStorage => ({
  driver: kubevirtDriver,
  snapshotClass: "kubevirt-snapshots",
  objects: (images) => [
    ...nodePlugin(images, {
      driver: kubevirtDriver,
      name: "kubevirt-csi-node",
      image: images.csiDriver,
      args: ["--endpoint=unix:/csi/csi.sock", "--node-name=$(NODE_NAME)", "--run-controller-service=false"],
      // A disk is found by its serial number, which udev records.
      hostPaths: { udev: "/run/udev" },
    }),
    ...sortedEntries(tenantStorageClasses(cluster)).map(([name, offered]) =>
      storageClass(name, offered.default, {
        provisioner: kubevirtDriver,
        // Only a SCSI disk can be plugged into a running VM.
        parameters: definedEntries({ infraStorageClassName: offered.infraStorageClass || undefined, bus: "scsi" }),
      }),
    ),
  ],
});
