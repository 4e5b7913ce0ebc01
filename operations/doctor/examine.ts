/** Runs the checks. */
import type { Finding } from "../../components/base/checks/finding";
import { deploymentName, keys } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { LiveView } from "../../components/live/view";
import type { Fleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import type { Pool } from "../../components/model/pool/resolve";
import { asStamped } from "../common/stamped";
import { checkApis, checkFields } from "./apis";
import { checkAutoscalers } from "./autoscaler";
import type { Check, Needs } from "./check";
import { checkCloneRights, checkGoldens, checkMirrorAccess } from "./goldens";
import { checkHosts } from "./hosts";
import { checkNetwork } from "./network";
import { checkArchitectures, checkDataStores, checkInstanceTypes, checkNamespaces, checkResolver } from "./platform";
import { checkCloneStrategy, checkStorageClasses } from "./storage";
import { checkAttachments, checkPlacement } from "./vms";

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
  placement: checkPlacement,
  attachments: checkAttachments,
  "clone-strategy": checkCloneStrategy,
  goldens: checkGoldens,
  "mirror-access": checkMirrorAccess,
  "clone-rights": checkCloneRights,
  network: checkNetwork,
  hosts: checkHosts,
  autoscaler: checkAutoscalers,
};

/** A finding, with the name of the check that made it. */
export type DoctorFinding = Finding<"subject"> & { readonly check: string };

export interface CheckResult {
  readonly check: string;
  readonly findings: DoctorFinding[];
  /** Why it could not be finished. */
  readonly unchecked?: string;
}

async function run(name: string, check: Check, cluster: LiveView, needs: Needs): Promise<CheckResult> {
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

/** The pools with the platform defaults that their MachineDeployments show them to be stamped with. */
async function stamped(cluster: LiveView, pools: readonly Pool[]): Promise<Pool[]> {
  if (pools.length === 0) return [];
  await cluster.load({}, { MachineDeployment: { labelSelector: keys.pool, metadataOnly: true } });
  return pools.map((pool) => {
    const address = { namespace: pool.cluster.namespace, name: deploymentName(pool.cluster, pool.name) };
    return asStamped(pool, cluster.find("MachineDeployment", address));
  });
}

/** @param changing The pools that an `up` is about to change. Without it, all are checked as they stand. */
export async function examine(live: LiveCluster, fleet?: Fleet, changing?: readonly Pool[]): Promise<CheckResult[]> {
  const cluster = new LiveView(live);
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
