import { show } from "../../components/base/checks/problems";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { clusterRefSchema } from "../../components/model/cluster/schema";
import type { Fleet } from "../../components/model/fleet/load";
import { CannotRun } from "../common/outcome";

/** Takes `namespace/name`, or the name alone of a tenant that the fleet has once. */
export function tenantArgument(given: string, fleet: Fleet): ClusterRef {
  const [namespace, name, ...more] = given.split("/");
  const parsed = clusterRefSchema.safeParse({ namespace, name });
  if (parsed.success && more.length === 0) return parsed.data;
  const named = fleet.tenants.map(({ tenant }) => tenant.controlPlane.cluster).filter((each) => each.name === given);
  if (named.length === 1) return { name: given, namespace: named[0]!.namespace };
  const remedy = named.length > 1 ? `Write ${named.map(tenantId).join(" or ")}` : "Write it as namespace/name";
  throw new CannotRun(`${show(given)} does not name one tenant. ${remedy}.`);
}
