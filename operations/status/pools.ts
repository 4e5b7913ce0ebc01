/** One pool: its counts, and the first broken link between its golden and its Nodes. */
import type { LiveObject } from "../../components/live/cluster";
import { addressText, builtFromOf, conditionOf, disksOf, goldenOf, templatesOf } from "../../components/live/objects";
import { dig, digText } from "../../components/base/values/data";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys } from "../../components/base/kubernetes/names";
import { counted } from "../../cli/outcome";
import { diagnoseConfig, machineConfigOf } from "./credentials";
import { broken, describeCommand, type Diagnosis, first, quoted, restoreRemedy } from "./diagnosis";
import { diagnoseCopies, diagnoseGolden } from "./disks";
import { diagnoseMachines, vmOf } from "./machines";
import type { Snapshot } from "../../cli/status/snapshot";

export interface PoolFacts {
  readonly name: string;
  readonly version?: string;
  readonly talosVersion?: string;
  readonly minReplicas?: number;
  readonly maxReplicas?: number;
  /** Counts of workers. `current` includes the old ones of a roll. */
  readonly workers: Record<"desired" | "current" | "ready" | "upToDate", number>;
  readonly rollout: "complete" | "rolling" | "scaling" | "paused" | "deleting" | "absent";
}

export function poolFacts(deployment: LiveObject): PoolFacts {
  const { annotations = {}, labels = {}, generation = 0, deletionTimestamp } = deployment.metadata;
  const count = (...fields: string[]) =>
    Number(fields.map((field) => dig(deployment, "status", field)).find((n) => n !== undefined) ?? 0);
  const bound = (key: string) => (/^\d+$/.test(annotations[key] ?? "") ? Number(annotations[key]) : undefined);
  const workers = {
    desired: Number(dig(deployment, "spec", "replicas") ?? 0),
    current: count("replicas"),
    ready: count("readyReplicas"),
    upToDate: count("upToDateReplicas", "updatedReplicas"),
  };
  const rollout = (): PoolFacts["rollout"] => {
    if (deletionTimestamp) return "deleting";
    if (dig(deployment, "spec", "paused") === true) return "paused";
    if (workers.upToDate < workers.current) return "rolling";
    const counts = [workers.current, count("availableReplicas")];
    return count("observedGeneration") >= generation && counts.every((n) => n === workers.desired)
      ? "complete"
      : "scaling";
  };
  return {
    name: labels[keys.pool] ?? deployment.metadata.name,
    version: digText(deployment, "spec", "template", "spec", "version"),
    talosVersion: builtFromOf(deployment)["talos.version"],
    minReplicas: bound(keys.minSize),
    maxReplicas: bound(keys.maxSize),
    workers,
    rollout: rollout(),
  };
}

/** For a pool whose Machines are all well, but are too few or too old. */
function diagnoseHold(snapshot: Snapshot, deployment: LiveObject): Diagnosis | undefined {
  const { rollout, workers } = poolFacts(deployment);
  if (rollout === "complete") return undefined;
  const type = { rolling: "RollingOut", deleting: "Deleting" }[rollout as string] ?? "ScalingUp";
  const active = [conditionOf(deployment, "ScalingUp"), conditionOf(deployment, type)].find(
    (it) => it?.status === "True",
  );
  const message = `The pool is ${rollout}, with ${workers.upToDate} of ${counted(workers.desired, "worker")} up to date${quoted(active)}`;
  // A long roll passes through moments with no Machine under way. It is held only if nothing has moved for a while.
  const { creationTimestamp, deletionTimestamp, managedFields = [] } = deployment.metadata;
  const births = machinesOf(snapshot, deployment).map(({ metadata }) => metadata.creationTimestamp);
  const moves = [creationTimestamp, deletionTimestamp, ...managedFields.map(({ time }) => time), ...births];
  const latest = Math.max(...moves.map((time) => new Date(time ?? 0).getTime()));
  return snapshot.clock.pending(latest, "machine", message, `See: ${describeCommand(deployment)}`);
}

function machinesOf(snapshot: Snapshot, deployment: LiveObject): LiveObject[] {
  const tenant = { namespace: deployment.metadata.namespace, name: digText(deployment, "spec", "clusterName") ?? "" };
  const isOwn = ({ metadata }: LiveObject) => metadata.labels?.[keys.deploymentName] === deployment.metadata.name;
  return snapshot.of(tenant, "Machine").filter(isOwn);
}

/** Says so if the health check will not replace the worker in question. */
function withHealing(snapshot: Snapshot, deployment: LiveObject, diagnosis: Diagnosis | undefined) {
  const allowed = conditionOf(snapshot.find("MachineHealthCheck", deployment.metadata), "RemediationAllowed");
  if (!diagnosis || allowed?.status !== "False") return diagnosis;
  return {
    ...diagnosis,
    message: `${diagnosis.message} Healing has stopped, as more than maxUnhealthy are unhealthy.`,
  };
}

/**
 * @param shared What is wrong with the tenant's control plane or token, which explains any pool that is unwell.
 * @returns The first broken link, which may be `shared` itself, and then any warnings.
 */
export async function diagnosePool(
  snapshot: Snapshot,
  tenant: ClusterRef,
  deployment: LiveObject,
  shared: Diagnosis | undefined,
): Promise<Diagnosis[]> {
  const references = Object.values(templatesOf(deployment)).filter((reference) => reference !== undefined);
  const templates = references.flatMap((reference) => snapshot.find(reference.kind, reference) ?? []);
  const absent = references.find((reference) => snapshot.lacks(reference.kind, reference));
  const golden = templates.flatMap(disksOf).find(({ source }) => source)?.source ?? goldenOf(deployment);
  const config = machineConfigOf(templates.find(({ kind }) => kind === "TalosConfigTemplate"));
  const machines = machinesOf(snapshot, deployment);

  const workers = withHealing(snapshot, deployment, await diagnoseMachines({ snapshot, tenant, config }, machines));
  const unwell = workers ?? diagnoseHold(snapshot, deployment);
  const all = [
    golden && (await diagnoseGolden(snapshot, golden)),
    diagnoseConfig(snapshot, tenant, config),
    absent &&
      broken(
        "machine",
        `${absent.kind} ${addressText(absent)} does not exist, so no worker can be made.`,
        restoreRemedy,
      ),
    unwell && shared,
    unwell,
    await diagnoseCopies(
      snapshot,
      machines.flatMap((machine) => vmOf(snapshot, machine) ?? []),
    ),
  ].filter((diagnosis) => diagnosis !== undefined);
  const cause = first(all.filter(({ severity }) => severity !== "warning"));
  return [...(cause ? [cause] : []), ...all.filter(({ severity }) => severity === "warning")];
}
