/** The types of what is read from a cluster, and of the patches that are sent to it. */
import type { Labels, Time } from "./common";
import type { Exact } from "./exact";
import { groupOf, type Kind, type ObjectOf, type TypeMeta, type TypeMetaOf } from "./kind";
import type { AnyObject } from "./kinds";
import type { Metadata } from "./manifest";

/** The fields that one writer last set. */
export interface ManagedFields {
  readonly manager?: string;
  readonly operation?: "Apply" | "Update";
  readonly subresource?: string;
  readonly time?: Time;
  readonly fieldsV1?: Record<string, unknown>;
}

export interface LiveMetadata extends Metadata {
  readonly uid: string;
  readonly resourceVersion: string;
  readonly generation?: number;
  readonly creationTimestamp: Time;
  readonly deletionTimestamp?: Time;
  readonly finalizers?: string[];
  readonly ownerReferences?: { readonly kind: string; readonly name: string }[];
  readonly managedFields?: ManagedFields[];
}

/** An object as the API server returns it. A read of metadata alone has no other fields, so they are all optional. */
export type LiveObject<T = AnyObject> = T extends unknown
  ? TypeMetaOf<T> & { readonly metadata: LiveMetadata } & Partial<Omit<T, keyof TypeMeta | "metadata">>
  : never;

/** A live object of a kind: `Live<typeof kinds.Secret>`. */
export type Live<K> = LiveObject<ObjectOf<K>>;

/** Where an object is. Cluster-wide kinds have no namespace. */
export interface Address {
  readonly name: string;
  readonly namespace?: string;
}

export interface ListOptions {
  readonly namespace?: string;
  readonly labelSelector?: string;
  /** Leaves everything but `metadata` in the cluster, which keeps secrets there and the answer small. */
  readonly metadataOnly?: boolean;
}

export interface Reader {
  /** Undefined if there is no such object, or no such kind. */
  get<K extends Kind>(kind: K, address: Address): Promise<Live<K> | undefined>;
  /** Without a namespace, from all. Empty if there is no such kind. */
  list<K extends Kind>(kind: K, namespace?: string, labels?: Labels): Promise<Live<K>[]>;
  /** Undefined if there is no such kind. */
  listIfServed<K extends Kind>(kind: K, options?: ListOptions): Promise<Live<K>[] | undefined>;
}

/** In a merge patch every field is optional, null removes one, and a list is replaced whole. */
type Changes<T> = T extends readonly unknown[]
  ? T
  : T extends object
    ? { readonly [Key in keyof T]?: Changes<T[Key]> | null }
    : T;

type Patched<Target> = Omit<Target extends Kind ? Live<Target> : Target, "metadata"> & {
  readonly metadata: LiveMetadata;
};

/** A merge patch for a kind or for an object. `Given` is inferred, as for `Exact`. */
export type MergePatch<Given, Target> = Exact<Given, Changes<Patched<Target>>>;

/**
 * Narrows an object of any kind. It compares the group and the name but not the version, so for a kind that has
 * several versions, pass the one in `knownKinds`, whose type covers them all.
 */
export function isKind<Found extends TypeMeta, K extends Kind>(
  object: Found,
  kind: K,
): object is Found & TypeMetaOf<ObjectOf<K>> & Partial<Omit<ObjectOf<K>, keyof TypeMeta | "metadata">> {
  return object.kind === kind.kind && groupOf(object) === groupOf(kind);
}
