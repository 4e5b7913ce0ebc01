/** The copy of this package that is running, whether in a checkout or installed. */
import { spawnSync } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative, sep } from "node:path";
import { CannotRun } from "../common/outcome";

interface PackageManifest {
  readonly name: string;
  readonly version: string;
  readonly engines: Record<string, string>;
  readonly files: readonly string[];
  readonly peerDependencies: Record<string, string>;
  readonly scripts?: unknown;
  readonly devDependencies?: unknown;
}

const manifestFile = require.resolve("pulumi-talos-fleet/package.json");
const root = dirname(manifestFile);

export const ownManifest = (): PackageManifest => JSON.parse(readFileSync(manifestFile, "utf8")) as PackageManifest;

/** The workflows and what they use, by their path in a repository. */
export function workflowFiles(): Record<string, Buffer> {
  const files = readdirSync(join(root, ".github"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(
    files.sort().map((file) => [relative(root, file).replaceAll(sep, "/"), readFileSync(file)]),
  );
}

export function tarballName(): string {
  const { name, version } = ownManifest();
  return `${name}-${version}.tgz`;
}

/** It packs a copy without the scripts: some versions of npm run `prepare` in any case, and there may be no source. */
export function packSelf(): Buffer {
  const folder = mkdtempSync(join(tmpdir(), "talos-fleet-pack-"));
  try {
    const { scripts, devDependencies, ...manifest } = ownManifest();
    writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);
    for (const entry of [...manifest.files, "README.md", "LICENSE"]) {
      if (existsSync(join(root, entry))) cpSync(join(root, entry), join(folder, entry), { recursive: true });
    }
    const options = { cwd: folder, encoding: "utf8", shell: process.platform === "win32" } as const;
    const { status, stderr, error } = spawnSync("npm", ["pack", "--loglevel=error", "--pack-destination=."], options);
    if (status === 0) return readFileSync(join(folder, tarballName()));
    const why = error ? "npm was not found on PATH" : stderr.trim();
    throw new CannotRun(`This package could not be packed: ${why}. Mend that, or name its source with --from.`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
