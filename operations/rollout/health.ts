/** One look at the tenants of a wave, judged as `status` judges them. */
import type { LiveCluster, LiveObject } from "../../components/live/cluster";
import { Inventory } from "../../components/live/inventory";
import { dig } from "../../components/base/values/data";
import { keys } from "../../components/base/kubernetes/names";
import { groupBy } from "../common/lists";
import { templateChanges } from "../plan/rollout";
import { Clock } from "../status/diagnosis";
import { diagnoseMachines } from "../status/machines";
import { poolFacts } from "../status/pools";
import { describeFleet, type StatusProblem } from "../status/report";
import { type Snapshot, takeSnapshot } from "../../cli/status/snapshot";
import { refOf } from "./marks";

export interface Look {
  /** What is wrong for good, or has taken too long. */
  readonly broken: readonly StatusProblem[];
  /** What is still under way. */
  readonly waiting: readonly string[];
  /** The UIDs of the Machines. */
  readonly machines: readonly string[];
}

/** For a moment after an update, a pool's counters may still take its old workers for current ones. */
export const hasOldWorkers = (deployment: LiveObject, sets: readonly LiveObject[]): boolean =>
  sets.some(
    (set) =>
      set.metadata.labels?.[keys.deploymentName] === deployment.metadata.name &&
      templateChanges(set, deployment).length > 0 &&
      [dig(set, "spec", "replicas"), dig(set, "status", "replicas")].some(Boolean),
  );

async function lookAtTenant(snapshot: Snapshot, id: string, all: StatusProblem[], proven: ReadonlySet<string>) {
  const tenant = refOf(id);
  const sets = await snapshot.cluster.list("MachineSet", { namespace: tenant.namespace });
  const pools = snapshot.of(tenant, "MachineDeployment").flatMap((deployment) => {
    const { name, rollout, workers } = poolFacts(deployment);
    if (rollout === "complete" && !hasOldWorkers(deployment, sets)) return [];
    return [`${id} pool ${name}: ${workers.upToDate} of ${workers.desired} up to date, ${workers.ready} ready`];
  });
  // No worker waits for an addon, and a CNI that fails shows in the Nodes.
  const problems = all.filter((problem) => problem.tenant === id && problem.link !== "addon");
  const machines = snapshot.of(tenant, "Machine").filter(({ metadata }) => !metadata.deletionTimestamp);
  const watched = machines.filter(({ metadata }) => proven.has(metadata.uid));
  const relapse = await diagnoseMachines({ snapshot, tenant, config: undefined }, watched);
  const errors = problems.filter(({ severity }) => severity === "error");
  const slow = problems.filter(({ severity }) => severity === "waiting").map(({ message }) => `${id}: ${message}`);
  return {
    broken: relapse && errors.length === 0 ? [{ tenant: id, ...relapse, severity: "error" as const }] : errors,
    waiting: pools.length > 0 ? pools : slow,
    machines: machines.map(({ metadata }) => metadata.uid),
  };
}

/**
 * It reads only the wave's namespaces, however large the fleet.
 * @param proven Machines that have been well. They get no patience, or a health check could replace one unnoticed.
 */
export async function lookAtWave(
  live: LiveCluster,
  tenants: readonly string[],
  patience: number,
  proven: ReadonlySet<string>,
): Promise<Look> {
  const cluster = new Inventory(live);
  const clock = new Clock(Date.now(), patience);
  const byNamespace = [...groupBy(tenants, (id) => refOf(id).namespace)].map(async ([namespace, ids]) => {
    const snapshot = await takeSnapshot(cluster, clock, namespace);
    const { problems } = await describeFleet(snapshot, {});
    return Promise.all(ids.map((id) => lookAtTenant(snapshot, id, problems, proven)));
  });
  const looks = (await Promise.all(byNamespace)).flat();
  return {
    broken: looks.flatMap((look) => look.broken),
    waiting: looks.flatMap((look) => look.waiting),
    machines: looks.flatMap((look) => look.machines),
  };
}
