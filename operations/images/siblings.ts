import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { parseStackName } from "../../components/model/shards/assignment";
import { digText } from "../../components/base/values/data";
import type { StackTarget } from "../pulumi/target";

/** Every stack of the target's project that has a config file, the target included. A shard has no catalog. */
export function siblingStacks({ projectDir }: StackTarget): string[] {
  const folder = digText(load(readFileSync(join(projectDir, "Pulumi.yaml"), "utf8")), "stackConfigDir") ?? "";
  return readdirSync(join(projectDir, folder))
    .flatMap((file) => /^Pulumi\.(.+)\.yaml$/.exec(file)?.[1] ?? [])
    .filter((stack) => parseStackName(stack).shard === undefined);
}
