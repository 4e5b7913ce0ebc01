import { rmSync } from "node:fs";
import { join } from "node:path";
import { cacheDir } from "../paths";
import { findOnPath, isProgram, runWithProgress } from "./commands";

const PACKAGES = ["etcd", "kubernetes-server=1.34", "kubernetes-client=1.34", "talosctl", "actionlint"];

const prefix = () => join(cacheDir(), "conda");

export function findCondaProgram(name: string): string | undefined {
  const cached = join(prefix(), "bin", name);
  return findOnPath(name) ?? (isProgram(cached) ? cached : undefined);
}

/** Installs the conda-forge packages if one of the named programs is neither on PATH nor in the cache. */
export async function ensureCondaPrograms(names: readonly string[]): Promise<void> {
  const missing = names.filter((name) => !findCondaProgram(name)).join(", ");
  if (!missing) return;
  const installer = findOnPath("micromamba") ?? findOnPath("mamba") ?? findOnPath("conda");
  if (!installer) {
    throw new Error(
      `Missing ${missing}: put them on PATH, or install micromamba (\`brew install micromamba\`, or see https://mamba.readthedocs.io) and run this again.`,
    );
  }
  // An environment records its own path, so it cannot be made elsewhere and renamed.
  rmSync(prefix(), { recursive: true, force: true });
  const args = ["create", "-y", "-q", "-p", prefix(), "--override-channels", "-c", "conda-forge", ...PACKAGES];
  await runWithProgress(`Installing ${missing} from conda-forge`, installer, args);
}
