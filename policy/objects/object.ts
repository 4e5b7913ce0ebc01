import { groupOf, type Kind, type ObjectOf, type TypeMeta } from "../../components/base/kubernetes/kind";
import { knownKinds } from "../../components/base/kubernetes/kinds";
import type { Metadata } from "../../components/base/kubernetes/manifest";
import type { Data } from "../../components/base/values/data";
import { Field } from "./field";

/** Rules match a kind by its group and name, so each of these stands for all its API versions. */
export const anyVersion: typeof knownKinds = knownKinds;

export interface ObjectType extends TypeMeta {
  /** A Patch states only some fields, so one that it leaves out may be set by someone else. */
  readonly isPatch: boolean;
}

/** Undefined for resources that are not one Kubernetes object, such as providers, components and Helm charts. */
export function parseType(token: string): ObjectType | undefined {
  const match = /^kubernetes:(?!helm\.sh\/|yaml[:/]|kustomize[:/])(?:core\/)?([^:]+):(\w+?)(Patch)?$/.exec(token);
  return match ? { apiVersion: match[1]!, kind: match[2]!, isPatch: Boolean(match[3]) } : undefined;
}

export const isKind = (type: TypeMeta, kind: Kind): boolean =>
  type.kind === kind.kind && groupOf(type) === groupOf(kind);

/** A Kubernetes object as a program declares it. */
export class KubeObject<T = unknown> extends Field<T> {
  constructor(
    readonly type: ObjectType,
    data: Data,
    readonly urn?: string,
    readonly providerUrn?: string,
  ) {
    const metadata = new Field<{ metadata: Metadata }>(data).at("metadata");
    const name = [metadata.at("namespace").raw, metadata.at("name").raw]
      .filter((it) => typeof it === "string")
      .join("/");
    super(data, `${type.kind} ${name || "without a known name"}`);
  }

  is<K extends Kind>(kind: K): this is KubeObject<ObjectOf<K>> {
    return isKind(this.type, kind);
  }

  /** Lets a rule read it with the fields of `Other`, whichever kind it is. */
  readAs<Other>(): KubeObject<Other> {
    return this as KubeObject as KubeObject<Other>;
  }

  get metadata(): Field<Metadata> {
    return this.atPath(["metadata"]) as Field<Metadata>;
  }

  get hasSpec(): boolean {
    return this.atPath(["spec"]).isSet;
  }

  /** Whether it is a Patch without a spec, which only takes over an object that something else made. */
  get leavesSpecAlone(): boolean {
    return this.type.isPatch && !this.hasSpec;
  }

  get name(): string {
    return this.metadata.at("name").text() ?? "";
  }

  get namespace(): string {
    return this.metadata.at("namespace").text() || "default";
  }

  annotation(key: string): Field {
    return this.metadata.at("annotations", key);
  }

  /** Whether a field is absent only because this is a Patch. */
  leavesAlone(field: Field): boolean {
    return this.type.isPatch && !field.isSet;
  }
}

export const fromManifest = (manifest: TypeMeta): KubeObject =>
  new KubeObject({ apiVersion: manifest.apiVersion, kind: manifest.kind, isPatch: false }, { ...manifest });
