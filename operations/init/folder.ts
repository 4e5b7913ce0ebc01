/** Puts new files in a folder that may hold others, and changes none of those. */
import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { dig } from "../../components/base/values/data";
import { CannotRun } from "../common/outcome";
import { type Files, ignored, packageNeeds, type Repository } from "./files";

/** A new repository often has these already. */
export const mayExist = ["package.json", ".gitignore", "README.md"];

/** A link counts even if it leads nowhere. */
export function isTaken(folder: string, path: string): boolean {
  try {
    return lstatSync(join(folder, path), { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw cannotWrite(join(folder, path), error);
  }
}

const cannotWrite = (path: string, error: unknown) =>
  new CannotRun(
    `${path} cannot be written (${(error as NodeJS.ErrnoException).code}), so nothing was. Give a folder that you may write to.`,
    { cause: error },
  );

/** Writes every file, or none. */
export function writeAll(folder: string, files: Files): void {
  const made: string[] = [];
  for (const [path, content] of Object.entries(files)) {
    const file = join(folder, path);
    try {
      const parent = mkdirSync(dirname(file), { recursive: true });
      if (parent) made.push(parent);
      writeFileSync(file, content, { flag: "wx" });
      made.push(file);
    } catch (error) {
      for (const undone of made) rmSync(undone, { recursive: true, force: true });
      throw cannotWrite(file, error);
    }
  }
}

function readIfPossible<T>(file: string, parse: (text: string) => T): T | undefined {
  try {
    return parse(readFileSync(file, "utf8").replace(/^\uFEFF/, ""));
  } catch {
    return undefined;
  }
}

/** The source that the folder's own package.json gives for a package. */
export function declaredSource(folder: string, name: string): string | undefined {
  const manifest = readIfPossible<unknown>(join(folder, "package.json"), JSON.parse);
  const source = dig(manifest, "dependencies", name) ?? dig(manifest, "devDependencies", name);
  return typeof source === "string" ? source : undefined;
}

/** What the user must add to package.json and .gitignore, if those are their own. */
export function editsNeeded(folder: string, repository: Repository): string[] {
  const manifest = readIfPossible<unknown>(join(folder, "package.json"), JSON.parse);
  const lines = readIfPossible(join(folder, ".gitignore"), (text) => text.split(/\r?\n/)) ?? [];
  const bare = (pattern: string) => pattern.trim().replaceAll("/", "");
  const { scripts, dependencies } = packageNeeds(repository);
  const add = (section: string) => (entry: [string, string]) =>
    `package.json: under "${section}", set ${entry.map((text) => JSON.stringify(text)).join(": ")}`;
  return [
    ...Object.entries(scripts)
      .filter(([name, command]) => dig(manifest, "scripts", name) !== command)
      .map(add("scripts")),
    ...Object.entries(dependencies)
      .filter(([name]) => declaredSource(folder, name) === undefined)
      .map(add("dependencies")),
    ...(dig(manifest, "type") === "module" ? ['package.json: remove "type": "module", as index.js is CommonJS'] : []),
    ...ignored.filter((line) => !lines.map(bare).includes(bare(line))).map((line) => `.gitignore: add ${line}`),
  ];
}
