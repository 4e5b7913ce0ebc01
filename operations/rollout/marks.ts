/** The wave that is under way is marked on its Clusters, so that a later run on any machine finds it. */
import type { LiveCluster } from "../../components/live/cluster";
import { Inventory } from "../../components/live/inventory";
import { addressText } from "../../components/live/objects";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys } from "../../components/base/kubernetes/names";
import { poolFacts } from "../status/pools";
import { tenantOf } from "../../cli/status/snapshot";

export const markKey = "talos-fleet/rollout";

export type Mark = "started" | "halted";

export function refOf(tenant: string): ClusterRef {
  const [namespace = "", name = ""] = tenant.split("/");
  return { namespace, name };
}

/** By `namespace/name`. */
export async function readMarks(live: LiveCluster): Promise<Map<string, Mark>> {
  const clusters = await new Inventory(live).list("Cluster", { labelSelector: keys.tenant, metadataOnly: true });
  return new Map(
    clusters.flatMap(({ metadata }) => {
      const mark = metadata.annotations?.[markKey];
      return mark ? [[addressText(metadata), mark === "halted" ? mark : "started"] as const] : [];
    }),
  );
}

/** The marks, and the tenants that are rolling without one, whose VMs are in flight all the same. */
export async function readUnfinished(live: LiveCluster): Promise<Map<string, Mark>> {
  const pools = await new Inventory(live).list("MachineDeployment", { labelSelector: keys.pool });
  const rolling = pools.filter((pool) => poolFacts(pool).rollout === "rolling");
  return new Map([...rolling.map((pool) => [tenantOf(pool)!, "started"] as const), ...(await readMarks(live))]);
}

/** Without a mark, it removes theirs. */
export async function writeMarks(live: LiveCluster, tenants: readonly string[], mark?: Mark): Promise<void> {
  const kind = await new Inventory(live).served("Cluster");
  const patch = { metadata: { annotations: { [markKey]: mark ?? null } } };
  if (kind) await Promise.all(tenants.map((tenant) => live.patch(kind, refOf(tenant), patch)));
}
