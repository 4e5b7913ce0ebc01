/** A CSI node plugin that no chart of the profile installs goes into the tenant by a ClusterResourceSet. */
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest, toYaml } from "../../base/kubernetes/manifest";
import { tenantSelector } from "../../base/kubernetes/names";
import { ownMetadata } from "../controllers/controller";
import { substrateOf } from "../substrate";
import type { AddonContext, AddonSet } from "./addon";
import { enabledAddons } from "./releases";

/** The objects that the set applies inside the tenant. */
export function storageObjects(set: AddonSet, context: AddonContext): Manifest[] {
  const { cluster, images } = context;
  if (enabledAddons(set, context).some((addon) => addon.installsDriver)) return [];
  return substrateOf(cluster).storage(cluster)?.objects(images) ?? [];
}

/** A ClusterResourceSet of its own, so that a fault in it does not hold back the set that lets workers join. */
export function storageDelivery(set: AddonSet, context: AddonContext): Manifest[] {
  const objects = storageObjects(set, context);
  if (objects.length === 0) return [];
  const { cluster } = context;
  const metadata = ownMetadata(cluster, "storage");
  return [
    manifest(kinds.ConfigMap, metadata, { data: { "objects.yaml": toYaml(...objects) } }),
    manifest(cluster.platform.clusterApi.kinds.ClusterResourceSet, metadata, {
      spec: {
        strategy: "Reconcile",
        clusterSelector: { matchLabels: tenantSelector(cluster) },
        resources: [{ kind: "ConfigMap", name: metadata.name }],
      },
    }),
  ];
}
