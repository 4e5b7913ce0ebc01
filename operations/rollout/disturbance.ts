/** Which changes must wait for a tenant's maintenance window. */
import { type Plan, shrinks, type TenantChange } from "../plan/model";

const changesSpecOf = ({ objects }: TenantChange, wanted: string) =>
  objects.some(
    ({ kind, action, fields }) =>
      kind === wanted && action !== "created" && (action !== "changed" || fields.some((at) => at.startsWith("spec"))),
  );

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
    const { disturbed, workers } = stated.get(change.tenant) ?? {};
    // Without an impact statement, any change of the control plane is taken for a restart.
    const restarts = disturbed ?? changesSpecOf(change, "KamajiControlPlane");
    return drains(change) || restarts || (workers?.ready !== 0 && changesSpecOf(change, "HelmRelease"));
  };
  return new Set(tenants.filter(disturbs).map(({ tenant }) => tenant));
}
