import { tenantId } from "../../components/base/kubernetes/names";
import { nextWindow, openingText } from "../../components/model/maintenance/calendar";
import type { Tenant } from "../../components/model/tenant/resolve";
import { Refused } from "./draft";

export interface WindowOptions {
  /** Disturbs tenants outside their maintenance windows, and during freezes. */
  readonly ignoreWindows?: boolean;
}

/** Why the tenant may not be disturbed now, if that is so. */
export function windowProblem(
  { controlPlane, maintenance }: Tenant,
  { ignoreWindows }: WindowOptions,
): string | undefined {
  const next = nextWindow(maintenance, Date.now());
  if (next.open || ignoreWindows) return undefined;
  return (
    `${tenantId(controlPlane.cluster)} is outside its maintenance window, which opens on ` +
    `${openingText(next, maintenance?.timeZone)}. Run this then, or pass --ignore-windows.`
  );
}

/** @throws Refused if the tenant may not be disturbed now. */
export function requireWindow(tenant: Tenant, options: WindowOptions): void {
  const problem = windowProblem(tenant, options);
  if (problem) throw new Refused([problem]);
}
