/** The wave that is under way is marked on its Clusters, so that a later run on any machine finds it. */
import { keys, refOf } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { addressText, tenantOf } from "../../components/live/objects";
import { LiveView, ours } from "../../components/live/view";
import { poolFacts } from "../status/pools";

export const markKey = "talos-fleet/rollout";

/** Holds a tenant's `Before` for as long as it has a mark. */
export const beforeKey = "talos-fleet/rollout-before";

/**
 * Of a wave that halted, the tenants at fault are `halted` and the others `held`. `rolling` is never written: it stands
 * for a tenant that something else has set rolling, whose VMs are in flight too.
 */
export type Mark = "started" | "halted" | "held" | "rolling";

/** By `namespace/name`. */
export async function readMarks(live: LiveCluster): Promise<Map<string, Mark>> {
  const clusters = await new LiveView(live).list("Cluster", { ...ours, metadataOnly: true });
  return new Map(
    clusters.flatMap(({ metadata }) => {
      const mark = metadata.annotations?.[markKey];
      return mark ? [[addressText(metadata), mark === "halted" || mark === "held" ? mark : "started"] as const] : [];
    }),
  );
}

/** The marks, and the tenants that are rolling without one. */
export async function readUnfinished(live: LiveCluster): Promise<Map<string, Mark>> {
  const pools = await new LiveView(live).list("MachineDeployment", { labelSelector: keys.pool });
  const rolling = pools.filter((pool) => poolFacts(pool).rollout === "rolling");
  return new Map([...rolling.map((pool) => [tenantOf(pool)!, "rolling"] as const), ...(await readMarks(live))]);
}

/** Without a mark, it removes theirs. */
export async function writeMarks(live: LiveCluster, tenants: readonly string[], mark?: Mark): Promise<void> {
  const kind = await new LiveView(live).served("Cluster");
  const patch = { metadata: { annotations: mark ? { [markKey]: mark } : { [markKey]: null, [beforeKey]: null } } };
  if (kind) await Promise.all(tenants.map((tenant) => live.patch(kind, refOf(tenant), patch)));
}
