/** Helm 4, which only the benchmark needs. It has a folder of its own, so that installing it disturbs no sandbox. */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { exclusively } from "../lock";
import { cacheDir } from "../paths";
import { findOnPath } from "./commands";
import { cachedProgram, installEnvironment } from "./conda";

const environment = { folder: join("helm", "conda"), packages: ["kubernetes-helm=4"] };

export const helmVersion = (helm: string): string =>
  execFileSync(helm, ["version", "--template={{.Version}}"], { encoding: "utf8" });

/** The path of Helm 4 on PATH or in the cache, where it is installed if need be. */
export async function ensureHelm(): Promise<string> {
  const own = findOnPath("helm");
  if (own && /^v?4\./.test(helmVersion(own))) return own;
  return exclusively(join(cacheDir(), "helm"), async () => {
    if (!cachedProgram(environment, "helm")) await installEnvironment(environment, "Helm 4");
    return cachedProgram(environment, "helm")!;
  });
}
