/** What the management cluster has now of the tenants and pools that a preview changes. */
import type { LiveCluster } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { idOf } from "../../components/live/objects";
import type { LivePool } from "../../components/live/tenant";
import { LiveView } from "../../components/live/view";
import type { Step } from "../pulumi/events";
import { isClusterApi, objectOf } from "./owners";

/** An index of the views of those namespaces. */
export interface Running {
  /** By the MachineDeployment's `namespace/name`. */
  readonly pools: ReadonlyMap<string, LivePool>;
  /** Each Cluster's `namespace/name`. */
  readonly clusters: ReadonlySet<string>;
  /** Why each namespace that could not be read could not. */
  readonly unread: ReadonlyMap<string, string>;
}

const reads = { Cluster: {}, MachineDeployment: {}, MachineSet: {}, Machine: {} };

/** Four lists for each namespace that has a change, and no other request. */
export async function readLive(live: LiveCluster, steps: readonly Step[]): Promise<Running> {
  const apiVersions = new Map<string, string>();
  for (const step of steps) {
    if (step.op === "same" || !(isClusterApi(step, "MachineDeployment") || isClusterApi(step, "Cluster"))) continue;
    // The version that was last applied is known to be served.
    const { apiVersion, metadata } = objectOf(step, "before");
    if (step.before || !apiVersions.has(metadata.namespace!)) apiVersions.set(metadata.namespace!, apiVersion);
  }

  const found = { pools: new Map<string, LivePool>(), clusters: new Set<string>(), unread: new Map<string, string>() };
  const read = async ([namespace, apiVersion]: [string, string]) => {
    const kinds = Object.keys(reads).map((kind) => ({ apiVersion, kind }));
    try {
      const view = await new LiveView(live, { namespace, kinds }).load(reads);
      for (const cluster of view.all("Cluster")) found.clusters.add(idOf(cluster));
      for (const pool of view.pools) found.pools.set(idOf(pool.deployment), pool);
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      found.unread.set(namespace, error.message);
    }
  };
  await Promise.all([...apiVersions].map(read));
  return found;
}
