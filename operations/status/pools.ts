/** One pool: its counts, and the first broken link between its golden and its Nodes. */
import type { LiveObject } from "../../components/base/kubernetes/live-object";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys } from "../../components/base/kubernetes/names";
import { addressText, builtFromOf, conditionOf, type Found } from "../../components/live/objects";
import { type LivePool, poolNameOf, workersOf } from "../../components/live/tenant";
import { awakeBoundsOf, isHibernated } from "../../components/model/cluster/hibernation";
import { counted } from "../common/outcome";
import { diagnoseSignerAddress } from "./certificates";
import { diagnoseConfig } from "./credentials";
import { broken, describeCommand, type StatusFinding, first, quoted, restoreRemedy } from "./diagnosis";
import { diagnoseCopies, diagnoseGolden } from "./disks";
import type { Inspection } from "./inspection";
import { diagnoseMachines } from "./machines";
import { workerConfigOf } from "./worker-config";

export interface PoolFacts {
  readonly name: string;
  readonly version?: string;
  readonly talosVersion?: string;
  readonly minReplicas?: number;
  readonly maxReplicas?: number;
  /** Counts of workers. `current` includes the old ones of a roll. */
  readonly workers: Record<"desired" | "current" | "ready" | "upToDate", number>;
  readonly rollout: "complete" | "rolling" | "scaling" | "paused" | "deleting" | "absent";
  /** Present if it is. The bounds are then those that it wakes with. */
  readonly hibernated?: true;
}

export function poolFacts(deployment: Found<"MachineDeployment">): PoolFacts {
  const { annotations = {}, generation = 0, deletionTimestamp } = deployment.metadata;
  const bound = (key: string) => (/^\d+$/.test(annotations[key] ?? "") ? Number(annotations[key]) : undefined);
  const { available, ...workers } = workersOf(deployment);
  const rollout = (): PoolFacts["rollout"] => {
    if (deletionTimestamp) return "deleting";
    if (deployment.spec?.paused) return "paused";
    if (workers.upToDate < workers.current) return "rolling";
    const counts = [workers.current, available];
    return (deployment.status?.observedGeneration ?? 0) >= generation && counts.every((n) => n === workers.desired)
      ? "complete"
      : "scaling";
  };
  return {
    name: poolNameOf(deployment),
    version: deployment.spec?.template?.spec?.version,
    talosVersion: builtFromOf(deployment)["talos.version"],
    minReplicas: bound(keys.minSize),
    maxReplicas: bound(keys.maxSize),
    workers,
    rollout: rollout(),
    ...(isHibernated(deployment) && { hibernated: true, ...awakeBoundsOf(deployment) }),
  };
}

/** For a pool whose Machines are all well, but are too few or too old. */
function diagnoseHold({ clock }: Inspection, { deployment, machines }: LivePool): StatusFinding | undefined {
  const { rollout, workers } = poolFacts(deployment);
  if (rollout === "complete") return undefined;
  const type = { rolling: "RollingOut", deleting: "Deleting" }[rollout as string] ?? "ScalingUp";
  const active = [conditionOf(deployment, "ScalingUp"), conditionOf(deployment, type)].find(
    (it) => it?.status === "True",
  );
  const message = `The pool is ${rollout}, with ${workers.upToDate} of ${counted(workers.desired, "worker")} up to date${quoted(active)}`;
  // A long roll passes through moments with no Machine under way. It is held only if nothing has moved for a while.
  const { creationTimestamp, deletionTimestamp, managedFields = [] } = deployment.metadata;
  const births = machines.map(({ object }) => object.metadata.creationTimestamp);
  const moves = [creationTimestamp, deletionTimestamp, ...managedFields.map(({ time }) => time), ...births];
  const latest = Math.max(...moves.map((time) => new Date(time ?? 0).getTime()));
  return clock.pending(latest, "machine", message, `See: ${describeCommand(deployment)}`);
}

/** Says so if the health check will not replace the worker in question. */
function withHealing({ view }: Inspection, deployment: LiveObject, diagnosis: StatusFinding | undefined) {
  const allowed = conditionOf(view.find("MachineHealthCheck", deployment.metadata), "RemediationAllowed");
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
  inspection: Inspection,
  tenant: ClusterRef,
  pool: LivePool,
  shared: StatusFinding | undefined,
): Promise<StatusFinding[]> {
  const { deployment, templates, golden, machines } = pool;
  const absent = [templates.machine, templates.config].find((it) => it && inspection.view.lacks(it.kind, it));
  const config = workerConfigOf(
    templates.config?.kind === "TalosConfigTemplate"
      ? inspection.view.find(templates.config.kind, templates.config)
      : undefined,
  );

  const workers = withHealing(inspection, deployment, await diagnoseMachines({ inspection, tenant, config }, machines));
  const unwell = workers ?? diagnoseHold(inspection, pool);
  const all = [
    golden && (await diagnoseGolden(inspection, golden)),
    diagnoseSignerAddress(inspection, tenant, config),
    diagnoseConfig(inspection, tenant, config),
    absent &&
      broken(
        "machine",
        `${absent.kind} ${addressText(absent)} does not exist, so no worker can be made.`,
        restoreRemedy,
      ),
    unwell && shared,
    unwell,
    await diagnoseCopies(
      inspection,
      machines.flatMap(({ vm }) => vm ?? []),
    ),
  ].filter((diagnosis) => diagnosis !== undefined);
  const cause = first(all.filter(({ severity }) => severity !== "warning"));
  return [...(cause ? [cause] : []), ...all.filter(({ severity }) => severity === "warning")];
}
