import { tenantId } from "../../components/base/kubernetes/names";
import { nextWindow, openingText } from "../../components/model/maintenance/calendar";
import type { Tenant } from "../../components/model/tenant/resolve";
import { Refused } from "./draft";

export interface WindowOptions {
  /** Disturbs tenants outside their maintenance windows, and during freezes. */
  readonly ignoreWindows?: boolean;
}

/** @throws Refused if the tenant may not be disturbed now. */
export function requireWindow({ controlPlane, maintenance }: Tenant, { ignoreWindows }: WindowOptions): void {
  const next = nextWindow(maintenance, Date.now());
  if (next.open || ignoreWindows) return;
  throw new Refused([
    `${tenantId(controlPlane.cluster)} is outside its maintenance window, which opens on ` +
      `${openingText(next, maintenance?.timeZone)}. Run this then, or pass --ignore-windows.`,
  ]);
}
