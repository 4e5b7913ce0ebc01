/** Which changes must wait for a tenant's maintenance window. */
import { changesSpecOf, type Plan, shrinks, type TenantChange } from "../plan/model";

const drains = ({ pools }: TenantChange) => pools.some((pool) => pool.vms?.count || shrinks(pool));

/**
 * The running tenants of which the plan drains a worker, restarts or stops the API server, or changes or removes an addon.
 * Deleting a tenant is not among these: it takes a deliberate step of its own.
 */
export function disturbedBy({ tenants, impact }: Pick<Plan, "tenants" | "impact">): Set<string> {
  const stated = new Map(impact?.tenants.map((each) => [each.tenant, each]));
  const disturbs = (change: TenantChange) => {
    const wakes = change.settings.some(({ field, from }) => field === "hibernated" && from === "true");
    if (wakes || !["changed", "adopted"].includes(change.action)) return false;
    // Without an impact statement, any change of the control plane is taken for a restart.
    const assumed = changesSpecOf(change, "KamajiControlPlane") || changesSpecOf(change, "HelmRelease");
    return drains(change) || (stated.get(change.tenant)?.disturbed ?? assumed);
  };
  return new Set(tenants.filter(disturbs).map(({ tenant }) => tenant));
}
