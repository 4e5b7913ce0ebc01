/** Which stack a live tenant belongs to. Pulumi does not manage this annotation, so a move changes no resource. */
import type { LiveObject } from "../base/kubernetes/live-object";
import { keys } from "../base/kubernetes/names";
import type { Cluster } from "../model/cluster/cluster";
import { stackName } from "../model/shards/assignment";
import type { LiveCluster } from "./cluster";

const shardKey = "talos-fleet/shard";

/** Undefined unless the fleet of this project and root stack has applied the Cluster. */
export function holderOf(cluster: LiveObject | undefined, project: string, root: string): string | undefined {
  const annotations = cluster?.metadata.annotations;
  return annotations?.[keys.owner] === `${project}/${root}` ? stackName(root, annotations[shardKey]) : undefined;
}

export const markHolder = (live: LiveCluster, cluster: Cluster, shard: string | undefined): Promise<void> =>
  live.patch(cluster.platform.clusterApi.kinds.Cluster, cluster, {
    metadata: { annotations: { [shardKey]: shard ?? null } },
  });
