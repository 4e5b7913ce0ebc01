/** Which object, tenant and pool a step is about. */
import { digList, digText } from "../../components/base/values/data";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { resourceName, type Step } from "../pulumi/events";

export interface Owner {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly pool?: string;
}

export const isObject = (step: Step): boolean => step.type.startsWith("kubernetes:");

export const isClusterApi = (step: Step, kind: string): boolean =>
  step.type.startsWith("kubernetes:cluster.x-k8s.io/") && step.type.endsWith(`:${kind}`);

export const isComponent = (step: Step): boolean => step.type.startsWith("talos-fleet:");

/** The inputs of a Kubernetes resource on one side of the step, or on the other if it has only that. */
export const objectOf = (step: Step, side: "before" | "after" = "after"): Manifest =>
  (step[side] ?? step.after ?? step.before)!.inputs as Manifest;

/** The component that holds the resource, such as `TalosSecrets`. */
export const parentKind = (step: Step): string | undefined =>
  /talos-fleet:index:(\w+)$/.exec(step.parent.split("::")[2] ?? "")?.[1];

function statedOwner(step: Step): Owner | undefined {
  if (!isObject(step)) return undefined;
  const object = objectOf(step);
  const name = digText(object, "metadata", "name");
  // A tenant's right to read something in kube-system lies there, and not in the tenant's namespace.
  const home = step.type.endsWith(":RoleBinding") ? digList(object, "subjects")[0] : object.metadata;
  const namespace = digText(home, "namespace");
  const label = (key: string) => digText(object, "metadata", "labels", key);
  // A program that does not use the components has none of our labels.
  const isPool = isClusterApi(step, "MachineDeployment");
  const unlabelled = isPool ? digText(object, "spec", "clusterName") : isClusterApi(step, "Cluster") ? name : undefined;
  const tenant = label(keys.tenant) ?? unlabelled;
  if (!tenant || !namespace) return undefined;
  return { tenant: tenantId({ namespace, name: tenant }), pool: label(keys.pool) ?? (isPool ? name : undefined) };
}

/** A resource with no labels, such as a Stash, belongs where the other children of its component do. */
export function ownersOf(steps: readonly Step[]): (step: Step) => Owner | undefined {
  const byComponent = new Map<string, Owner>();
  for (const step of steps) {
    const owner = parentKind(step) && statedOwner(step);
    if (!owner || byComponent.has(step.parent)) continue;
    byComponent.set(step.parent, parentKind(step) === "WorkerPool" ? owner : { tenant: owner.tenant });
  }
  // A deletion that protection stops shows no other child. The fleet program names a tenant by its ID.
  const named = (step: Step) =>
    parentKind(step) === "TenantCluster" ? { tenant: resourceName(step.parent) } : undefined;
  return (step) => statedOwner(step) ?? byComponent.get(step.parent) ?? named(step);
}
