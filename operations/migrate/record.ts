/** Brings the fleet files and the stack up to date with a migration that has happened. */
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { Draft, Refused } from "../change/draft";
import { apply, preview } from "../change/stack";
import type { OnProgress } from "../common/progress";
import { resourceName, type Step } from "../pulumi/events";
import type { StackTarget } from "../pulumi/target";

const field = ["platform", "dataStore"];

/** Sets the DataStore on the tenant alone, unless it already has that one. Returns the file that holds the tenant. */
export function editFleet(draft: Draft, tenant: ClusterRef, dataStore: string): string {
  const declared = draft.tenant(tenant)?.controlPlane.dataStore;
  if (declared === undefined)
    throw new Refused([`${tenantId(tenant)} has left the fleet. Put it back, and run again.`]);
  if (declared !== dataStore) draft.set(tenant, field, dataStore);
  // Reading the tenant checks the edited fleet.
  draft.tenant(tenant);
  return draft.placeOf(tenant, field).document.file;
}

/** The resources that would change for another reason than the DataStore, each by kind and name. */
function otherChanges(steps: readonly Step[], tenant: ClusterRef): string[] {
  const isMigration = ({ op, urn, type, paths }: Step) =>
    op === "update" &&
    (type.endsWith(":KamajiControlPlane")
      ? paths.length > 0 && paths.every((path) => path === "spec.dataStoreName")
      : resourceName(urn) === `${tenantId(tenant)}/facts`);
  const others = steps.filter((step) => !isMigration(step));
  return others.map(({ type, urn }) => `${type.split(":").at(-1)} ${resourceName(urn)}`);
}

/** @returns What else the files would change. If there is any such thing, the stack is left to a reviewed `up`. */
export async function record(
  target: StackTarget,
  tenant: ClusterRef,
  dataStore: string,
  onProgress?: OnProgress,
): Promise<string[]> {
  // Read anew, since a migration leaves people time to edit the files.
  const draft = new Draft(target.fleetPath);
  editFleet(draft, tenant, dataStore);
  draft.save();
  onProgress?.(`Applying platform.dataStore: ${dataStore}.`);
  const steps = await preview(target, { tenants: [tenant] });
  const others = otherChanges(steps, tenant);
  if (steps.length > 0 && others.length === 0) await apply(target, { tenants: [tenant] });
  return others;
}
