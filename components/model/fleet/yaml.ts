/** Parses one file into documents that can say on which line a field is. */
import * as yaml from "js-yaml";
import { formatPath, type Path, type Problem, redact, visible } from "../../base/checks/problems";
import { Spelt } from "../../base/checks/spelt";
import { offsetPast } from "./census";
import type { SourceFile } from "./files";
import { type Allowance, limits } from "./limits";
import { lineFinder, lineOf, linesAround } from "./lines";

export interface SourceDocument {
  readonly file: string;
  /** Its place among the file's documents. */
  readonly index: number;
  readonly value: unknown;
  /** The line of a field, or of the nearest field around it that the file has. */
  lineOf(path: Path): number;
  /** Where a field is, if it has come from a patch file. */
  placeOf?(path: Path): { readonly file: string; readonly line: number } | undefined;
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

/** Common accidents in a file. The parser reports each on a later line and with a misleading message. */
const accidents: [pattern: RegExp, reason: string, reach: (reason: string) => number][] = [
  [/^(<{7}|>{7}) /m, "it has the marks of a merge conflict", () => Infinity],
  [/^```/m, "it has a Markdown code fence", () => Infinity],
  // These may also be harmless parts of a block of text, so they count only within some lines of the parser's place.
  [/^[^\S\n]{0,200}\/\//m, "it has a // comment", () => 2],
  [/^[ -]{0,200}([\w"./][\w"./-]{0,200}: {0,200})?\u00a0/m, "it has a non-breaking space", () => 2],
  [
    /^[ -]{0,200}([\w"./][\w"./-]{0,200}: {1,200})?\{\{/m,
    "it has a template's braces",
    (reason) => (/complex key/.test(reason) ? Infinity : 0),
  ],
];

const tooDeep = `The file nests deeper than ${limits.depth} levels. Flatten it, and let no anchor contain its own alias.`;
const tooManyWritten = `With this file, the fleet has more than ${limits.values} values. Split it.`;
const tooManyValues = `With aliases, the fleet expands to more than ${limits.values} values. Use fewer, or split it.`;
const tooManyKeys = `A map here has more than ${limits.keys} keys. Use fewer.`;
const tooMuchText = `With aliases, the fleet expands to more than ${limits.characters} characters. Use fewer, or split it.`;

function causeOf(text: string, error: yaml.YAMLException): { line: number; reason: string } {
  const { line: before = 0, position = 0 } = error.mark ?? {};
  const line = before + 1;
  for (const [pattern, reason, reach] of accidents) {
    const [start, end] = linesAround(text, position, reach(error.reason));
    const at = text.slice(start, end).search(pattern);
    if (at >= 0) return { line: lineOf(text, start + at), reason };
  }
  const written = text.slice(...linesAround(text, position, 0));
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
  const text = value instanceof Spelt ? value.text : value;
  if (typeof text === "string") left.characters -= text.length;
  if (--left.values < 0) return { path: [], message: tooManyValues };
  if (left.characters < 0) return { path: [], message: tooMuchText };
  if (typeof value !== "object" || value === null || value instanceof Spelt) return undefined;
  if (depth > limits.depth) return { path: [], message: tooDeep };
  const names = Array.isArray(value) ? undefined : Object.keys(value);
  if (names && names.length > limits.keys) return { path: [], message: tooManyKeys };
  for (const key of names ?? (value as unknown[]).keys()) {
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
  const past = offsetPast(file.text, left.values);
  if (past !== undefined) {
    left.values = -1;
    const line = lineOf(file.text, past);
    problems.push({ severity: "error", rule: "limit", file: file.name, line, path: "", message: tooManyWritten });
    return [];
  }
  let values: unknown[];
  try {
    values = yaml.loadAll(file.text, { schema, maxTotalMergeKeys: limits.values });
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    // Or else every file of a folder could spend the whole allowance before it fails.
    if (/maxTotalMergeKeys/.test(error.reason)) left.values = -1;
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
