/** Reads the fields of live objects that lie in different places from one API version to the next. */
import type { Condition } from "../base/kubernetes/common";
import type { Kind } from "../base/kubernetes/kind";
import type { KindName, Named } from "../base/kubernetes/kinds";
import type { Address, LiveObject, ManagedFields } from "../base/kubernetes/live-object";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import { dig } from "../base/values/data";
import { decodeDiskOrigin } from "../model/substrate/disk-origin";
import type { LiveCluster } from "./cluster";
import { clientName } from "./transport";

/** A live object of a kind, at whichever API version is served: `Found<"Machine">`. */
export type Found<Name extends KindName> = Name extends unknown ? LiveObject<Named<Name>> : never;

/** One of `knownKinds`, whose type covers all its API versions, at the version that a cluster serves. */
export const atVersion = <K extends Kind>(kind: K, apiVersion: string): K => ({ ...kind, apiVersion });

export const addressText = ({ namespace, name }: Address): string => (namespace ? `${namespace}/${name}` : name);

export const idOf = ({ metadata }: Manifest): string => addressText(metadata);

export const titleOf = (object: Manifest): string => `${object.kind} ${idOf(object)}`;

/** The `project/stack` that last applied it, if talos-fleet did. */
export const stackOf = (object: Manifest | undefined): string | undefined => object?.metadata.annotations?.[keys.owner];

/** The tenant that an object belongs to, as `namespace/name`. */
export function tenantOf(object: LiveObject): string | undefined {
  const { namespace, name, labels } = object.metadata;
  const own = object.kind === "Cluster" ? name : undefined;
  // Several kinds of Cluster API name their Cluster in this field.
  const { spec } = object as Pick<Found<"Machine">, "spec">;
  const cluster = own ?? labels?.[keys.tenant] ?? spec?.clusterName ?? labels?.[keys.clusterName];
  // An object outside the tenant's namespace has a name that starts with `<namespace>.<tenant>-`.
  const home = name.includes(`.${cluster}-`) ? name.split(".")[0] : namespace;
  return cluster && addressText({ namespace: home, name: cluster });
}

/** The built-in kinds declare a condition's status as any text. */
type Reported = readonly (Omit<Condition, "status"> & { readonly status: string })[];

interface Reporting {
  readonly metadata: object;
  readonly status?: { readonly conditions?: Reported; readonly v1beta2?: { readonly conditions?: Reported } };
}

/** Under v1beta1, Cluster API keeps the conditions of v1beta2 in a field of that name. They come first. */
export const conditionsOf = (object: Reporting | undefined): Condition[] =>
  [...(object?.status?.v1beta2?.conditions ?? []), ...(object?.status?.conditions ?? [])] as Condition[];

/** The first of these types that the object reports. */
export function conditionOf(object: Reporting | undefined, ...types: string[]): Condition | undefined {
  const all = conditionsOf(object);
  return types.map((type) => all.find((condition) => condition.type === type)).find(Boolean);
}

export interface Reference {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

/** One of an object's references. Without a namespace of its own, it is to the object's namespace. */
export function referenceIn({ metadata }: Manifest, reference: Partial<Reference> | undefined): Reference | undefined {
  const { kind, name, namespace } = reference ?? {};
  return kind && name ? { kind, name, namespace: namespace || metadata.namespace } : undefined;
}

/** The templates that a MachineDeployment or a MachineSet makes its Machines from. */
export function templatesOf(set: Found<"MachineDeployment" | "MachineSet">): {
  machine?: Reference;
  config?: Reference;
} {
  const spec = set.spec?.template?.spec;
  return { machine: referenceIn(set, spec?.infrastructureRef), config: referenceIn(set, spec?.bootstrap?.configRef) };
}

/** What a MachineDeployment says that its templates were made from. Empty if it does not say. */
export function builtFromOf(deployment: Manifest): Record<string, string | undefined> {
  try {
    const stated = JSON.parse(deployment.metadata.annotations?.[keys.builtFrom] ?? "{}") as object;
    return Object.fromEntries(Object.entries(stated).filter(([, value]) => typeof value === "string"));
  } catch {
    // Anyone can write an annotation, and one that is not a JSON object says nothing.
    return {};
  }
}

/** The golden that a MachineDeployment has on record. `LivePool.golden` asks the machine template first. */
export const recordedGolden = (deployment: LiveObject): Address | undefined =>
  decodeDiskOrigin(builtFromOf(deployment).osImage).golden;

/**
 * Pulumi applies as `talos-fleet`. From version 4.29 on, its Kubernetes provider creates an object as
 * `pulumi-kubernetes` unless `upsertExistingObjects` is set, and that name stays until the first update.
 */
const isPulumiWrite = ({ manager, operation }: ManagedFields) =>
  manager === (operation === "Apply" ? "talos-fleet" : "pulumi-kubernetes");

export const isOurWrite = (entry: ManagedFields): boolean =>
  isPulumiWrite(entry) || entry.manager === "talos-fleet" || entry.manager === clientName;

/** When Pulumi last changed the object, in milliseconds by the API server's clock, which it rounds to seconds. */
export function lastApplied({ metadata }: LiveObject): number | undefined {
  const times = (metadata.managedFields ?? [])
    .filter(isPulumiWrite)
    .flatMap(({ time }) => (time ? Date.parse(time) : []));
  return times.length > 0 ? Math.max(...times) : undefined;
}

const takenUpKey = "talos-fleet/taken-up";

/**
 * Call this before Pulumi takes up a retained object again. Applying what is there already leaves no trace, so
 * `prune` could not tell that the object is wanted once more. An object that is absent is left so.
 */
export async function markTakenUp(live: LiveCluster, object: Manifest): Promise<void> {
  await live.patch(object, object.metadata, { metadata: { annotations: { [takenUpKey]: new Date().toISOString() } } });
}

/** When `markTakenUp` last met the object, by the same clock as `lastApplied`. */
export function lastTakenUp({ metadata }: LiveObject): number | undefined {
  const marks = (entry: ManagedFields) => dig(entry.fieldsV1, "f:metadata", "f:annotations", `f:${takenUpKey}`);
  const time = metadata.managedFields?.find(marks)?.time;
  return time ? Date.parse(time) : undefined;
}

/** When Pulumi last made, changed or took up the object. */
export const lastWanted = (object: LiveObject): number =>
  Math.max(Date.parse(object.metadata.creationTimestamp), lastApplied(object) ?? 0, lastTakenUp(object) ?? 0);
