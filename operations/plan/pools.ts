/** What a step of a MachineDeployment does to a pool's workers. */
import { dig, digText } from "../../components/base/values/data";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { peakExtra } from "../impact/peak";
import type { Step } from "../pulumi/events";
import type { LivePool, LiveView } from "./live";
import type { FieldChange, PoolChange } from "./model";
import { objectOf } from "./owners";
import { annotatedData, fieldChanges, rollCauses, templateChanges } from "./rollout";

type Effect = Omit<PoolChange, "pool" | "objects">;

const boundsOf = (deployment: unknown) => ({
  minReplicas: digText(deployment, "metadata", "annotations", keys.minSize),
  maxReplicas: digText(deployment, "metadata", "annotations", keys.maxSize),
});

const replicasOf = (deployment: unknown) => dig(deployment, "spec", "replicas") as number | undefined;

/** How many workers a pool can have, where the cluster cannot say how many it has. */
const mostWorkers = (deployment: unknown) => Number(replicasOf(deployment) ?? boundsOf(deployment).maxReplicas ?? 1);

function maxSurgeOf(deployment: unknown): number | string {
  const strategy = dig(deployment, "spec", "rollout", "strategy") ?? dig(deployment, "spec", "strategy");
  return (dig(strategy, "rollingUpdate", "maxSurge") ?? 1) as number | string;
}

function causesOf({ op, before, after }: Step, found: LivePool | undefined): FieldChange[] {
  const planned = before ? rollCauses(before.inputs, after!.inputs) : [];
  if (planned.length > 0) return planned;
  if (op === "replace") return [{ field: "MachineDeployment", to: "deleted and created again" }];
  // An apply also overwrites what Helm or a person put in the live object.
  const overwritten = found ? templateChanges(found.deployment, after!.inputs) : [];
  return overwritten.map((change) => ({ ...change, field: `live ${change.field}` }));
}

/** An update ends by scaling the pool into its bounds. */
function scaleOf({ op, before, after }: Step, found: LivePool | undefined, read: boolean): PoolChange["scale"] {
  if (op !== "update") return undefined;
  const { minReplicas = 0, maxReplicas = Infinity } = boundsOf(after!.inputs);
  if (!read) return Number(maxReplicas) < mostWorkers(before!.inputs) ? { to: Number(maxReplicas) } : undefined;
  const from = replicasOf(found?.deployment);
  if (from === undefined) return undefined;
  const to = replicasOf(after!.inputs) ?? Math.min(Math.max(from, Number(minReplicas)), Number(maxReplicas));
  return to === from ? undefined : { from, to };
}

export function poolEffect(step: Step, live: LiveView): Effect {
  const old = objectOf(step, "before");
  const next = objectOf(step, "after");
  const { name, namespace = "" } = old.metadata;
  const found = live.pools.get(tenantId({ namespace, name }));
  const read = !live.unread.has(namespace);
  const machines = found?.machines ?? [];
  const vmsOf = (affected: LivePool["machines"]) =>
    read ? { count: affected.length, names: affected.map((vm) => vm.name).sort() } : { count: mostWorkers(old) };
  if (step.op === "delete") return { action: "deleted", causes: [], settings: [], vms: vmsOf(machines) };

  const causes = causesOf(step, found);
  const scale = scaleOf(step, found, read);
  const common = { causes, settings: fieldChanges(boundsOf(old), boundsOf(next)), scale };
  if (causes.length === 0) return { action: step.before ? "changed" : found ? "adopted" : "created", ...common };

  // Going back during a roll keeps the workers that it had not reached.
  const keepsSome = step.op !== "replace" && causes.every(({ field }) => field !== "rolloutAfter");
  const outdated = machines.filter(({ set }) => !(keepsSome && set && templateChanges(set, next).length === 0));
  const vms = vmsOf(outdated);
  const extra = peakExtra({
    outdated: vms.count,
    current: machines.length - outdated.length,
    // A pool that shrinks starts its roll before it is scaled.
    replicas: Math.max(scale?.to ?? 0, replicasOf(found?.deployment) ?? vms.count),
    maxSurge: maxSurgeOf(next),
    oldSize: annotatedData(old, keys.workerSize) ?? {},
    newSize: annotatedData(next, keys.workerSize) ?? {},
  });
  return { action: "rolled", ...common, vms, extra };
}
