import { existsSync } from "node:fs";
import { loadFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import { canonicalJson, sha256 } from "../../components/base/values/canonical";
import { tenantId } from "../../components/base/kubernetes/names";
import type { Member } from "./waves";

export interface Members {
  readonly members: readonly Member[];
  /** Changes with any edit that bears on a rollout. */
  digest(): string;
}

/** Undefined for a program with no fleet files, and for files with errors, which a plan reports. */
export function readMembers(fleetPath: string): Members | undefined {
  const fleet = existsSync(fleetPath) ? loadFleet(fleetPath).fleet : undefined;
  if (!fleet) return undefined;
  const members = fleet.tenants.map(({ tenant: { controlPlane, ring, paused } }) => ({
    tenant: tenantId(controlPlane.cluster),
    ring,
    paused,
  }));
  return { members, digest: () => sha256(canonicalJson({ members, objects: renderFleet(fleet) })) };
}
