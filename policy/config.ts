/** What it takes to run the packs. It loads no part of Pulumi. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CatalogArgs } from "../components/model/catalog/schema";
import type { Fleet } from "../components/model/fleet/load";
import { withoutUndefined } from "../components/base/values/data";
import { formatBytes } from "../components/base/values/quantity";

export type PackName = "invariants" | "production";

/** The folder to pass to `--policy-pack`. */
export function packDirectory(name: PackName): string {
  // The packs are not compiled, so they stay beside this file's source.
  const beside = join(__dirname, "packs", name);
  return existsSync(beside) ? beside : join(__dirname, "..", "..", "policy", "packs", name);
}

/** The content of the `--policy-pack-config` file for a fleet. The production pack reads the same `catalog`. */
export function invariantsConfig({ catalog }: Fleet): object {
  if (!catalog) return {};
  const described: CatalogArgs = {
    managed: catalog.managed,
    namespace: catalog.namespace,
    cloneCompatible: catalog.cloneCompatible.map((classes) => [...classes]),
    images: catalog.goldens.map(({ flavour, revision, size, storageClass, deprecatedAfter }) => ({
      ...flavour,
      revision,
      storage: formatBytes(size),
      storageClass,
      deprecatedAfter,
    })),
  };
  return withoutUndefined({ catalog: described });
}
