/** Parses one file into documents that can say on which line a field is. */
import * as yaml from "js-yaml";
import { formatPath, type Path, type Problem, redact, visible } from "../../base/checks/problems";
import { Spelt } from "../../base/checks/spelt";
import type { SourceFile } from "../../fleet/files";
import { type Allowance, limits } from "./limits";
import { lineFinder } from "./lines";

export interface SourceDocument {
  readonly file: string;
  /** Its place among the file's documents. */
  readonly index: number;
  readonly value: unknown;
  /** The line of a field, or of the nearest field around it that the file has. */
  lineOf(path: Path): number;
}

function keepingSpelling(tag: yaml.ScalarTagDefinition<number> | yaml.ScalarTagDefinition<boolean>) {
  return yaml.defineScalarTag<number | boolean | Spelt>(tag.tagName, {
    ...tag,
    resolve(source, isExplicit, tagName) {
      const value = tag.resolve(source, isExplicit, tagName);
      if (typeof value !== "number" && typeof value !== "boolean") return value;
      return String(value) === source && Math.abs(Number(value)) <= Number.MAX_SAFE_INTEGER
        ? value
        : new Spelt(value, source);
    },
  });
}

const keyText = (key: unknown) => (key instanceof Spelt ? key.text : key);

const mapWithSpeltKeys = yaml.defineMappingTag<Record<string, unknown>>(yaml.mapTag.tagName, {
  ...yaml.mapTag,
  addPair: (map, key, value) => yaml.mapTag.addPair(map, keyText(key), value),
  has: (map, key) => yaml.mapTag.has(map, keyText(key)),
});

const schema = yaml.CORE_SCHEMA.withTags(
  yaml.mergeTag,
  mapWithSpeltKeys,
  keepingSpelling(yaml.boolYaml11Tag),
  keepingSpelling(yaml.intCoreTag),
  keepingSpelling(yaml.floatCoreTag),
);

const remedies: [RegExp, string][] = [
  [/\btabs?\b/i, "Indent with spaces."],
  [/duplicate/i, "Keep one of the two, or merge what is under them."],
  [/alias/i, "Define the anchor earlier in the same document, or put a value that starts with * in quotes."],
  [/\btag\b/i, "Remove the tag, or put a value that starts with ! in quotes."],
  [/non-breaking/, "Replace it with an ordinary space."],
  [/merge conflict/, "Resolve it, and remove the marks."],
  [/\/\/ comment/, "Start a comment with #."],
  [/code fence/, "Remove the lines of backticks."],
  [/template/, "Fleet files are not templates: fill in the value, or put it in quotes."],
  [/escape|hexadecimal/, "Put text with backslashes in single quotes."],
  [/null byte|non-printable/i, "Remove the character, and save the file as UTF-8."],
];

/** What people leave in a file by accident, which the parser trips over only later and under another name. */
const accidents: [pattern: RegExp, reason: string, counts: (distance: number, reason: string) => boolean][] = [
  [/^(<{7}|>{7}) /, "it has the marks of a merge conflict", () => true],
  [/^```/, "it has a Markdown code fence", () => true],
  // These may also be harmless parts of a block of text elsewhere in the file.
  [/^\s*\/\//, "it has a // comment", (distance) => distance <= 2],
  [/^[ -]*([\w"./-]+: *)?\u00a0/, "it has a non-breaking space", (distance) => distance <= 2],
  [/^[ -]*([\w"./-]+: +)?\{\{/, "it has a template's braces", (distance, why) => !distance || /complex key/.test(why)],
];

const tooDeep = `The file nests deeper than ${limits.depth} levels. Flatten it, and let no anchor contain its own alias.`;
const tooManyValues = `With aliases, the fleet expands to more than ${limits.values} values. Use fewer, or split it.`;
const tooMuchText = `With aliases, the fleet expands to more than ${limits.characters} characters. Use fewer, or split it.`;

function causeOf(text: string, error: yaml.YAMLException): { line: number; reason: string } {
  const lines = text.split("\n");
  const line = (error.mark?.line ?? 0) + 1;
  for (const [pattern, reason, counts] of accidents) {
    const at = lines.findIndex(
      (each, i) => counts(Math.abs(line - 1 - i), error.reason) && pattern.test(each.slice(0, 200)),
    );
    if (at >= 0) return { line: at + 1, reason };
  }
  const written = lines[line - 1] ?? "";
  if (/^ *\t/.test(written)) return { line, reason: "a line is indented with a tab" };
  const key = /duplicate/.test(error.reason) && /^["']?([\w./-]{1,80})["']?:/.exec(written.slice(error.mark?.column));
  return { line, reason: visible(redact(error.reason.slice(0, 200))) + (key ? ` "${key[1]}"` : "") };
}

/** It never quotes the line, which may hold a credential. */
function syntaxProblem(file: SourceFile, error: yaml.YAMLException): Problem {
  const { line, reason } = causeOf(file.text, error);
  const place = { severity: "error", file: file.name, line, path: "" } as const;
  if (/maxDepth/.test(reason)) return { ...place, rule: "limit", message: tooDeep };
  if (/maxTotalMergeKeys/.test(reason)) return { ...place, rule: "limit", message: tooManyValues };
  const remedy =
    remedies.find(([pattern]) => pattern.test(reason.split('"')[0]!))?.[1] ??
    "Check the indentation and quotes up to here.";
  return { ...place, rule: "yaml", message: `This is not valid YAML: ${reason}. ${remedy}` };
}

/** Aliases share their value, so a small file can stand for an endless or an enormous one. */
function excessIn(value: unknown, depth: number, left: Allowance): { path: Path; message: string } | undefined {
  if (typeof value === "string") left.characters -= value.length;
  if (--left.values < 0) return { path: [], message: tooManyValues };
  if (left.characters < 0) return { path: [], message: tooMuchText };
  if (typeof value !== "object" || value === null) return undefined;
  if (value instanceof Spelt) return excessIn(value.text, depth, left);
  if (depth > limits.depth) return { path: [], message: tooDeep };
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (typeof key === "string") left.characters -= key.length;
    const found = excessIn((value as Record<string, unknown>)[key], depth + 1, left);
    if (found) return { ...found, path: [key, ...found.path] };
  }
  return undefined;
}

/** @param left What the fleet may still hold. The file's share is taken from it. */
export function parseDocuments(
  file: SourceFile,
  problems: Problem[],
  left: Allowance = { ...limits },
): SourceDocument[] {
  let values: unknown[];
  try {
    values = yaml.loadAll(file.text, { schema, maxTotalMergeKeys: limits.values });
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    problems.push(syntaxProblem(file, error));
    return [];
  }
  const findLine = lineFinder(file.text);
  const excess = excessIn(values, 0, left);
  if (excess) {
    const place = excess.path.slice(0, 3);
    const [line, path] = [findLine(place), formatPath(place.slice(1))];
    problems.push({ severity: "error", rule: "limit", file: file.name, line, path, message: excess.message });
    return [];
  }
  return values.map((value, index) => ({
    file: file.name,
    index,
    value,
    lineOf: (path) => findLine([index, ...path]),
  }));
}
