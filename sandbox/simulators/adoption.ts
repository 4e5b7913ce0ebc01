import { childOf, type KubeObject } from "../kube/objects";
import type { Simulator } from "./loop";

type Reference = { kind: string; name: string } | undefined;

export type Cluster = KubeObject<{
  controlPlaneRef?: Reference;
  infrastructureRef?: Reference;
  clusterNetwork?: { services?: { cidrBlocks?: string[] } };
}>;

/** Where Cluster API is absent, makes a Cluster own the objects that it names, so that control planes still start and go. */
export const adoption: Simulator<Cluster> = {
  kind: "Cluster",
  async reconcile(cluster, { store, versions }) {
    const { namespace } = cluster.metadata;
    for (const reference of [cluster.spec?.controlPlaneRef, cluster.spec?.infrastructureRef]) {
      const object = reference && versions.has(reference.kind) && store.get(reference.kind, namespace, reference.name);
      if (object) await store.patch(object, { metadata: childOf(cluster, object.metadata.name) });
    }
  },
};
