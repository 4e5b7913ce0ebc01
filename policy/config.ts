/** What it takes to run the packs. It loads no part of Pulumi. */
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withoutUndefined } from "../components/base/values/data";
import { formatBytes } from "../components/base/values/quantity";
import type { CatalogArgs } from "../components/model/catalog/schema";
import type { Fleet } from "../components/model/fleet/load";

export type PackName = "invariants" | "production";

/** @internal */
export interface ConfiguredPack {
  readonly name: PackName;
  /** The content of its `--policy-pack-config` file. */
  readonly config: object;
}

/** @internal The name under which the engine reports a pack. */
export const packTitle = (name: PackName): string => `talos-fleet-${name}`;

/** @internal */
export const ruleId = (pack: PackName, rule: string): string => `${packTitle(pack)}/${rule}`;

/** What is not compiled stays beside this file's source. */
function uncompiled(...path: string[]): string {
  const beside = join(__dirname, ...path);
  return existsSync(beside) ? beside : join(__dirname, "..", "..", "policy", ...path);
}

/** The folder to pass to `--policy-pack`. */
export const packDirectory = (name: PackName): string => uncompiled("packs", name);

/** @internal The pack that leads the engine to an analyzer in this process. */
export const relayDirectory = (): string => uncompiled("relay");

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
