import { appendFileSync } from "node:fs";
import { membersVariable } from "../model/rollout/member";
import { lifespansOf } from "../model/tenant/lifespans";
import { memberOf } from "../model/tenant/member";
import type { Tenant } from "../model/tenant/resolve";

/** A ring, a pause, windows and end dates change no resource, so the command line that runs a preview is told them apart. */
export function tellMember(tenant: Tenant): void {
  const file = process.env[membersVariable];
  if (file) appendFileSync(file, `${JSON.stringify([memberOf(tenant), lifespansOf(tenant)])}\n`);
}
