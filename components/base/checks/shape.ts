import * as z from "zod";
import { type Data, dig } from "../values/data";
import { floodOf } from "./flood";
import { meantKey, nearest } from "./nearest";
import { childSchema, normalise, unwrap } from "./normalise";
import { formatPath, type Remark, type Path, Report, show } from "./problems";
import { respell } from "./spellings";

/** What to say, in place of the nearest known key, about keys that people have reason to try. */
export const refusedKeys = z.registry<{ readonly [key: string]: string }>();

/** What to say of a value that has the wrong type, where the usual message would mislead or quote a secret. */
export const wrongType = z.registry<{ readonly message: string }>();

const expectations: Record<string, string> = {
  string: "text. Put it in quotes if it is meant as text",
  number: "a number. Write it in digits",
  int: "a whole number. Write it in digits, with no fraction",
  boolean: "a switch. Write true or false",
  array: 'a list. Write one "- item" a line, or [a, b]',
  object: 'a map. Write one "key: value" a line, or {} for an empty one',
  record: 'a map. Write one "key: value" a line, or {} for an empty one',
};

function describe(issue: z.core.$ZodIssue, value: unknown, schema: z.core.$ZodType | undefined): [string, string] {
  if (value === undefined) {
    const purpose = schema && z.globalRegistry.get(schema)?.description;
    return [
      "required",
      `This field is required. Add it${purpose ? `: ${purpose[0]!.toLowerCase()}${purpose.slice(1)}` : "."}`,
    ];
  }
  switch (issue.code) {
    case "invalid_type": {
      const own = schema && wrongType.get(unwrap(schema))?.message;
      // A pasted document may hold a credential, so it is not quoted.
      const isBlock =
        typeof value === "string" && value.includes("\n") && ["object", "record"].includes(issue.expected);
      if (isBlock && !own)
        return ["type", "This is a block of text, and a map is needed. Remove the | or > before it."];
      return ["type", own ?? `${show(value)} is not ${expectations[issue.expected] ?? issue.expected}.`];
    }
    case "invalid_union":
      return ["type", `${show(value)} is neither text nor a number. Write a single value.`];
    case "invalid_value": {
      const allowed = issue.values.map(String);
      const choice =
        allowed.length > 8 ? `The nearest is ${nearest(show(value), allowed)}` : `Use ${allowed.join(", ")}`;
      return ["value", `${show(value)} is not one of the choices. ${choice}.`];
    }
    case "too_small":
      return issue.origin === "array"
        ? ["value", `The list is too short. Give at least ${issue.minimum}.`]
        : [
            "value",
            `${show(value)} is too small. Give ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}.`,
          ];
    case "too_big": {
      const isMode = issue.maximum === 0o777 && /^[0-7]{3}$/.test(show(value));
      const remedy = isMode
        ? `A file mode in octal starts with a zero: write 0${show(value)}`
        : `Give at most ${issue.maximum}`;
      return ["value", `${show(value)} is too large. ${remedy}.`];
    }
    case "invalid_key":
      return ["name", issue.issues[0]!.message];
    default:
      return ["value", issue.message];
  }
}

/** The maps in which a key is known, at the nearest level below a map that has any. */
function homesOf(key: string, maps: readonly (readonly [Path, z.core.$ZodType])[]): string[] {
  const inner = maps.flatMap(([path, map]) =>
    Object.entries((map as z.ZodObject).shape as Record<string, z.core.$ZodType>)
      .map(([name, child]) => [[...path, name], unwrap(child)] as const)
      .filter(([, child]) => child._zod.def.type === "object"),
  );
  const homes = inner.filter(([, map]) => childSchema(map, key)).map(([path]) => formatPath(path));
  return homes.length > 0 || inner.length === 0 ? homes : homesOf(key, inner);
}

function unknownKey(key: string, parent: z.core.$ZodType, outer?: z.core.$ZodType): string {
  const refused = dig(refusedKeys.get(parent), key);
  if (typeof refused === "string") return refused;
  const near = meantKey(key, Object.keys((parent as z.ZodObject).shape));
  const fault = `${show(key)} is not a known key. Remove it`;
  if (near) return `${fault}, or use the nearest known one, ${near}.`;
  if (outer?._zod.def.type === "object" && childSchema(outer, key)) return `${fault}, or move it one level up.`;
  const homes = homesOf(key, [[[], parent]]);
  return homes.length === 1 ? `${fault}, or move it under ${homes[0]}.` : `${fault}.`;
}

const schemaAt = (root: z.core.$ZodType, path: Path) => path.reduce<z.core.$ZodType | undefined>(childSchema, root);

function findingsOf(issues: readonly z.core.$ZodIssue[], root: z.ZodType, input: unknown): Remark[] {
  const report = new Report();
  for (const issue of issues) {
    const path = issue.path as Path;
    const schema = schemaAt(root, path);
    if (issue.code !== "unrecognized_keys") report.at(...path).error(...describe(issue, dig(input, ...path), schema));
    else {
      const outer = path.length > 0 ? unwrap(schemaAt(root, path.slice(0, -1))!) : undefined;
      for (const key of issue.keys)
        report.at(...path, key).error("unknown-key", unknownKey(key, unwrap(schema!), outer));
    }
  }
  return report.findings;
}

/** Removes the faulty field, or the nearest field around it if it is absent or a list item. False at the root. */
function drop(input: unknown, path: Path): boolean {
  const key = path.at(-1);
  if (key === undefined) return false;
  const parent = dig(input, ...path.slice(0, -1));
  if (parent === undefined) return true;
  if (typeof key === "number" || dig(parent, key) === undefined) return drop(input, path.slice(0, -1));
  return delete (parent as Data)[key];
}

/**
 * Checks a value against its schema and reports every fault. What is left without the faulty fields is returned, so
 * that the rules between fields can report in the same run; undefined means that nothing usable is left.
 * @param standIns Take the place of required top-level fields that are faulty.
 */
export function checkShape<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  report: Report,
  standIns: Data = {},
): z.output<Schema> | undefined {
  const input = normalise(schema, respell(schema, value, report).value, report);
  const flood = floodOf(schema, input);
  if (flood) {
    for (const { path, rule, message } of findingsOf(flood, schema, input)) report.at(...path).error(rule, message);
    return undefined;
  }
  for (let first = true; ; first = false) {
    const result = schema.safeParse(input);
    if (result.success) return result.data;
    const findings = findingsOf(result.error.issues, schema, input);
    if (first) for (const { path, rule, message } of findings) report.at(...path).error(rule, message);
    const faulty = new Map(findings.map(({ path }) => [JSON.stringify(path), path]));
    const mend = (path: Path) => {
      const standIn = path.length === 1 ? dig(standIns, ...path) : undefined;
      return standIn !== undefined && first ? Reflect.set(input as Data, path[0]!, standIn) : drop(input, path);
    };
    if (![...faulty.values()].every(mend)) return undefined;
  }
}

/** Lets the rest of a cluster be checked while its name or namespace is refused. */
export const unnamed = { name: "unnamed", namespace: "unnamed" };

const shapeRules = new Set(["plain-value", "required", "type", "value", "name"]);

/**
 * Leaves out the findings that only follow from a field's refused value: those about the field or directly around it.
 */
export function withoutEchoes(findings: readonly Remark[]): Remark[] {
  const refused = findings.filter(({ rule }) => shapeRules.has(rule));
  const id = (path: Path) => JSON.stringify(path);
  const fields = new Set(refused.map(({ path }) => id(path)));
  const given = new Set(refused.filter(({ rule }) => rule !== "required").map(({ path }) => id(path)));
  const parents = new Set(refused.map(({ path }) => id(path.slice(0, -1))));
  const within = (outer: Set<string>, path: Path) =>
    outer.has(id(path)) || path.some((_, i) => outer.has(id(path.slice(0, i))));
  const isEcho = ({ rule, path }: Remark) =>
    shapeRules.has(rule)
      ? rule === "required" && within(given, path)
      : rule !== "unknown-key" && (parents.has(id(path)) || within(fields, path));
  return findings.filter((finding) => !isEcho(finding));
}
