/** Reads the fields of live objects that lie in different places from one API version to the next. */
import type Big from "big.js";
import { dig, digList, digText } from "../base/values/data";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import { parseQuantity, type Quantity } from "../base/values/quantity";
import { type Address, clientName, type LiveCluster, type LiveObject, type ManagedFields } from "./cluster";

export const addressText = ({ namespace, name }: Address): string => (namespace ? `${namespace}/${name}` : name);

export const idOf = ({ metadata }: Manifest): string => addressText(metadata);

export const titleOf = (object: Manifest): string => `${object.kind} ${idOf(object)}`;

/** The `project/stack` that last applied it, if talos-fleet did. */
export const stackOf = (object: Manifest | undefined): string | undefined => object?.metadata.annotations?.[keys.owner];

export interface Condition {
  readonly type: string;
  readonly status: "True" | "False" | "Unknown";
  readonly reason?: string;
  readonly message?: string;
  readonly lastTransitionTime?: string;
}

/** Under v1beta1, Cluster API keeps the conditions of v1beta2 in a field of that name. They come first. */
export const conditionsOf = (object: unknown): Condition[] =>
  [...digList(object, "status", "v1beta2", "conditions"), ...digList(object, "status", "conditions")] as Condition[];

/** The first of these types that the object reports. */
export function conditionOf(object: unknown, ...types: string[]): Condition | undefined {
  const all = conditionsOf(object);
  return types.map((type) => all.find((condition) => condition.type === type)).find(Boolean);
}

export interface Reference {
  readonly kind: string;
  readonly namespace?: string;
  readonly name: string;
}

export function referenceAt(object: LiveObject, ...path: string[]): Reference | undefined {
  const field = (key: string) => digText(object, ...path, key);
  const [kind, name] = [field("kind"), field("name")];
  return kind && name ? { kind, name, namespace: field("namespace") || object.metadata.namespace } : undefined;
}

/** The templates that a MachineDeployment or a MachineSet makes its Machines from. */
export function templatesOf(set: LiveObject): { machine?: Reference; config?: Reference } {
  return {
    machine: referenceAt(set, "spec", "template", "spec", "infrastructureRef"),
    config: referenceAt(set, "spec", "template", "spec", "bootstrap", "configRef"),
  };
}

/** What a MachineDeployment says that its templates were made from. Empty if it does not say. */
export function builtFromOf(deployment: LiveObject): Record<string, string | undefined> {
  try {
    const stated = JSON.parse(deployment.metadata.annotations?.[keys.builtFrom] ?? "{}") as object;
    return Object.fromEntries(Object.entries(stated).filter(([, value]) => typeof value === "string"));
  } catch {
    return {};
  }
}

/** The golden that a MachineDeployment says its workers are cloned from. */
export function goldenOf(deployment: LiveObject): Address | undefined {
  const match = /^clone of ([^/]+)\/(.+)$/.exec(builtFromOf(deployment).osImage ?? "");
  return match ? { namespace: match[1], name: match[2]! } : undefined;
}

export interface Disk {
  readonly name: string;
  /** The claim that it is cloned from. */
  readonly source?: Address;
  readonly size?: Big;
  /** Empty for the default class. */
  readonly storageClass: string;
}

/** @param volume A DataVolume, or the template of one. */
export function diskOf(volume: unknown, namespace: string | undefined): Disk {
  const claim = dig(volume, "spec", "storage") ?? dig(volume, "spec", "pvc");
  const source = (key: string) => digText(volume, "spec", "source", "pvc", key);
  const name = source("name");
  return {
    name: digText(volume, "metadata", "name") ?? "",
    source: name ? { namespace: source("namespace") || namespace, name } : undefined,
    size: parseQuantity((dig(claim, "resources", "requests", "storage") ?? "") as Quantity),
    storageClass: digText(claim, "storageClassName") ?? "",
  };
}

/** The VM's spec in a KubevirtMachineTemplate, a KubevirtMachine or a VirtualMachine. */
export function vmSpecOf(object: Manifest): unknown {
  const machine = dig(object, "spec", "template", "spec", "virtualMachineTemplate", "spec");
  return machine ?? dig(object, "spec", "virtualMachineTemplate", "spec") ?? object.spec;
}

/** The DataVolumes that such an object asks for. Machines of other providers have none. */
export const disksOf = (object: Manifest): Disk[] =>
  digList(vmSpecOf(object), "dataVolumeTemplates").map((volume) => diskOf(volume, object.metadata.namespace));

export const isOurWrite = ({ manager }: ManagedFields): boolean => manager === "talos-fleet" || manager === clientName;

/** When Pulumi last changed the object, in milliseconds by the API server's clock, which it rounds to seconds. */
export function lastApplied({ metadata }: LiveObject): number | undefined {
  const time = metadata.managedFields?.find((entry) => isOurWrite(entry) && entry.operation === "Apply")?.time;
  return time ? Date.parse(time) : undefined;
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
