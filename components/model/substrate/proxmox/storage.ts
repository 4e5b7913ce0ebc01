/** The tenant's side of the Proxmox CSI driver. It holds no token. */
import { definedEntries } from "../../../base/values/data";
import { nodePlugin, storageClass } from "../csi-node";
import type { SubstrateCluster } from "../inputs";
import type { TenantStorage } from "../substrate";
import { clusterSettings } from "./schema";

const driver = "csi.proxmox.sinextra.dev";

export function tenantStorage(cluster: SubstrateCluster): TenantStorage | undefined {
  const { enabled, storageClasses } = clusterSettings(cluster).csi;
  if (!enabled) return undefined;
  const preferred = storageClasses.find(({ name }) => name === cluster.storageClass) ?? storageClasses[0];
  return {
    driver,
    objects: (images) => [
      ...nodePlugin(images, {
        driver,
        name: "proxmox-csi-node",
        image: images.proxmoxCsiNode,
        args: ["--csi-address=unix:///csi/csi.sock", "--node-id=$(NODE_NAME)"],
        hostPaths: { sys: "/sys" },
      }),
      ...storageClasses.map(({ name, storage, fstype, ssd, reclaimPolicy }) =>
        storageClass(name, name === preferred?.name, {
          provisioner: driver,
          reclaimPolicy,
          // A volume may be local to one hypervisor node, so it is made where its pod lands.
          volumeBindingMode: "WaitForFirstConsumer",
          parameters: definedEntries({ storage, "csi.storage.k8s.io/fstype": fstype, ssd: ssd ? "true" : undefined }),
        }),
      ),
    ],
  };
}
