/** A hash of the code that a run of the project executes, so that an upgrade or an edit of it affects every stack. */
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative, resolve } from "node:path";
import { load } from "js-yaml";
import { digText } from "../../components/base/values/data";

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

/** It is the same wherever the project is checked out. */
export function codeDigest(projectDir: string): string {
  const hash = createHash("sha256");
  const add = (base: string, files: readonly string[]) => {
    for (const file of files.filter((path) => kindOf(path)?.isFile()).sort()) {
      const content = readFileSync(file);
      hash.update(`${relative(base, file)} ${content.length}\n`).update(content);
    }
  };
  const settings = join(projectDir, "Pulumi.yaml");
  const main = resolve(projectDir, digText(load(readFileSync(settings, "utf8")), "main") ?? ".");
  const program = codeIn(kindOf(main)?.isFile() ? dirname(main) : main);
  add(projectDir, [settings, ...lockFiles.map((file) => join(projectDir, file)), ...program]);

  const installed = (name: string) =>
    (createRequire(settings).resolve.paths(name) ?? []).map((folder) => join(folder, name)).find(kindOf);
  for (const folder of packages.flatMap((name) => installed(name) ?? [])) add(folder, [join(folder, "package.json")]);

  // The packs come from the copy of the library that is running, and the program may use another.
  const used = installed("pulumi-talos-fleet");
  const copies = [resolve(__dirname, "..", ".."), join(used ?? projectDir, "dist")].filter(kindOf);
  for (const copy of new Set(copies.map((folder) => realpathSync(folder)))) {
    add(
      copy,
      ["components", "policy", "stacks"].flatMap((folder) => codeIn(join(copy, folder))),
    );
  }
  return hash.digest("hex");
}
