/** What the management cluster has now of the tenants and pools that a preview changes. */
import type { LiveCluster, LiveObject } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import type { Step } from "../pulumi/events";
import { isClusterApi, objectOf } from "./owners";

export interface LivePool {
  readonly deployment: LiveObject;
  /** The Machines that are not already being deleted, each with its MachineSet. */
  readonly machines: readonly { readonly name: string; readonly set?: LiveObject }[];
}

export interface LiveView {
  /** By the MachineDeployment's `namespace/name`. */
  readonly pools: ReadonlyMap<string, LivePool>;
  /** Each Cluster's `namespace/name`. */
  readonly clusters: ReadonlySet<string>;
  /** Why each namespace that could not be read could not. */
  readonly unread: ReadonlyMap<string, string>;
}

function poolOf(deployment: LiveObject, sets: LiveObject[], machines: LiveObject[]): LivePool {
  const own = machines.filter(
    ({ metadata }) =>
      metadata.labels?.[keys.deploymentName] === deployment.metadata.name && !metadata.deletionTimestamp,
  );
  return {
    deployment,
    machines: own.map(({ metadata: { name, ownerReferences } }) => ({
      name,
      set: sets.find((set) => ownerReferences?.some((owner) => owner.name === set.metadata.name)),
    })),
  };
}

export async function readLive(live: Pick<LiveCluster, "list">, steps: readonly Step[]): Promise<LiveView> {
  const apiVersions = new Map<string, string>();
  for (const step of steps) {
    if (step.op === "same" || !(isClusterApi(step, "MachineDeployment") || isClusterApi(step, "Cluster"))) continue;
    // The version that was last applied is known to be served.
    const { apiVersion, metadata } = objectOf(step, "before");
    if (step.before || !apiVersions.has(metadata.namespace!)) apiVersions.set(metadata.namespace!, apiVersion);
  }

  const view = { pools: new Map<string, LivePool>(), clusters: new Set<string>(), unread: new Map<string, string>() };
  const read = async ([namespace, apiVersion]: [string, string]) => {
    const list = (kind: string) => live.list({ apiVersion, kind }, namespace);
    const id = ({ metadata: { name } }: LiveObject) => tenantId({ namespace, name });
    try {
      const found = await Promise.all([
        list("Cluster"),
        list("MachineDeployment"),
        list("MachineSet"),
        list("Machine"),
      ]);
      const [clusters, deployments, sets, machines] = found;
      for (const cluster of clusters) view.clusters.add(id(cluster));
      for (const deployment of deployments) view.pools.set(id(deployment), poolOf(deployment, sets, machines));
    } catch (error) {
      if (!(error instanceof ClusterError)) throw error;
      view.unread.set(namespace, error.message);
    }
  };
  await Promise.all([...apiVersions].map(read));
  return view;
}
