/** Cluster API remembers what it has sent into a tenant, and never looks whether that is still there. */
import { tenantId } from "../../components/base/kubernetes/names";
import { type LiveCluster, poll } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { resourceSet } from "../../components/model/control-plane/inside-tenant";
import type { ControlPlane } from "../../components/model/control-plane/resolve";
import { Refused } from "../change/draft";
import { hasNoServers } from "./servers";

const nudgeKey = "talos-fleet/restored";

/** Has every ClusterResourceSet of the tenant sent again, and waits for ours, which holds its tokens and access. */
export async function sendAgain(live: LiveCluster, controlPlane: ControlPlane, seconds: number): Promise<void> {
  const { cluster } = controlPlane;
  const { ClusterResourceSet, ClusterResourceSetBinding } = cluster.platform.clusterApi.kinds;
  const own = resourceSet(controlPlane).metadata.name;
  const read = () => live.get(ClusterResourceSetBinding, cluster);

  const forgotten = await poll(seconds, async () => {
    const binding = await read();
    if (!binding?.spec?.bindings) return true;
    const bindings = binding.spec.bindings.map((set) => ({
      ...set,
      resources: set.resources?.map((resource) => ({ ...resource, applied: false })),
    }));
    const { resourceVersion } = binding.metadata;
    try {
      await live.patch(ClusterResourceSetBinding, cluster, { metadata: { resourceVersion }, spec: { bindings } });
      return true;
    } catch (error) {
      if (error instanceof ClusterError && error.status === 409) return undefined;
      throw error;
    }
  });

  const hasArrived = async () => {
    const sets = (await read())?.spec?.bindings ?? [];
    const waiting = sets.filter(({ resources }) => resources?.some(({ applied }) => !applied));
    // The controller does not watch bindings, and backs off while the tenant does not answer. Any edit wakes it.
    for (const { clusterResourceSetName: name } of waiting) {
      for (const value of [new Date().toISOString(), null]) {
        const patch = { metadata: { annotations: { [nudgeKey]: value } } };
        await live.patch(ClusterResourceSet, { namespace: cluster.namespace, name }, patch);
      }
    }
    return waiting.some(({ clusterResourceSetName }) => clusterResourceSetName === own) ? undefined : true;
  };
  if (forgotten && ((await hasNoServers(live, cluster)) || (await poll(seconds, hasArrived)))) return;
  throw new Refused([
    `Cluster API has not sent the bootstrap token into ${tenantId(cluster)} in ${seconds} s. See: kubectl -n ` +
      `${cluster.namespace} describe clusterresourceset ${own}`,
  ]);
}
