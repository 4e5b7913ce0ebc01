import type { Kind, ObjectOf } from "../../components/base/kubernetes/kind";
import type { Catalog } from "../../components/model/catalog/resolve";
import { Undecidable } from "./field";
import type { KubeObject } from "./object";

/** The objects of one stack, and the catalog that the policy config describes. */
export class Stack {
  /** By kind and namespace/name. */
  private readonly named = new Map<string, KubeObject[]>();

  constructor(
    readonly objects: readonly KubeObject[],
    readonly catalog?: Catalog,
  ) {
    for (const object of objects) {
      const key = `${object.type.kind} ${identityOf(object)}`;
      this.named.set(key, [...(this.named.get(key) ?? []), object]);
    }
  }

  /** The same as `findNamed`, for a kind that the rule knows. */
  find<K extends Kind>(
    kind: K,
    namespace: string,
    name: string,
    from: KubeObject,
  ): KubeObject<ObjectOf<K>> | undefined {
    return this.findNamed(kind.kind, namespace, name, from)?.readAs<ObjectOf<K>>();
  }

  /**
   * The object that `from` refers to. Of several resources for it, one with a spec is preferred to a bare Patch, and
   * then one with the same provider, as a stack may hold the same names on two clusters.
   * @throws Undecidable if there is none, but one whose name is unknown may be it.
   */
  findNamed(kind: string, namespace: string, name: string, from: KubeObject): KubeObject | undefined {
    const rank = (object: KubeObject) =>
      4 * Number(object.hasSpec) + 2 * Number(object.providerUrn === from.providerUrn) + Number(!object.type.isPatch);
    const found = this.named.get(`${kind} ${namespace}/${name}`)?.toSorted((a, b) => rank(b) - rank(a))[0];
    if (found || !this.named.has(`${kind} ${unknownIdentity}`)) return found;
    throw new Undecidable(
      `It refers to a ${kind}, and the name of one is not known in this preview, so the rule cannot be judged. ` +
        "Give names and namespaces as plain values.",
    );
  }
}

const unknownIdentity = "?";

function identityOf(object: KubeObject): string {
  const known = !object.metadata.at("namespace").isUnknown && !object.metadata.at("name").isUnknown;
  return known ? `${object.namespace}/${object.name}` : unknownIdentity;
}
