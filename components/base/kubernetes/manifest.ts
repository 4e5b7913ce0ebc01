import { unlessEmpty, withoutUndefined } from "../values/data";
import { yamlText } from "../values/yaml";
import type { Labels } from "./common";
import type { Exact } from "./exact";
import type { Kind, ObjectOf, TypeMetaOf } from "./kind";
import type { AnyObject } from "./kinds";

export interface Metadata {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

/** The name and namespace of a tenant cluster, from which all its objects' names derive. */
export interface ClusterRef {
  readonly name: string;
  readonly namespace: string;
}

/** The top-level fields that the author of an object writes, such as `spec` or `data`. */
export type Body<T> = T extends unknown ? Omit<T, "apiVersion" | "kind" | "metadata" | "status"> : never;

/** A Kubernetes object as plain data. Without `T`, it is one of any kind. */
export type Manifest<T = AnyObject> = T extends unknown
  ? TypeMetaOf<T> & { readonly metadata: Metadata } & Partial<Body<T>>
  : never;

/** A field that the kind does not have fails to compile, at any depth. Fields that are undefined are left out. */
export function manifest<K extends Kind, Given>(
  { apiVersion, kind }: K,
  metadata: Metadata,
  body?: Exact<Given, Body<ObjectOf<K>>>,
): Manifest<ObjectOf<K>> {
  const { labels, annotations } = metadata;
  return withoutUndefined({
    apiVersion,
    kind,
    metadata: { ...metadata, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) },
    ...body,
  }) as Manifest<ObjectOf<K>>;
}

/** YAML for people and for mutable objects. Never hash it: its layout changes between versions of the library. */
export function toYaml(...documents: unknown[]): string {
  return documents.map(yamlText).join("---\n");
}
