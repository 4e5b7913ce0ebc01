/** The tenants that a plan was made for, including those that it leaves alone. */
import { existsSync } from "node:fs";
import { type Fleet, loadFleet } from "../../components/model/fleet/load";
import type { Member } from "../../components/model/rollout/member";
import { memberOf } from "../../components/model/tenant/member";
import { openStack, type StackOptions } from "../pulumi/target";

export interface PlanMember extends Member {
  /** The Kubernetes version that it is to run. It is known only from fleet files. */
  readonly version?: string;
}

export const membersOfFleet = ({ tenants }: Fleet): PlanMember[] =>
  tenants.map(({ tenant }) => ({ ...memberOf(tenant), version: tenant.controlPlane.cluster.version }));

/** For a plan that was joined from saved ones, and so has read no files. */
export function readPlanMembers(options: StackOptions): PlanMember[] {
  const { fleetPath } = openStack(options);
  const fleet = existsSync(fleetPath) ? loadFleet(fleetPath).fleet : undefined;
  return fleet ? membersOfFleet(fleet) : [];
}
