import { isDeepStrictEqual } from "node:util";

export interface OwnerReference {
  apiVersion: string;
  kind: string;
  name: string;
  uid?: string;
  controller?: boolean;
  blockOwnerDeletion?: boolean;
}

export interface Metadata {
  name: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  deletionTimestamp?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  finalizers?: string[];
  ownerReferences?: OwnerReference[];
}

export interface Condition {
  type: string;
  status: string;
  reason?: string;
  message?: string;
  observedGeneration?: number;
  lastTransitionTime?: string;
}

export interface KubeObject<Spec = unknown, Status = object> {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
  spec?: Spec;
  status?: Status & { conditions?: Condition[] };
}

/** An object to be written, with whatever other top-level fields its kind has. */
export type Manifest = KubeObject & Record<string, unknown>;

export interface Secret extends KubeObject {
  type?: string;
  data?: Record<string, string>;
}

export const CLUSTER_LABEL = "cluster.x-k8s.io/cluster-name";

export const toBase64 = (text: string): string => Buffer.from(text).toString("base64");
export const fromBase64 = (text = ""): string => Buffer.from(text, "base64").toString();

export function secret(metadata: Metadata, values: Record<string, string>, type = "Opaque"): Secret {
  const data = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, toBase64(value)]));
  return { apiVersion: "v1", kind: "Secret", metadata, type, data };
}

/** Metadata for an object that lives beside its owner and is collected with it. */
export function childOf({ apiVersion, kind, metadata }: KubeObject, name: string): Metadata {
  const owner = {
    apiVersion,
    kind,
    name: metadata.name,
    uid: metadata.uid,
    controller: true,
    blockOwnerDeletion: true,
  };
  return { name, namespace: metadata.namespace, ownerReferences: [owner] };
}

export const ownerOf = (object: KubeObject, kind: string): OwnerReference | undefined =>
  object.metadata.ownerReferences?.find((owner) => owner.kind === kind);

/** A condition for `object`. It keeps its time while its status stays, so that writing it again changes nothing. */
export function condition(
  object: KubeObject,
  type: string,
  holds: boolean,
  reason: string,
  message?: string,
): Condition {
  const status = holds ? "True" : "False";
  const previous = object.status?.conditions?.find((other) => other.type === type && other.status === status);
  const now = new Date().toISOString().replace(/\.\d+/, "");
  return { type, status, reason, message: message || reason, lastTransitionTime: previous?.lastTransitionTime ?? now };
}

/** Whether a merge patch would leave `value` as it is. */
export function alreadyHas(value: unknown, patch: unknown): boolean {
  if (patch === undefined) return true;
  if (patch === null) return value === undefined;
  if (typeof patch !== "object" || Array.isArray(patch))
    return isDeepStrictEqual(value, JSON.parse(JSON.stringify(patch)));
  if (typeof value !== "object" || value === null) return false;
  return Object.entries(patch).every(([key, part]) => alreadyHas((value as Record<string, unknown>)[key], part));
}
