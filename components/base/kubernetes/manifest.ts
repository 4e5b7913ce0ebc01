import { dump } from "js-yaml";
import { type Data, unlessEmpty, withoutUndefined } from "../values/data";

export type Labels = Record<string, string>;

export interface Metadata {
  readonly name: string;
  readonly namespace?: string;
  readonly labels?: Labels;
  readonly annotations?: Labels;
}

/** A Kubernetes object as plain data. */
export interface Manifest {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: Metadata;
  readonly [field: string]: unknown;
}

/** The name and namespace of a tenant cluster, from which all its objects' names derive. */
export interface ClusterRef {
  readonly name: string;
  readonly namespace: string;
}

export interface Kind {
  readonly apiVersion: string;
  readonly kind: string;
}

export function manifest({ apiVersion, kind }: Kind, metadata: Metadata, body: Data = {}): Manifest {
  const { labels, annotations } = metadata;
  return withoutUndefined({
    apiVersion,
    kind,
    metadata: { ...metadata, labels: unlessEmpty(labels), annotations: unlessEmpty(annotations) },
    ...body,
  });
}

/** YAML for people and for mutable objects. Never hash it: its layout changes between versions of the library. */
export function toYaml(...documents: unknown[]): string {
  return documents.map((document) => dump(withoutUndefined(document), { noRefs: true, lineWidth: -1 })).join("---\n");
}
