/** Parses one file into documents that can say on which line a field is. */
import * as yaml from "js-yaml";
import { SpeltNumber } from "../checks/normalise";
import { type Path, type Problem, redact } from "../checks/problems";
import { isData } from "../values/data";
import type { SourceFile } from "./files";
import { limits } from "./limits";
import { lineFinder } from "./lines";

export interface SourceDocument {
  readonly file: string;
  readonly value: unknown;
  /** The line of a field, or of the nearest field around it that the file has. */
  lineOf(path: Path): number;
}

function keepingSpelling(tag: yaml.ScalarTagDefinition<number>) {
  return yaml.defineScalarTag<number | SpeltNumber>(tag.tagName, {
    ...tag,
    resolve(source, isExplicit, tagName) {
      const value = tag.resolve(source, isExplicit, tagName);
      return typeof value !== "number" || String(value) === source ? value : new SpeltNumber(value, source);
    },
  });
}

const keyText = (key: unknown) => (key instanceof SpeltNumber ? key.text : key);

const mapWithSpeltKeys = yaml.defineMappingTag<Record<string, unknown>>(yaml.mapTag.tagName, {
  ...yaml.mapTag,
  addPair: (map, key, value) => yaml.mapTag.addPair(map, keyText(key), value),
  has: (map, key) => yaml.mapTag.has(map, keyText(key)),
});

const schema = yaml.CORE_SCHEMA.withTags(
  yaml.mergeTag,
  mapWithSpeltKeys,
  keepingSpelling(yaml.intCoreTag),
  keepingSpelling(yaml.floatCoreTag),
);

const remedies: [RegExp, string][] = [
  [/tab/i, "Indent with spaces."],
  [/duplicate/i, "Keep one of the two, or merge what is under them."],
  [/alias/i, "Define the anchor earlier in the same document, or put a value that starts with * in quotes."],
  [/\btag\b/i, "Remove the tag, or put a value that starts with ! in quotes."],
  [/depth|merge keys/i, "Flatten the file."],
  [/null byte|non-printable/i, "Remove the character, and save the file as UTF-8."],
];

/** It never quotes the line, which may hold a credential. */
function syntaxProblem(file: SourceFile, error: yaml.YAMLException): Problem {
  const index = error.mark?.line ?? 0;
  const text = file.text.split("\n")[index] ?? "";
  const reason = /^(<{7}|={7}|>{7})/m.test(file.text)
    ? "it has the marks of a merge conflict"
    : /^ *\t/.test(text)
      ? "a line is indented with a tab"
      : redact(error.reason);
  const key = /duplicate/.test(reason)
    ? /^[\w.-]{1,80}(?=["']?:)/.exec(text.slice(error.mark?.column).replace(/^["']/, ""))
    : null;
  const remedy =
    remedies.find(([pattern]) => pattern.test(reason))?.[1] ?? "Check the indentation and quotes up to here.";
  const message = `This is not valid YAML: ${reason}${key ? ` "${key[0]}"` : ""}. ${remedy}`;
  return { severity: "error", rule: "yaml", file: file.name, line: index + 1, path: "", message };
}

/** Aliases share their value, so a small file can stand for an endless or an enormous one. */
function expansionProblem(documents: unknown[]): string | undefined {
  let budget = limits.values;
  const fits = (value: unknown, depth: number): boolean =>
    --budget >= 0 &&
    depth <= limits.depth &&
    (!(Array.isArray(value) || isData(value)) || Object.values(value).every((item) => fits(item, depth + 1)));
  if (fits(documents, 0)) return undefined;
  return budget < 0
    ? `The file expands to more than ${limits.values} values. Use fewer aliases, or split it.`
    : `The file nests deeper than ${limits.depth} levels. Flatten it, and let no anchor contain its own alias.`;
}

export function parseDocuments(file: SourceFile, problems: Problem[]): SourceDocument[] {
  let values: unknown[];
  try {
    values = yaml.loadAll(file.text, { schema, maxTotalMergeKeys: limits.values });
  } catch (error) {
    if (!(error instanceof yaml.YAMLException)) throw error;
    problems.push(syntaxProblem(file, error));
    return [];
  }
  const message = expansionProblem(values);
  if (message) {
    problems.push({ severity: "error", rule: "limit", file: file.name, line: 1, path: "", message });
    return [];
  }
  const findLine = lineFinder(file.text);
  return values.map((value, index) => ({ file: file.name, value, lineOf: (path) => findLine([index, ...path]) }));
}
