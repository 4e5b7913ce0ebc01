/** The types of a machine config's documents, which decide what a patch may hold and how it is merged. */
import { dig, digText } from "../../base/values/data";
import { remembered } from "../../base/values/remembered";
import { kinds, structs } from "./generated";

/** `whole` and `argument` are overwritten even by nothing, and `scalar` is any other value that Talos parses itself. */
export type Leaf =
  | "string"
  | "bool"
  | "int"
  | "number"
  | "duration"
  | "address"
  | "prefix"
  | "base64"
  | "scalar"
  | "whole"
  | "argument"
  | "any";

export type Type = (
  | { readonly is: Leaf }
  | { readonly is: "list" | "map"; readonly of: Type }
  | { readonly is: "struct"; readonly name: string }
) & {
  /** Go holds it behind a pointer, so an empty value differs from an absent one. */
  readonly isPointer?: boolean;
};

export interface Field {
  readonly type: Type;
  /** A patch's list takes the place of the config's, and is not added to it. */
  readonly replaces: boolean;
  /** The first Talos minor that has it. Absent if all that workers can run do. */
  readonly since?: string;
}

/** `*` is a pointer, `[]` a list, `{}` a map, and a name with a dot a struct. */
function parseType(text: string): Type {
  if (text.startsWith("*")) return { ...parseType(text.slice(1)), isPointer: true };
  if (/^\W/.test(text)) return { is: text.startsWith("[") ? "list" : "map", of: parseType(text.slice(2)) };
  return text.includes(".") ? { is: "struct", name: text } : { is: text as Leaf };
}

function parseField(text: string): Field {
  const [, type, replaces, since] = /^(.*?)(!)?(?:@(.*))?$/.exec(text)!;
  return { type: parseType(type!), replaces: Boolean(replaces), since: since && `v${since}` };
}

export const fieldsOf = remembered((struct: string): ReadonlyMap<string, Field> => {
  const fields = [...digText(structs, struct)!.matchAll(/(\S+):(\S+)/g)];
  return new Map(fields.map(([, key, field]) => [key!, parseField(field!)]));
});

/** The type of a key or an item, if the type has such a one. */
export function typeIn(type: Type | undefined, key: string | number): Type | undefined {
  if (type?.is === "struct") return fieldsOf(type.name).get(String(key))?.type;
  return type && "of" in type ? type.of : type?.is === "any" ? type : undefined;
}

/** Stands for the kind of the main document, which has none. */
export const mainKind = "v1alpha1";

export const otherKinds = Object.keys(kinds).filter((kind) => kind !== mainKind);

export const kindOf = (document: unknown): string => digText(document, "kind") ?? mainKind;

/** Undefined for a kind that Talos does not have. */
export function documentType(document: unknown): Field | undefined {
  const written = dig(kinds, kindOf(document));
  return typeof written === "string" ? parseField(written) : undefined;
}
