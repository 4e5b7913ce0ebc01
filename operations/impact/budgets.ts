/** Which PodDisruptionBudgets would make a tenant's API server refuse the evictions of a drain. */
import { kinds } from "../../components/base/kubernetes/kinds";
import type { LiveCluster } from "../../components/live/cluster";
import type { Found } from "../../components/live/objects";
import { groupBy, some } from "../common/lists";
import { counted } from "../common/outcome";
import { isReady, isRunning } from "./hosts";
import { picks } from "./selectors";

type Pod = Found<"Pod">;
type PodDisruptionBudget = Found<"PodDisruptionBudget">;

/** A budget, with the pods that it covers and that a drain would evict. */
export interface Guard {
  /** `namespace/name`. */
  readonly name: string;
  readonly budget: PodDisruptionBudget;
  readonly pods: readonly Pod[];
}

export interface Block {
  /** Each as `namespace/name`. */
  readonly budgets: readonly string[];
  /** The Nodes whose drain it holds. */
  readonly nodes: readonly string[];
  /** What follows the budgets' names in a sentence. */
  readonly why: string;
}

/** Cluster API passes over some pods, and the API server lets others go without asking a budget. */
function isEvicted(pod: Pod): boolean {
  const { metadata, status } = pod;

  const rule = metadata.labels?.["cluster.x-k8s.io/drain"]?.toLowerCase();
  const isPassedOver =
    metadata.ownerReferences?.some(({ kind }) => kind === "DaemonSet") ||
    metadata.annotations?.["kubernetes.io/config.mirror"] !== undefined ||
    rule === "skip" ||
    rule === "waitcompleted" ||
    rule === "wait-completed";
  return !isPassedOver && isRunning(pod) && status?.phase !== "Pending" && !metadata.deletionTimestamp;
}

/** One list of the budgets, and one of the pods in each namespace that has any. */
export async function readGuards(tenant: LiveCluster): Promise<Guard[]> {
  const budgets = groupBy(await tenant.list(kinds.PodDisruptionBudget), ({ metadata }) => metadata.namespace);
  const inNamespaces = [...budgets].map(async ([namespace, own]) => {
    const pods = (await tenant.list(kinds.Pod, namespace)).filter(isEvicted);
    return own.map((budget) => ({
      name: `${namespace}/${budget.metadata.name}`,
      budget,
      pods: pods.filter(({ metadata }) => picks(budget.spec?.selector, metadata.labels)),
    }));
  });
  return (await Promise.all(inNamespaces)).flat();
}

function refusal({ metadata, spec, status }: PodDisruptionBudget, pod: Pod, isLast: boolean): string | undefined {
  const { currentHealthy = 0, desiredHealthy = 0, disruptionsAllowed = 0, observedGeneration = 0 } = status ?? {};
  const isWhole = currentHealthy >= desiredHealthy && desiredHealthy > 0;
  if (!isReady(pod) && (spec?.unhealthyPodEvictionPolicy === "AlwaysAllow" || isWhole)) return undefined;
  if (observedGeneration < (metadata.generation ?? 0)) return "has not been processed by its controller";
  const needs = counted(desiredHealthy, "healthy pod");
  if (disruptionsAllowed <= 0) return `allows no disruption: it needs ${needs}, and has ${currentHealthy}`;
  return isLast && desiredHealthy > 0 ? `needs ${needs}, and no worker is left for them` : undefined;
}

/**
 * @param nodes Those that are drained.
 * @param isLast Whether the tenant is left with no worker, so that no evicted pod starts again.
 */
export function blocksOf(guards: readonly Guard[], nodes: ReadonlySet<string>, isLast: boolean): Block[] {
  const covered = guards.flatMap((guard) =>
    guard.pods.filter(({ spec }) => nodes.has(spec?.nodeName ?? "")).map((pod) => ({ pod, guard })),
  );
  const refused = [...groupBy(covered, ({ pod }) => pod)].flatMap(([pod, all]) => {
    const why = all[1]
      ? "cover the same pod, which no eviction can then remove"
      : refusal(all[0].guard.budget, pod, isLast);
    return why ? [{ budgets: all.map(({ guard }) => guard.name), why, node: pod.spec!.nodeName! }] : [];
  });
  return [...groupBy(refused, ({ budgets }) => budgets.join()).values()].map((same) => ({
    budgets: same[0].budgets,
    why: same[0].why,
    nodes: [...new Set(same.map(({ node }) => node))].sort(),
  }));
}

/** @param until How long the drain is held, in words. */
export const blockText = ({ budgets, why, nodes }: Block, until: string): string =>
  `PodDisruptionBudget${budgets[1] ? "s" : ""} ${some(budgets)} ${why}. That holds the drain of ${some(nodes)} ${until}.`;
