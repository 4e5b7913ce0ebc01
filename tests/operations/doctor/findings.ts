/** What one of doctor's checks says of a fleet, as lines. */
import { tenantTitle } from "../../../operations/doctor/check";
import { examine } from "../../../operations/doctor/examine";
import { checksForChange } from "../../../operations/doctor/for-plan";
import { resolved } from "../../support/fleets";

export const linesOf = (findings, name) =>
  findings.filter(({ check }) => check === name).map((it) => `${it.severity} ${it.subject}: ${it.message}`);

export async function findingsOf(cluster, fleet, name) {
  const results = await examine(cluster, resolved(fleet));
  return linesOf(results.find(({ check }) => check === name).findings, name);
}

/** When every tenant changes. */
export async function findingsInPlan(cluster, fleet, name) {
  const loaded = resolved(fleet);
  const changed = loaded.tenants.map(({ tenant }) => ({ tenant: tenantTitle(tenant), pools: [] }));
  return linesOf(await checksForChange(cluster, loaded, changed), name);
}
