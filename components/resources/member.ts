import { appendFileSync } from "node:fs";
import { membersVariable } from "../model/rollout/member";
import { memberOf } from "../model/tenant/member";
import type { Tenant } from "../model/tenant/resolve";

/** A ring, a pause and windows change no resource, so the command line that runs a preview is told them apart. */
export function tellMember(tenant: Tenant): void {
  const file = process.env[membersVariable];
  if (file) appendFileSync(file, `${JSON.stringify(memberOf(tenant))}\n`);
}
