import type { LiveCluster } from "../../components/live/cluster";
import type { Fleet } from "../../components/model/fleet/load";
import { tenantTitle } from "./check";
import { type DoctorFinding, examine } from "./examine";

export interface ChangedTenant {
  /** `namespace/name`. */
  readonly tenant: string;
  /** The names of its pools that are created or changed. */
  readonly pools: readonly string[];
}

/**
 * The checks that bear on a change. Nothing that the same `up` creates is missed, and the checks that the caller may
 * not make come back as one warning. Tenants and pools that the fleet no longer has are ignored.
 */
export async function checksForChange(
  live: LiveCluster,
  fleet: Fleet,
  changed: readonly ChangedTenant[],
): Promise<DoctorFinding[]> {
  const poolsOf = new Map(changed.map(({ tenant, pools }) => [tenant, pools]));
  const tenants = fleet.tenants.filter(({ tenant }) => poolsOf.has(tenantTitle(tenant)));
  if (tenants.length === 0 && !fleet.catalog?.managed) return [];
  const pools = tenants.flatMap(({ tenant }) =>
    tenant.pools.filter(({ name }) => poolsOf.get(tenantTitle(tenant))?.includes(name)),
  );

  const results = await examine(live, { ...fleet, tenants }, pools);
  const findings = results.flatMap((result) => result.findings);
  const skipped = results.filter(({ unchecked }) => unchecked);
  if (!skipped[0]) return findings;
  const message = `These checks could not be finished: ${skipped.map(({ check }) => check).join(", ")}. ${skipped[0].unchecked}`;
  return [...findings, { severity: "warning", check: "unchecked", subject: "The management cluster", message }];
}
