/**
 * Puts hibernation in order. Pools depend on their control plane, so the engine updates that first. That suits waking,
 * but on the way down a hook has to stop the workers before the API server goes.
 */
import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../base/kubernetes/manifest";
import { deploymentName, keys, tenantId } from "../base/kubernetes/names";
import { readControlPlane } from "../live/endpoint";
import { awaitWaking, Workers } from "../live/hibernation";
import type { Cluster } from "../model/cluster/cluster";
import { isHibernated } from "../model/cluster/hibernation";
import type { Pool } from "../model/pool/resolve";
import { sleepingVersionProblem, type TenantFacts } from "../model/tenant/change-rules";
import { neededToUpdate } from "../runtime/checks";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import type { Scope } from "../runtime/scope";

const workersOf = (scope: Scope, cluster: Cluster) => new Workers(scope.live, cluster, (text) => scope.inform(text));

/** For the KamajiControlPlane, before it is created or updated. */
export const stoppingWorkers = (scope: Scope, cluster: Cluster): pulumi.ResourceHook[] =>
  cluster.hibernated ? [scope.hook("hibernate", () => workersOf(scope, cluster).stop(), { inPreview: false })] : [];

/** Before a MachineDeployment is updated. A pool of another stack than its control plane's stops its own workers. */
export async function beforePoolUpdate(scope: Scope, { cluster, name }: Pool, oldInputs: unknown): Promise<void> {
  if (cluster.hibernated) await workersOf(scope, cluster).stop(deploymentName(cluster, name));
  else if (isHibernated(oldInputs as Manifest)) await awaitWaking(scope.live, cluster);
}

/** After that update, so that the workers start from its templates. False if the pool is to stay empty. */
export async function resumePool(scope: Scope, { cluster, name, settings }: Pool): Promise<boolean> {
  const address = { namespace: cluster.namespace, name: deploymentName(cluster, name) };
  return !cluster.hibernated && workersOf(scope, cluster).start(address, settings);
}

/** For a tenant that is taken over awake. Its pools are created, not updated, so no hook of theirs would start them. */
export async function wakeTakenOver(scope: Scope, cluster: Cluster): Promise<void> {
  if (!cluster.hibernated && !pulumi.runtime.isDryRun()) await workersOf(scope, cluster).startAll();
}

/**
 * Before a tenant's facts are updated. They are saved before any worker is stopped, so even a hibernation that failed
 * half-way shows here when it is called off.
 */
export async function followHibernation(scope: Scope, cluster: Cluster, before: TenantFacts): Promise<void> {
  if (!before.hibernated && !cluster.hibernated) return;
  const plane = await neededToUpdate(readControlPlane(scope.live, cluster));
  // While it sleeps, Kamaji reports whatever version it is given as the one that runs.
  const noted = before.hibernated ? plane?.metadata.annotations?.[keys.awakeVersion] : plane?.status?.version;
  const ran = noted || before.version;
  const problem = before.hibernated && sleepingVersionProblem(ran, cluster.version);
  if (problem)
    await refuseAndPreviewOn(`Tenant ${tenantId(cluster)} cannot be changed this way:\n${problem}`, scope.component);
  if (pulumi.runtime.isDryRun()) return;
  if (!cluster.hibernated) await workersOf(scope, cluster).startUndeclared();
  else if (plane) await scope.live.patch(plane, cluster, { metadata: { annotations: { [keys.awakeVersion]: ran } } });
}
