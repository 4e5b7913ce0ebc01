/** A tenant that is hibernated, or on its way there or back. */
import { isServing } from "../../components/live/hibernation";
import { conditionOf, idOf, lastApplied } from "../../components/live/objects";
import type { LiveTenant } from "../../components/live/tenant";
import { awakeSizeOf, isHibernated } from "../../components/model/cluster/hibernation";
import type { Tenant } from "../../components/model/tenant/resolve";
import { some } from "../common/lists";
import { dataStoreProblem, podsRemedy } from "./control-plane";
import { broken, notice, quoted, type StatusFinding } from "./diagnosis";
import type { Inspection } from "./inspection";

const link = "hibernation";

/** For a hibernated tenant, in place of every check that needs its API server. */
export async function diagnoseAsleep(inspection: Inspection, tenant: LiveTenant): Promise<StatusFinding | undefined> {
  const plane = tenant.controlPlane;
  const store = await dataStoreProblem(inspection, plane?.spec?.dataStoreName);
  if (store) return broken(link, `The tenant cannot wake: ${store}.`, "Create or mend the DataStore.");
  const created = conditionOf(plane, "TenantControlPlaneCreated");
  if (created?.status === "False")
    return broken(link, `Kamaji refused the control plane${quoted(created)}`, "Undo the last change.");
  const running = tenant.pools.filter(({ workers }) => workers.desired > 0).map(({ deployment }) => idOf(deployment));
  if (running.length === 0) return undefined;
  return broken(
    link,
    `The control plane is hibernated, so the workers of ${some(running)} cannot join.`,
    "Scale each to zero, or wake the tenant. For a pool of another stack, set `hibernated` in its `cluster`.",
  );
}

/** For a tenant whose control plane is not hibernated. */
export function diagnoseTransition({ clock }: Inspection, tenant: LiveTenant): StatusFinding | undefined {
  const plane = tenant.controlPlane;
  const pools = tenant.pools.map(({ deployment }) => deployment);
  if (plane && !isServing(plane) && pools.some(isHibernated))
    return clock.pending(lastApplied(plane), link, "The control plane is waking.", podsRemedy(plane));
  const stopped = pools.filter((pool) => awakeSizeOf(pool) && !isHibernated(pool) && !pool.spec?.replicas);
  if (stopped.length === 0) return undefined;
  const writes = stopped.flatMap(({ metadata }) => metadata.managedFields ?? []).filter((it) => !it.subresource);
  return clock.pending(
    Math.max(...writes.map(({ time }) => new Date(time ?? 0).getTime()), 0),
    link,
    `Hibernation has stopped the workers of ${some(stopped.map(idOf))}, but not the control plane.`,
    "If no update is running, run `talos-fleet up`: with `hibernated: true` to finish, or without it to start the workers.",
  );
}

export function diagnoseUnapplied(declared: Tenant, { controlPlane: plane }: LiveTenant): StatusFinding | undefined {
  const wanted = declared.controlPlane.cluster.hibernated;
  if (!plane || wanted === isHibernated(plane)) return undefined;
  const [there, here] = wanted ? ["hibernated", "awake"] : ["awake", "hibernated"];
  const message = `The tenant is ${there} in the fleet's files, and ${here} on the cluster.`;
  return notice("not-applied", message, "Run `talos-fleet up`.");
}
