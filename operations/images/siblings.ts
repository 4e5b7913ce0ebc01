import { readdirSync } from "node:fs";
import { parseStackName } from "../../components/model/shards/assignment";
import { readProject } from "../pulumi/project";
import type { StackTarget } from "../pulumi/target";

/** Every stack of the target's project that has a config file, the target included. A shard has no catalog. */
export function siblingStacks({ projectDir }: StackTarget): string[] {
  return readdirSync(readProject(projectDir).configDir)
    .flatMap((file) => /^Pulumi\.(.+)\.yaml$/.exec(file)?.[1] ?? [])
    .filter((stack) => parseStackName(stack).shard === undefined);
}
