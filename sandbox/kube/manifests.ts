import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import type { KubeObject } from "./objects";

/** Every object in the YAML files of a folder. */
export function readManifests(folder: string): KubeObject[] {
  return readdirSync(folder)
    .filter((file) => /\.ya?ml$/.test(file))
    .flatMap((file) => loadAll(readFileSync(join(folder, file), "utf8")) as (KubeObject | null)[])
    .filter((document) => document !== null);
}
