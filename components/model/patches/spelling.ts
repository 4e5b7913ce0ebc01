/** Reads a patch's unquoted values as Talos does, which differs from the fleet's own keys and from Helm values. */
import { asOctal, Spelt } from "../../base/checks/spelt";
import { isData } from "../../base/values/data";
import { documentType, type Type, typeIn } from "./types";

function read({ value, text }: Spelt, type: Type | undefined): unknown {
  if (typeof value === "boolean") {
    return type?.is === "bool" || (type?.is === "any" && /^(true|false)$/i.test(text)) ? value : text;
  }
  return ["int", "number", "any"].includes(type?.is ?? "") ? (asOctal(text) ?? value) : text;
}

function plain(value: unknown, type: Type | undefined): unknown {
  if (value instanceof Spelt) return read(value, type);
  if (Array.isArray(value)) return value.map((item, i) => plain(item, typeIn(type, i)));
  if (!isData(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, plain(inner, typeIn(type, key))]));
}

/** `permissions: 0644` is octal, and `gpu: on` among labels is text. */
export const asTalosReads = (document: unknown): unknown => plain(document, documentType(document)?.type);
