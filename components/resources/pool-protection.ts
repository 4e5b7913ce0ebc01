/** Keeps a misspelt or renamed pool from being deleted with its workers. */
import * as pulumi from "@pulumi/pulumi";
import type { Manifest } from "../base/kubernetes/manifest";
import { deploymentName, keys, tenantId } from "../base/kubernetes/names";
import { addressText, type Found, idOf, stackOf } from "../live/objects";
import type { Cluster } from "../model/cluster/cluster";
import { type PoolSize, removalProblem } from "../model/pool/removal";
import type { Pool } from "../model/pool/resolve";
import { Refusal } from "../runtime/arguments";
import { neededToUpdate } from "../runtime/checks";
import type { Site } from "../runtime/connection";
import { resourceHook } from "../runtime/hook";
import { refuseAndPreviewOn } from "../runtime/refuse-change";
import { type Scope, stackIdentity } from "../runtime/scope";
import { declaredOn, warnOfTwin } from "./declared";

type Deployment = Found<"MachineDeployment">;

const sizeOf = ({ spec, status }: Deployment): PoolSize => ({
  wanted: spec?.replicas ?? 0,
  ready: status?.readyReplicas ?? 0,
});

async function readPools({ live }: Site, cluster: Cluster): Promise<Deployment[]> {
  const { MachineDeployment } = cluster.platform.clusterApi.kinds;
  const read = live.list(MachineDeployment, cluster.namespace, { [keys.clusterName]: cluster.name });
  return ((await neededToUpdate(read)) ?? []).filter(({ metadata }) => !metadata.deletionTimestamp);
}

/** Why each of the tenant's pools that this stack made, and no longer declares, may not go. By the pool's name. */
async function removalProblems(
  site: Site,
  cluster: Cluster,
  protectPools: boolean,
  owner = stackIdentity(),
): Promise<Map<string, string>> {
  const all = await readPools(site, cluster);
  const { pools } = declaredOn(site);
  const isLeaving = (deployment: Deployment) => !pools.has(idOf(deployment)) && stackOf(deployment) === owner;
  const staying = all
    .filter((deployment) => !isLeaving(deployment))
    .map((deployment) => {
      const { maxReplicas = Infinity, isNew = false } = pools.get(idOf(deployment)) ?? {};
      const { wanted, ready } = sizeOf(deployment);
      return { wanted: Math.min(isNew ? ready : wanted, maxReplicas), ready };
    });
  const problems = all.filter(isLeaving).flatMap((deployment) => {
    const pool = deployment.metadata.labels?.[keys.pool];
    const problem =
      pool && removalProblem({ tenant: tenantId(cluster), pool, size: sizeOf(deployment), staying, protectPools });
    return pool && problem ? [[pool, problem] as const] : [];
  });
  return new Map(problems);
}

/**
 * For a delete hook of any resource. It lets a pool go with its whole tenant, and lets a declared pool's objects be
 * replaced or destroyed.
 * @param wasProtected Whether `protectPools` was set when the resource was last applied.
 */
export async function refusePoolLoss(site: Site, { oldInputs }: pulumi.ResourceHookArgs, wasProtected = false) {
  const { kind, metadata } = (oldInputs ?? {}) as Partial<Manifest>;
  const { namespace = "", labels = {}, annotations = {} } = metadata ?? {};
  const [name, pool] = [labels[keys.tenant], labels[keys.pool]];
  // A preview that stopped at the health check would not show the workers that are at stake.
  if (!name || !pool || (pulumi.runtime.isDryRun() && kind !== "MachineDeployment")) return;
  const { tenants, pools } = declaredOn(site);
  const cluster = tenants.get(tenantId({ namespace, name }));
  if (!cluster || pools.has(addressText({ namespace, name: deploymentName(cluster, pool) }))) return;
  const protectPools = wasProtected || cluster.platform.protectPools;
  const problem = (await removalProblems(site, cluster, protectPools, annotations[keys.owner])).get(pool);
  if (problem) throw new Refusal(problem);
}

const hooks = new WeakMap<Site, Record<"plain" | "protected", pulumi.ResourceHook>>();

/** State holds these names, so they may never change. Which of the two a pool has is how state remembers the key. */
export function poolDeleteHooks(site: Site) {
  const hook = (purpose: string, wasProtected: boolean) =>
    resourceHook(`talos-fleet:${site.name}:${purpose}`, (args) => refusePoolLoss(site, args, wasProtected), {
      onDryRun: true,
    });
  if (!hooks.has(site)) hooks.set(site, { plain: hook("pool", false), protected: hook("protected-pool", true) });
  return hooks.get(site)!;
}

/**
 * Notes that the pool stays, and returns what its objects' hooks need.
 * @param home The site of its control plane, if this program has that. Only then does a delete hook outlive the pool.
 */
export function declarePool(scope: Scope, { cluster, name, settings }: Pool, home: Site | undefined) {
  const declared = { maxReplicas: settings.maxReplicas, isNew: false };
  const address = addressText({ namespace: cluster.namespace, name: deploymentName(cluster, name) });
  const { pools } = declaredOn(home ?? scope.site);
  if (pools.has(address)) warnOfTwin(scope, cluster, `The pool with the MachineDeployment ${address}`);
  pools.set(address, declared);
  return {
    onCreate: () => void (declared.isNew = true),
    beforeDelete: home && [poolDeleteHooks(home)[cluster.platform.protectPools ? "protected" : "plain"]],
  };
}

/**
 * In state from release 0.1.0, only the pools of a fleet have a delete hook. So any other tenant gets a Stash, whose
 * creation looks once for a pool that is leaving in the very run that gives the others theirs.
 * @param isNew Whether the stack has only now come to know the tenant. It is asked once `facts` has been applied.
 */
export function checkUnhookedPools(scope: Scope, cluster: Cluster, facts: pulumi.Resource, isNew: () => boolean): void {
  if (declaredOn(scope.site).inFleet.has(tenantId(cluster))) return;
  const check = scope.hook("unhooked-pools", async () => {
    if (isNew()) return;
    const problems = [...(await removalProblems(scope.site, cluster, cluster.platform.protectPools)).values()];
    if (problems.length > 0) await refuseAndPreviewOn(problems.join("\n"), scope.component);
  });
  scope.record("pool-hooks", true, { dependsOn: facts, hooks: { beforeCreate: [check] } });
}
