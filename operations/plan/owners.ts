/** Which object, tenant and pool a step is about. */
import { type ClusterApiKinds, kinds, knownKinds, type Named } from "../../components/base/kubernetes/kinds";
import { isKind } from "../../components/base/kubernetes/live-object";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { isData } from "../../components/base/values/data";
import { resourceName, type Step, unknownShown } from "../pulumi/events";

export interface Owner {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly pool?: string;
}

export const isObject = (step: Step): boolean => step.type.startsWith("kubernetes:");

export const isClusterApi = (step: Step, kind: keyof ClusterApiKinds): boolean =>
  step.type.startsWith("kubernetes:cluster.x-k8s.io/") && step.type.endsWith(`:${kind}`);

export const isComponent = (step: Step): boolean => step.type.startsWith("talos-fleet:");

/** The key by which the engine marks a value that it has hidden. */
const secretMark = "4dabf18193072939515e22adb298388d";

/** A hidden value has no type of its own, so it is left out. */
function withoutSecrets(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutSecrets);
  if (!isData(value)) return value;
  if (secretMark in value) return undefined;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutSecrets(inner)]));
}

/**
 * The inputs of a Kubernetes resource on one side of the step, or on the other if it has only that. Any field may be
 * absent, even one that the kind requires: the engine hides secrets, and a preview may not know a value yet.
 */
export function objectOf(step: Step, side: "before" | "after" = "after"): Manifest {
  const inputs = withoutSecrets((step[side] ?? step.after ?? step.before)!.inputs) as Manifest | undefined;
  // A Helm release has no metadata.
  return { ...inputs, metadata: { ...inputs?.metadata } } as Manifest;
}

export type Deployment = Manifest<Named<"MachineDeployment">>;

/** For a step that changes a MachineDeployment. */
export function deploymentOf(step: Step, side: "before" | "after" = "after"): Deployment {
  const object = objectOf(step, side);
  if (isKind(object, knownKinds.MachineDeployment)) return object;
  throw new Error(`The inputs of ${step.urn} are not those of a MachineDeployment.`);
}

/** The component that holds the resource, such as `TalosSecrets`. */
export const parentKind = (step: Step): string | undefined =>
  /talos-fleet:index:(\w+)$/.exec(step.parent.split("::")[2] ?? "")?.[1];

function statedOwner(step: Step): Owner | undefined {
  if (!isObject(step)) return undefined;
  const object = objectOf(step);
  const { name, labels } = object.metadata;
  // A tenant's right to read something in kube-system lies there, and not in the tenant's namespace.
  const isOutside = isKind(object, kinds.RoleBinding) && object.metadata.namespace === "kube-system";
  const namespace = (isOutside ? object.subjects?.[0] : object.metadata)?.namespace;
  // A program that does not use the components has none of our labels.
  const isPool = isClusterApi(step, "MachineDeployment");
  const ofPool = isKind(object, knownKinds.MachineDeployment) ? object.spec?.clusterName : undefined;
  const tenant = labels?.[keys.tenant] ?? (isClusterApi(step, "Cluster") ? name : ofPool);
  if (!tenant || !namespace) return undefined;
  return {
    tenant: unknownShown(tenantId({ namespace, name: tenant })),
    pool: labels?.[keys.pool] ?? (isPool ? name : undefined),
  };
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
