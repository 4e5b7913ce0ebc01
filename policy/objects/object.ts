import { clusterApis, kamajiApis } from "../../components/model/platform/cluster-api";
import { type Data, digText } from "../../components/base/values/data";
import { groupOf, kinds } from "../../components/values/kinds";
import type { Kind } from "../../components/base/kubernetes/manifest";
import { Field } from "./field";

/** Rules match a kind by its group and name, so each of these stands for all its API versions. */
export const anyVersion = { ...kinds, ...clusterApis.v1beta2.kinds, KamajiControlPlane: kamajiApis.v1alpha2.kind };

export interface ObjectType extends Kind {
  /** A Patch states only some fields, so one that it leaves out may be set by someone else. */
  readonly isPatch: boolean;
}

/** Undefined for resources that are not one Kubernetes object, such as providers, components and Helm charts. */
export function parseType(token: string): ObjectType | undefined {
  const match = /^kubernetes:(?!helm\.sh\/|yaml[:/]|kustomize[:/])(?:core\/)?([^:]+):(\w+?)(Patch)?$/.exec(token);
  return match ? { apiVersion: match[1]!, kind: match[2]!, isPatch: Boolean(match[3]) } : undefined;
}

export const isKind = (type: Kind, kind: Kind): boolean => type.kind === kind.kind && groupOf(type) === groupOf(kind);

/** A Kubernetes object as a program declares it. */
export class KubeObject extends Field {
  constructor(
    readonly type: ObjectType,
    data: Data,
    readonly urn?: string,
    readonly providerUrn?: string,
  ) {
    const name = ["namespace", "name"].flatMap((key) => digText(data, "metadata", key) ?? []).join("/");
    super(data, `${type.kind} ${name || "without a known name"}`);
  }

  is(kind: Kind): boolean {
    return isKind(this.type, kind);
  }

  get name(): string {
    return this.at("metadata", "name").text() ?? "";
  }

  get namespace(): string {
    return this.at("metadata", "namespace").text() || "default";
  }

  annotation(key: string): Field {
    return this.at("metadata", "annotations", key);
  }

  /** Whether a field is absent only because this is a Patch. */
  leavesAlone(field: Field): boolean {
    return this.type.isPatch && !field.isSet;
  }
}

export const fromManifest = (manifest: Kind): KubeObject =>
  new KubeObject({ apiVersion: manifest.apiVersion, kind: manifest.kind, isPatch: false }, { ...manifest });
