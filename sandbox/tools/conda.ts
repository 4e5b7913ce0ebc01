import { rmSync } from "node:fs";
import { join } from "node:path";
import { cacheDir } from "../paths";
import { findOnPath, isProgram, runWithProgress } from "./commands";

/** Packages that are installed together, in a folder of the cache. */
export interface CondaEnvironment {
  readonly folder: string;
  readonly packages: readonly string[];
}

const sandboxEnvironment: CondaEnvironment = {
  folder: "conda",
  packages: ["etcd", "kubernetes-server=1.34", "kubernetes-client=1.34", "talosctl", "actionlint"],
};

export function cachedProgram({ folder }: CondaEnvironment, name: string): string | undefined {
  const cached = join(cacheDir(), folder, "bin", name);
  return isProgram(cached) ? cached : undefined;
}

export const findCondaProgram = (name: string): string | undefined =>
  findOnPath(name) ?? cachedProgram(sandboxEnvironment, name);

/** @param missing The programs that it is installed for. */
export async function installEnvironment({ folder, packages }: CondaEnvironment, missing: string): Promise<void> {
  const installer = findOnPath("micromamba") ?? findOnPath("mamba") ?? findOnPath("conda");
  if (!installer) {
    throw new Error(
      `Missing ${missing}: put them on PATH, or install micromamba (\`brew install micromamba\`, or see https://mamba.readthedocs.io) and run this again.`,
    );
  }
  const prefix = join(cacheDir(), folder);
  // An environment records its own path, so it cannot be made elsewhere and renamed.
  rmSync(prefix, { recursive: true, force: true });
  const args = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", ...packages];
  await runWithProgress(`Installing ${missing} from conda-forge`, installer, args);
}

/** Installs the conda-forge packages if one of the named programs is neither on PATH nor in the cache. */
export async function ensureCondaPrograms(names: readonly string[]): Promise<void> {
  const missing = names.filter((name) => !findCondaProgram(name)).join(", ");
  if (missing) await installEnvironment(sandboxEnvironment, missing);
}
