/** What a step of a MachineDeployment does to a pool's workers. */
import { keys, tenantId } from "../../components/base/kubernetes/names";
import type { LivePool } from "../../components/live/tenant";
import { awakeSizeOf } from "../../components/model/cluster/hibernation";
import { type RollLimits, unavailableAt } from "../../components/model/pool/roll-limits";
import { type Step, unknown } from "../pulumi/events";
import { drainsAll } from "./availability";
import { peakExtra } from "./capacity";
import type { Running } from "./live";
import type { FieldChange, PoolChange } from "./model";
import { type Deployment, deploymentOf } from "./owners";
import { annotatedData, fieldChanges, rollCauses, templateChanges } from "./rollout";

type Effect = Omit<PoolChange, "pool" | "objects">;

const writtenBounds = ({ metadata }: Deployment) => ({
  minReplicas: metadata.annotations?.[keys.minSize],
  maxReplicas: metadata.annotations?.[keys.maxSize],
});

/** A bound that the preview does not know is shown as such, and scales nothing. */
const boundsOf = (deployment: Deployment): Partial<ReturnType<typeof writtenBounds>> =>
  Object.fromEntries(Object.entries(writtenBounds(deployment)).filter(([, bound]) => bound !== unknown));

const replicasOf = (deployment: Deployment | undefined) => deployment?.spec?.replicas;

/** How many workers a pool can have, where the cluster cannot say how many it has. */
const mostWorkers = (deployment: Deployment) => Number(replicasOf(deployment) ?? boundsOf(deployment).maxReplicas ?? 1);

/** With Cluster API's defaults. A limit that the preview does not know counts as the widest. */
export function limitsOf({ spec }: Deployment): RollLimits {
  const { maxSurge = 1, maxUnavailable = 0 } = (spec?.rollout?.strategy ?? spec?.strategy)?.rollingUpdate ?? {};
  const known = (limit: string | number) => (limit === unknown ? "100%" : limit);
  return { maxSurge: known(maxSurge), maxUnavailable: known(maxUnavailable) };
}

/** The fewest workers that a pool can have during its roll, unless it has none. */
function leastWorkers(old: Deployment, next: Deployment, live: number | undefined, scale: PoolChange["scale"]): number {
  const { maxReplicas = Infinity } = boundsOf(next);
  const atStart = live ?? replicasOf(old) ?? Math.max(1, Number(boundsOf(old).minReplicas ?? 1));
  return Math.min(atStart, scale?.to ?? Number(maxReplicas));
}

function causesOf({ op, before }: Step, old: Deployment, next: Deployment, found: LivePool | undefined): FieldChange[] {
  const planned = before ? rollCauses(old, next) : [];
  if (planned.length > 0) return planned;
  if (op === "replace") return [{ field: "MachineDeployment", to: "deleted and created again" }];
  // An apply also overwrites what Helm or a person put in the live object.
  const overwritten = found ? templateChanges(found.deployment, next) : [];
  return overwritten.map((change) => ({ ...change, field: `live ${change.field}` }));
}

/** An update ends by scaling the pool into its bounds. */
function scaleOf(
  { op }: Step,
  old: Deployment,
  next: Deployment,
  found: LivePool | undefined,
  read: boolean,
): PoolChange["scale"] {
  if (op !== "update") return undefined;
  const { minReplicas = 0, maxReplicas = Infinity } = boundsOf(next);
  if (!read) return Number(maxReplicas) < mostWorkers(old) ? { to: Number(maxReplicas) } : undefined;
  const from = replicasOf(found?.deployment);
  if (from === undefined) return undefined;
  const beforeHibernation = awakeSizeOf(found?.deployment)?.replicas ?? 0;
  const to = replicasOf(next) ?? Math.min(Math.max(from, beforeHibernation, Number(minReplicas)), Number(maxReplicas));
  return to === from ? undefined : { from, to };
}

export function poolEffect(step: Step, live: Running): Effect {
  const old = deploymentOf(step, "before");
  const next = deploymentOf(step, "after");
  const { name, namespace = "" } = old.metadata;
  const found = live.pools.get(tenantId({ namespace, name }));
  const read = !live.unread.has(namespace);
  const machines = found?.machines.filter(({ leaving }) => !leaving) ?? [];
  const vmsOf = (affected: LivePool["machines"]) =>
    read ? { count: affected.length, names: affected.map((vm) => vm.name).sort() } : { count: mostWorkers(old) };
  if (step.op === "delete") return { action: "deleted", causes: [], settings: [], vms: vmsOf(machines) };

  const causes = causesOf(step, old, next, found);
  const scale = scaleOf(step, old, next, found, read);
  const common = { causes, settings: fieldChanges(writtenBounds(old), writtenBounds(next)), scale };
  if (causes.length === 0) return { action: step.before ? "changed" : found ? "adopted" : "created", ...common };

  // Going back during a roll keeps the workers that it had not reached.
  const keepsSome = step.op !== "replace" && causes.every(({ field }) => field !== "rolloutAfter");
  const outdated = machines.filter(({ set }) => !(keepsSome && set && templateChanges(set, next).length === 0));
  const vms = vmsOf(outdated);
  const limits = limitsOf(next);
  const size = replicasOf(found?.deployment);
  // A pool that shrinks starts its roll before it is scaled.
  const replicas = Math.max(scale?.to ?? 0, size ?? vms.count);
  const extra = peakExtra({
    outdated: vms.count,
    current: machines.length - outdated.length,
    replicas,
    maxSurge: limits.maxSurge,
    oldSize: annotatedData(old, keys.workerSize) ?? {},
    newSize: annotatedData(next, keys.workerSize) ?? {},
  });
  const replaced = step.op === "replace";
  const unavailable = replaced ? vms.count : unavailableAt(limits, replicas);
  const noReadyWorker = vms.count > 0 && (replaced || drainsAll(limits, leastWorkers(old, next, size, scale)));
  return { action: "rolled", ...common, vms, extra, unavailable, noReadyWorker };
}
