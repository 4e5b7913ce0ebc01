/** Follows `include`. An included file is a file of the fleet like any other, and is read once. */
import { dirname, join, resolve } from "node:path";
import { isError, type Problem, show, visible } from "../../base/checks/problems";
import { dig } from "../../base/values/data";
import { type Reader, relativePathProblem, type SourceFile, UnreadableFleet } from "./files";
import { type Allowance, limits } from "./limits";
import { mergeKeyWarnings } from "./merge-keys";
import { PatchFiles, withPatchFiles } from "./patch-files";
import { inside, refusal, type Section, section, showWritten, textOf } from "./section";
import { withoutRead } from "./unread";
import { parseDocuments, type SourceDocument } from "./yaml";

/** The count is of entries in all files together, and the depth of includes that lead one to another. */
export const includeLimits = { count: 10_000, depth: 8 } as const;

export interface FleetFiles {
  /** The fleet's own files, and then those that they include. Each comes with the patch files that it names. */
  readonly sources: readonly SourceFile[];
  readonly documents: readonly SourceDocument[];
}

function entriesOf(document: SourceDocument, problems: Problem[]): Section[] {
  const value = dig(document.value, "include") ?? [];
  const list = section(value, (path) => ({ document, path: ["include", ...path] }));
  // One entry past the limit is enough to refuse the fleet.
  if (Array.isArray(value)) return value.slice(0, includeLimits.count + 1).map((entry, i) => inside(list, i, entry));
  problems.push(
    refusal(list, [], "type", `${showWritten(value)} is not a list. Write it like [../common/classes.yaml].`),
  );
  return [];
}

function readEntry(
  entry: Section,
  from: SourceFile,
  read: (path: string) => readonly SourceFile[] | undefined,
  problems: Problem[],
): readonly SourceFile[] {
  const refuse = (message: string) => {
    problems.push(refusal(entry, [], "include", message));
    return [];
  };
  const problem = relativePathProblem(entry.value, "../common/classes.yaml");
  if (problem) return refuse(problem);
  const path = textOf(entry.value);
  try {
    const files = read(join(dirname(from.name), path));
    return files?.length === 0
      ? refuse(`${show(path)} holds no YAML file. Correct the path, or remove it.`)
      : (files ?? []);
  } catch (error) {
    if (!(error instanceof UnreadableFleet)) throw error;
    const hint = /[*?]/.test(path) ? "Patterns are not expanded." : "The path starts at this file's folder.";
    return refuse(`${visible(error.message)} ${hint}`);
  }
}

/**
 * @param read Undefined if the files that are needed are all given.
 * @param left What the fleet may still hold. The files' share is taken from it.
 */
export function withIncludes(
  own: readonly SourceFile[],
  read: Reader | undefined,
  problems: Problem[],
  left: Allowance = { ...limits },
): FleetFiles {
  const files = new Map(own.map((file) => [resolve(file.name), file]));
  const parsed = new Map<SourceFile, SourceDocument[]>();
  const isFull = () => left.values < 0 || left.characters < 0;
  const answers = new Map<string, readonly SourceFile[] | undefined>();
  /** Undefined where the path holds only files that were refused. */
  const readOnce = (path: string) => {
    if (!answers.has(path)) {
      const before = problems.length;
      const found = read!(path, problems);
      answers.set(path, found.length === 0 && problems.slice(before).some(isError) ? undefined : found);
    }
    return answers.get(path);
  };

  function follow(entry: Section, trail: readonly SourceFile[]): void {
    const refuse = (rule: string, message: string) => void problems.push(refusal(entry, [], rule, message));
    const names = (way: readonly SourceFile[]) => way.map(({ name }) => visible(name)).join(" → ");
    if (!read || isFull()) return;
    if (trail.length > includeLimits.depth) {
      return refuse(
        "limit",
        `Includes nest deeper than ${includeLimits.depth} levels: ${names(trail)}. Include this from an earlier file.`,
      );
    }
    for (const found of readEntry(entry, trail.at(-1)!, readOnce, problems)) {
      const file = files.get(resolve(found.name)) ?? found;
      files.set(resolve(file.name), file);
      if (!trail.includes(file)) visit(file, trail);
      else {
        const circle = names([...trail.slice(trail.indexOf(file)), file]);
        refuse("include-circle", `These files include each other in a circle: ${circle}. Remove one include.`);
      }
    }
  }

  let followed = 0;
  function visit(file: SourceFile, trail: readonly SourceFile[]): void {
    if (parsed.has(file)) return;
    const documents = isFull() ? [] : parseDocuments(file, problems, left);
    parsed.set(file, documents);
    if (documents.length > 0) for (const warning of mergeKeyWarnings(file)) problems.push(warning);
    for (const entry of documents.flatMap((document) => entriesOf(document, problems))) {
      if (++followed <= includeLimits.count) follow(entry, [...trail, file]);
      else if (followed === includeLimits.count + 1) {
        const message = `The fleet has more than ${includeLimits.count} includes. Include each file once, or its folder.`;
        problems.push(refusal(entry, [], "limit", message));
      }
    }
  }

  for (const file of own) visit(file, []);
  const patches = new PatchFiles(read, problems, left);
  const expanded = [...files.values()].map((file) => withPatchFiles(file, parsed.get(file)!, patches));
  // A patch may lie among the fleet's files, and is then not one of them.
  const asPatches = new Set([...patches.files.keys()].map((name) => resolve(name)));
  const kept = expanded.filter(({ file }) => !asPatches.has(resolve(file.name)) || file.patchFiles);
  const stillUnread = withoutRead(problems, [...files.keys(), ...asPatches]);
  problems.length = 0;
  for (const problem of stillUnread) problems.push(problem);
  return { sources: kept.map(({ file }) => file), documents: kept.flatMap(({ documents }) => documents) };
}
