/** A hash of the code that a run of the project executes, so that an upgrade or an edit of it affects every stack. */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { readProject } from "../pulumi/project";

const isCode = /(?<!\.d)\.[cm]?[jt]s$/;
const lockFiles = ["package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock"];
const packages = ["@pulumi/pulumi", "@pulumi/kubernetes", "@pulumi/random", "@pulumi/policy"];

const kindOf = (path: string) => statSync(path, { throwIfNoEntry: false });

function codeIn(folder: string): string[] {
  if (!kindOf(folder)?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    if (entry.name.startsWith(".") || entry.name === "node_modules") return [];
    const path = join(folder, entry.name);
    return entry.isDirectory() ? codeIn(path) : isCode.test(entry.name) ? [path] : [];
  });
}

const installed = (settings: string, name: string) =>
  (createRequire(settings).resolve.paths(name) ?? []).map((folder) => join(folder, name)).find(kindOf);

/** The packs come from the copy of the library that is running, and the program may use another. */
function libraryCopies(projectDir: string, settings: string): string[] {
  const running = dirname(require.resolve("pulumi-talos-fleet/package.json"));
  const copies = [running, installed(settings, "pulumi-talos-fleet") ?? projectDir];
  return [...new Set(copies.map((folder) => realpathSync(folder)))];
}

/** It is the same wherever the project is checked out. */
export function codeDigest(projectDir: string): string {
  const hash = createHash("sha256");
  const add = (base: string, files: readonly string[]) => {
    for (const file of files.filter((path) => kindOf(path)?.isFile()).sort()) {
      const content = readFileSync(file);
      hash.update(`${relative(base, file)} ${content.length}\n`).update(content);
    }
  };
  const { file: settings, main } = readProject(projectDir);
  const program = codeIn(kindOf(main)?.isFile() ? dirname(main) : main);
  add(projectDir, [settings, ...lockFiles.map((file) => join(projectDir, file)), ...program]);
  for (const folder of packages.flatMap((name) => installed(settings, name) ?? []))
    add(folder, [join(folder, "package.json")]);
  for (const copy of libraryCopies(projectDir, settings))
    add(copy, [...codeIn(join(copy, "dist")), ...codeIn(join(copy, "policy", "packs"))]);
  return hash.digest("hex");
}

/** What `init` writes, with any lines of comment. */
const reExport = /^module\.exports\s*=\s*require\((["'])([^"'\\]+)\1\);?$/;

/** Whether the project runs the library's fleet program and nothing else. Any other program may read anything. */
export function runsFleetProgram(projectDir: string): boolean {
  const { file: settings, main, hasNodeArguments } = readProject(projectDir);
  if (hasNodeArguments || !kindOf(main)?.isFile()) return false;
  const code = readFileSync(main, "utf8").replace(/^\s*\/\/.*$/gm, "");
  const named = reExport.exec(code.trim())?.[2] ?? main;
  const programs = libraryCopies(projectDir, settings).map((copy) => join(copy, "dist", "stacks", "main.js"));
  try {
    return programs.includes(createRequire(main).resolve(named));
  } catch {
    // The preview says what is missing.
    return false;
  }
}
