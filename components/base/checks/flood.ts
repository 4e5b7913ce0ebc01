/** Zod gathers every fault before it returns, and overflows the stack at about 100,000. */
import * as z from "zod";
import { isData } from "../values/data";
import { childSchema, unwrap } from "./normalise";
import { mostFindings, type Path } from "./problems";

/** The most values that Zod is given at once. */
const piece = 1000;

/** What is left of an allowance after the values in this one. Counting stops below zero. */
function leftAfter(value: unknown, allowance: number): number {
  let left = allowance - 1;
  if (typeof value !== "object" || value === null) return left;
  for (const item of Array.isArray(value) ? value : Object.values(value)) {
    if (left < 0) break;
    left = leftAfter(item, left);
  }
  return left;
}

function* issuesOf(schema: z.core.$ZodType, value: unknown, path: Path): Generator<z.core.$ZodIssue> {
  const { def } = (unwrap(schema) as z.core.$ZodTypes)._zod;
  const isList = def.type === "array" && Array.isArray(value);
  const isMap = (def.type === "object" || def.type === "record") && isData(value);
  if (!(isList || isMap) || leftAfter(value, piece) >= 0) {
    for (const issue of z.safeParse(schema, value).error?.issues ?? [])
      yield { ...issue, path: [...path, ...issue.path] };
    return;
  }
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const child = childSchema(schema, key);
    const issues = def.type === "record" && z.safeParse(def.keyType, key).error?.issues;
    if (issues) yield { code: "invalid_key", origin: "record", issues, path: [...path, key], message: "" };
    else if (child) yield* issuesOf(child, (value as Record<string, unknown>)[key], [...path, key]);
    else if (def.type === "object" && def.catchall?._zod.def.type === "never")
      yield { code: "unrecognized_keys", keys: [String(key)], path: [...path], message: "" };
  }
}

/** The first faults of a value that has more than can be listed. Undefined if the whole may be given to Zod. */
export function floodOf(schema: z.ZodType, value: unknown): z.core.$ZodIssue[] | undefined {
  if (leftAfter(value, piece) >= 0) return undefined;
  const issues: z.core.$ZodIssue[] = [];
  let count = 0;
  for (const issue of issuesOf(schema, value, [])) {
    issues.push(issue);
    count += issue.code === "unrecognized_keys" ? issue.keys.length : 1;
    if (count > mostFindings) return issues;
  }
  return undefined;
}
