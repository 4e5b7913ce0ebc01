/** Puts the content of each patch that is given as a file or as YAML text in its place, before anything else reads it. */
import { dirname, isAbsolute, join } from "node:path";
import { formatPath, isError, type Path, type Problem, show, visible } from "../../base/checks/problems";
import { dig, isData } from "../../base/values/data";
import { asTalosReads } from "../patches/spelling";
import { plainText, type Reader, relativePathProblem, type SourceFile, UnreadableFleet } from "./files";
import { type Allowance, limits } from "./limits";
import { textOf } from "./section";
import { parseDocuments, type SourceDocument } from "./yaml";

/** These hold anchors, or the values of someone else's chart. */
const isForeign = (key: string, depth: number) =>
  (depth === 0 && key.startsWith("x-")) || /^(addons|valuesOverride)$/.test(key);

/** A copy in which each item of every `talos.patches` is replaced. What holds none is not copied. */
function mapPatches(value: unknown, replace: (item: unknown, path: Path) => unknown, path: Path = []): unknown {
  const isList = Array.isArray(value);
  if (isList && path.at(-1) === "patches" && path.at(-2) === "talos")
    return value.map((item, i) => replace(item, [...path, i]));
  if ((!isList && !isData(value)) || path.length > limits.depth) return value;
  const entries: [string | number, unknown][] = isList ? [...value.entries()] : Object.entries(value);
  const isPoolOrClass = ["nodeGroups", "classes"].includes(String(path.at(-1)));
  const mapped = entries.map(([key, inner]) => {
    const isSkipped = !isPoolOrClass && isForeign(String(key), path.length);
    return [key, isSkipped ? inner : mapPatches(inner, replace, [...path, key])] as const;
  });
  if (mapped.every(([, inner], i) => Object.is(inner, entries[i]![1]))) return value;
  return isList ? mapped.map(([, inner]) => inner) : Object.fromEntries(mapped);
}

/** `{file: PATH}`, or `@PATH` as talosctl has it. */
function fileOf(item: unknown): { path: unknown } | undefined {
  if (typeof item === "string") return item.startsWith("@") ? { path: item.slice(1) } : undefined;
  return isData(item) && Object.keys(item).join() === "file" ? { path: item.file } : undefined;
}

/** One document stands for itself. A list is a JSON patch, which the checks refuse with its remedy. */
const entryOf = (values: readonly unknown[]): unknown =>
  values.length === 1 && isData(values[0]) ? asTalosReads(values[0]) : { documents: values.map(asTalosReads) };

/** Takes the place of a patch that could not be read, so that the others keep their indexes. */
const nothing = { documents: [] };

/** Reads the patch files of one fleet, or of one component's arguments. */
export class PatchFiles {
  /** Every file that was read, by name. */
  readonly files = new Map<string, SourceFile>();
  private readonly broken = new Set<string>();

  /**
   * @param read Undefined if each fleet file comes with its patch files.
   * @param left What the fleet may still hold. Each use of a patch is taken from it, as if it were written out.
   */
  constructor(
    private readonly read: Reader | undefined,
    private readonly problems: Problem[],
    private readonly left: Allowance = { ...limits },
  ) {}

  /** A message, or else the file. Undefined if the reader has refused it. */
  private load(path: unknown, from: SourceFile): SourceFile | string | undefined {
    // A program may have worked out a whole path, and no other machine reads its arguments.
    const isWhole = !from.name && isAbsolute(textOf(path));
    const problem = isWhole ? undefined : relativePathProblem(path, "patches/time.yaml");
    if (problem) return problem;
    const name = isWhole ? textOf(path) : join(dirname(from.name), textOf(path));
    const given = from.patchFiles?.find((file) => file.name === name);
    if (given || !this.read) return given ?? `${show(path)} was not handed to this stack. Run the command again.`;
    const found: Problem[] = [];
    try {
      const files = this.read(name, found);
      if (files[0]?.name === name) return files[0];
      if (!found.some(({ file }) => file === name) && !this.broken.has(name))
        return `${show(path)} is a folder. Name each of its patches, in the order in which they apply.`;
      this.broken.add(name);
      return void this.problems.push(...found);
    } catch (error) {
      if (!(error instanceof UnreadableFleet)) throw error;
      const start = from.name ? "this file's folder" : "the program's folder";
      return `${visible(error.fault)} The path starts at ${start}.`;
    }
  }

  /** @param refuse Reports at the item. */
  private documentsOf(item: unknown, from: SourceFile, refuse: (message: string) => void) {
    const named = fileOf(item);
    const file = named ? this.load(named.path, from) : { name: "", text: plainText(item as string) };
    if (typeof file === "string") refuse(file);
    if (typeof file !== "object" || this.left.values < 0 || this.left.characters < 0) return [];
    if (named) this.files.set(file.name, file);
    const found: Problem[] = [];
    const documents = parseDocuments(file, found, this.left).filter(({ value }) => value !== null);
    if (!named) for (const { line, message } of found) refuse(`In line ${line} of the text: ${message}`);
    else if (!this.broken.has(file.name)) this.problems.push(...found);
    if (found.some(isError)) this.broken.add(file.name);
    else if (documents.length === 0)
      refuse(`${named ? show(named.path) : "The text"} holds no patch. Remove this item.`);
    else if (!named && typeof documents[0]!.value === "string") {
      refuse(
        "This is neither a patch nor a file. Write a part of a Talos config, or a file like - file: patches/time.yaml.",
      );
      return [];
    }
    return documents;
  }

  /** The document with its patches in place, and the files that they came from. */
  expand(document: SourceDocument, from: SourceFile): { document: SourceDocument; files: SourceFile[] } {
    const places = new Map<string, readonly SourceDocument[]>();
    const value = mapPatches(document.value, (item, path) => {
      if (typeof item !== "string" && !fileOf(item)) {
        const documents = Array.isArray(item) ? [item] : dig(item, "documents");
        return Array.isArray(documents)
          ? { ...(isData(item) && item), documents: documents.map(asTalosReads) }
          : asTalosReads(item);
      }
      const place = from.name ? { file: from.name, line: document.lineOf(path) } : {};
      const documents = this.documentsOf(item, from, (message) =>
        this.problems.push({ severity: "error", rule: "patch-file", ...place, path: formatPath(path), message }),
      );
      if (documents[0]?.file) places.set(JSON.stringify(path), documents);
      return documents.length > 0 ? entryOf(documents.map((each) => each.value)) : nothing;
    });

    const placeOf = (path: Path) => {
      const end = path.findIndex((_, i) => places.has(JSON.stringify(path.slice(0, i + 1)))) + 1;
      const documents = places.get(JSON.stringify(path.slice(0, end)));
      if (!documents) return undefined;
      const isSeveral = path[end] === "documents" && typeof path[end + 1] === "number";
      const within = documents[isSeveral ? (path[end + 1] as number) : 0] ?? documents[0]!;
      return { file: within.file, line: within.lineOf(path.slice(end + (isSeveral ? 2 : 0))) };
    };
    const names = new Set([...places.values()].map(([first]) => first!.file));
    return { document: { ...document, value, placeOf }, files: [...names].map((name) => this.files.get(name)!) };
  }
}

/**
 * Parses a fleet file, with its patches in place.
 * @returns The file with the patch files that it names, so that it can be read again without the disk.
 */
export function withPatchFiles(file: SourceFile, parsed: readonly SourceDocument[], patches: PatchFiles) {
  // Walking a large fleet takes time, and a key can be spelt otherwise only with an escape.
  if (!/patches|\\/.test(file.text)) return { file, documents: [...parsed] };
  const expanded = parsed.map((document) => patches.expand(document, file));
  const patchFiles = [...new Set(expanded.flatMap(({ files }) => files))];
  return {
    file: patchFiles.length > 0 ? { ...file, patchFiles } : file,
    documents: expanded.map(({ document }) => document),
  };
}

/** A component's arguments with their patches in place. A path starts at the current folder, which is the program's. */
export function withPatchesRead<Args>(args: Args, read: Reader, problems: Problem[]): Args {
  const document = { file: "", index: 0, value: args, lineOf: () => 0 };
  return new PatchFiles(read, problems).expand(document, { name: "", text: "" }).document.value as Args;
}
