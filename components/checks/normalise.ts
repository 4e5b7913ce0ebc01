import * as z from "zod";
import { isData } from "../values/data";
import type { Report } from "./problems";

/** A YAML number whose spelling says more than its value: `1.30` is not version 1.3. */
export class SpeltNumber {
  constructor(
    readonly value: number,
    readonly text: string,
  ) {}
}

/** Marks a map that means something by being there, so that `key:` with nothing after it reads as `key: {}`. */
export const presenceMatters = z.registry();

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

function normaliseScalar(type: string | undefined, value: unknown): unknown {
  const wantsText = type === "string" || type === "union" || type === "enum";
  if (value instanceof SpeltNumber) return wantsText ? value.text : value.value;
  if (typeof value === "number" && wantsText) return String(value);
  if (typeof value !== "string") return value;
  if (type === "number" && /^-?\d{1,15}(\.\d+)?$/.test(value)) return Number(value);
  if (type === "boolean" && /^(true|false)$/i.test(value)) return value.toLowerCase() === "true";
  return value;
}

/**
 * A copy of the value in the types that the schema wants, wherever the meaning is beyond doubt: quoted numbers and
 * booleans, numbers for text, and empty values for absent ones.
 */
export function normalise(schema: z.core.$ZodType | undefined, value: unknown, report: Report): unknown {
  const type = schema && unwrap(schema)._zod.def.type;
  if (Array.isArray(value)) return value.map((item, i) => normalise(childSchema(schema, i), item, report.at(i)));
  if (isData(value)) {
    const entries = Object.entries(value).flatMap(([key, item]) => {
      if (key === "__proto__") report.at(key).error("unknown-key", "This key cannot be used. Rename it.");
      if (key === "__proto__" || item === undefined) return [];
      const child = childSchema(schema, key);
      if (item !== null || !child) return [[key, normalise(child, item, report.at(key))]];
      const inner = unwrap(child);
      if (inner._zod.def.type === "object" && (type === "record" || presenceMatters.has(inner))) return [[key, {}]];
      return type === "record" ? [[key, null]] : [];
    });
    return Object.fromEntries(entries);
  }
  if ((typeof value === "object" && value !== null && !(value instanceof SpeltNumber)) || typeof value === "function") {
    report.error(
      "plain-value",
      "This is an Output, a promise or a class instance, but names, hashes and checks need it before anything is " +
        "created. Pass a plain value, and use dependsOn to wait for the resource behind it.",
    );
    return undefined;
  }
  return normaliseScalar(type, value);
}
