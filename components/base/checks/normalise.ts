import * as z from "zod";
import { type Data, isData } from "../values/data";
import { cautionChecks } from "./cautions";
import { Report } from "./problems";
import { readDigits, readTyped, readUntyped, Spelt } from "./spelt";

/** Marks a map that means something by being there, so that `key:` with nothing after it reads as `key: {}`. */
export const presenceMatters = z.registry();

/** Marks a text for which `true` and `false` are ordinary words. */
export const switchIsText = z.registry();

/** The schema under any `optional` or `default`. */
export function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const def = schema._zod.def;
  return "innerType" in def ? unwrap(def.innerType as z.core.$ZodType) : schema;
}

/** The schema of one key or item of a map or list, if it has one. */
export function childSchema(parent: z.core.$ZodType | undefined, key: string | number): z.core.$ZodType | undefined {
  const def = parent && (unwrap(parent) as z.core.$ZodTypes)._zod.def;
  if (def?.type === "array") return def.element;
  if (def?.type === "record") return def.valueType;
  return def?.type === "object" && Object.hasOwn(def.shape, key) ? def.shape[key] : undefined;
}

function normaliseScalar(type: string | undefined, value: unknown, report: Report): unknown {
  const wantsText = type === "string" || type === "union" || type === "enum";
  if (value instanceof Spelt) {
    if (type === "number" || type === "boolean") return readTyped(value, report);
    return type === undefined || type === "unknown" ? readUntyped(value, report) : value.text;
  }
  if (typeof value === "number" && wantsText) return String(value);
  if (typeof value !== "string") return value;
  if (type === "number" && /^-?\d{1,15}(\.\d+)?$/.test(value)) return readDigits(value, report);
  if (type === "boolean" && /^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  return value;
}

/** Half of a surrogate pair has no UTF-8 form, and Go puts U+FFFD in its place. */
function checkCharacters(text: string, report: Report): void {
  const half = /\p{Cs}/u.exec(text)?.[0].charCodeAt(0).toString(16);
  if (!half) return;
  const message = `The text has \\u${half}, half of a character, which the API server replaces. Write the whole character.`;
  report.hazard("broken-character", message, half);
}

const checkCautions = (schema: z.core.$ZodType, text: string, report: Report) =>
  cautionChecks.get(unwrap(schema))?.check(text, report);

const nullKey = 'This key gives the name "null", as ~, an empty key and an unset variable do. Write a name.';

function normaliseMap(schema: z.core.$ZodType | undefined, type: string | undefined, map: Data, report: Report): Data {
  const copy: Data = {};
  for (const [key, item] of Object.entries(map)) {
    if (key === "__proto__") report.at(key).error("unknown-key", "This key cannot be used. Rename it.");
    if (key === "__proto__" || item === undefined) continue;
    const child = childSchema(schema, key);
    if (child && type === "record" && key === "null" && unwrap(child)._zod.def.type !== "unknown")
      report.at(key).hazard("null-key", nullKey, key);
    if (type !== "object") checkCharacters(key, report);
    if (type === "record") checkCautions((unwrap(schema!) as z.ZodRecord).keyType, key, report.at(key));
    // An unknown key is refused as a whole, so what is under it is not checked.
    if (item !== null || !child)
      copy[key] = normalise(child, item, !child && type === "object" ? new Report() : report.at(key));
    else if (unwrap(child)._zod.def.type === "object" && (type === "record" || presenceMatters.has(unwrap(child))))
      copy[key] = {};
    else if (type === "record") copy[key] = null;
  }
  return copy;
}

/**
 * A copy of the value in the types that the schema wants, wherever the meaning is beyond doubt: quoted numbers and
 * booleans, numbers for text, and empty values for absent ones.
 */
export function normalise(schema: z.core.$ZodType | undefined, value: unknown, report: Report): unknown {
  const type = schema && unwrap(schema)._zod.def.type;
  if (Array.isArray(value)) return value.map((item, i) => normalise(childSchema(schema, i), item, report.at(i)));
  if (isData(value)) return normaliseMap(schema, type, value, report);
  if ((typeof value === "object" && value !== null && !(value instanceof Spelt)) || typeof value === "function") {
    report.error(
      "plain-value",
      "This is an Output, a promise or a class instance, but this field decides a name, a template's hash or which " +
        "resources there are. Pass a plain value, and use dependsOn to wait for the resource behind it.",
    );
    return undefined;
  }
  if (typeof value === "boolean" && schema && switchIsText.has(unwrap(schema))) return String(value);
  const scalar = normaliseScalar(type, value, report);
  if (typeof scalar !== "string") return scalar;
  checkCharacters(scalar, report);
  if (schema) checkCautions(schema, scalar, report);
  return scalar;
}
