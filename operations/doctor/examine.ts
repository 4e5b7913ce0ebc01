/** Runs the checks. */
import type { Fleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import type { LiveCluster } from "../../components/live/cluster";
import { ClusterError, ifReadable, unreadable } from "../../components/live/errors";
import { Inventory } from "../../components/live/inventory";
import { addressText, idOf } from "../../components/live/objects";
import type { Pool } from "../../components/model/pool/resolve";
import { deploymentName, keys } from "../../components/base/kubernetes/names";
import { asStamped } from "../common/stamped";
import { checkApis, checkFields } from "./apis";
import type { Check, Needs, Verdict } from "./check";
import { checkCloneRights, checkGoldens, checkMirrorAccess } from "./goldens";
import { checkNetwork } from "./network";
import { checkArchitectures, checkDataStores, checkInstanceTypes, checkNamespaces, checkResolver } from "./platform";
import { checkCloneStrategy, checkStorageClasses } from "./storage";

const clusterChecks = {
  apis: checkApis,
  fields: checkFields,
  "data-store": checkDataStores,
  "instance-types": checkInstanceTypes,
  "storage-classes": checkStorageClasses,
};

const fleetChecks = {
  ...clusterChecks,
  namespaces: checkNamespaces,
  resolver: checkResolver,
  architectures: checkArchitectures,
  "clone-strategy": checkCloneStrategy,
  goldens: checkGoldens,
  "mirror-access": checkMirrorAccess,
  "clone-rights": checkCloneRights,
  network: checkNetwork,
};

export interface DoctorFinding extends Verdict {
  readonly check: string;
}

export interface CheckResult {
  readonly check: string;
  readonly findings: DoctorFinding[];
  /** Why it could not be finished. */
  readonly unchecked?: string;
}

async function run(name: string, check: Check, cluster: Inventory, needs: Needs): Promise<CheckResult> {
  const findings: DoctorFinding[] = [];
  try {
    for await (const { severity, subject, message } of check(cluster, needs)) {
      findings.push({ severity, check: name, subject, message });
    }
    return { check: name, findings };
  } catch (error) {
    if (!(error instanceof ClusterError)) throw error;
    return { check: name, findings, unchecked: error.message };
  }
}

async function stamped(cluster: Inventory, pools: readonly Pool[]): Promise<Pool[]> {
  if (pools.length === 0) return [];
  const found = await ifReadable(cluster.list("MachineDeployment", { labelSelector: keys.pool, metadataOnly: true }));
  const deployments = new Map((found === unreadable ? [] : found).map((deployment) => [idOf(deployment), deployment]));
  return pools.map((pool) => {
    const address = { namespace: pool.cluster.namespace, name: deploymentName(pool.cluster, pool.name) };
    return asStamped(pool, deployments.get(addressText(address)));
  });
}

/** @param changing The pools that an `up` is about to change. Without it, all are checked as they stand. */
export async function examine(live: LiveCluster, fleet?: Fleet, changing?: readonly Pool[]): Promise<CheckResult[]> {
  const cluster = new Inventory(live);
  const tenants = fleet?.tenants.map(({ tenant }) => tenant) ?? [];
  const needs: Needs = {
    platform: fleet?.platform,
    catalog: fleet?.catalog,
    tenants,
    pools: await stamped(cluster, changing ?? tenants.flatMap(({ pools }) => pools)),
    objects: fleet ? renderFleet(fleet) : [],
    forChange: changing !== undefined,
  };
  const checks = Object.entries(fleet ? fleetChecks : clusterChecks);
  return Promise.all(checks.map(([name, check]) => run(name, check, cluster, needs)));
}
