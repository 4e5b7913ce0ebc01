import type { Client } from "../../kube/client";
import type { KubeObject } from "../../kube/objects";
import { bestGrowth, homeless, type Place, type Pod, type Resources, type Taint } from "./placement";
import type { Pool, Pools } from "./pools";

type Node = KubeObject<{ unschedulable?: boolean; taints?: Taint[] }, { allocatable?: Resources }>;

/** No scheduler marks a pod as unschedulable here, so each that it would look at counts. */
export const isPending = ({ metadata, spec }: Pod): boolean =>
  !spec.nodeName && !spec.schedulingGates?.length && !metadata.deletionTimestamp;

const isReady = ({ status }: Node) => status?.conditions?.some((it) => it.type === "Ready" && it.status === "True");

/** One look at a tenant's pods, which grows at most one pool. Returns what came of it. */
export async function scan(pods: readonly Pod[], tenant: Client, management: Pools): Promise<string> {
  const nodes = (await tenant.list<Node>("v1", "Node")).filter(isReady);
  const ready = new Set(nodes.map(({ metadata }) => metadata.name));
  const pools = await management.find((name) => ready.has(name));

  // A simulated Node reports no size and few labels, so its pool's annotations stand in.
  const existing = nodes
    .filter(({ spec }) => !spec?.unschedulable)
    .map(({ metadata: { name, labels }, spec, status }): Place => {
      const template = pools.find(({ nodeNames }) => nodeNames.includes(name))?.template;
      return {
        labels: { ...template?.labels, ...labels },
        taints: [...(template?.taints ?? []), ...(spec?.taints ?? [])],
        capacity: status?.allocatable ?? template?.capacity ?? {},
        pods: pods.filter((pod) => pod.spec.nodeName === name),
      };
    });
  const known = pools.filter((pool): pool is Pool & { template: Place } => !!pool.template);
  const coming = known.flatMap(({ replicas, nodeNames, template }) =>
    Array.from({ length: replicas - nodeNames.filter((name) => ready.has(name)).length }, () => template),
  );
  const waiting = homeless(pods.filter(isPending), [...existing, ...coming]);
  if (waiting.length === 0) return "Each pending pod fits a Node that exists or is coming";

  const candidates = known.map((pool) => ({ ...pool, room: pool.maxSize - pool.replicas }));
  const growth = bestGrowth(waiting, candidates);
  if (!growth) return `No pool can grow for ${waiting.map(({ metadata }) => metadata.name).join(", ")}`;
  const { pool } = growth;
  await management.grow(pool, growth.nodes);
  return `Grew ${pool.name} from ${pool.replicas} to ${pool.replicas + growth.nodes}`;
}
