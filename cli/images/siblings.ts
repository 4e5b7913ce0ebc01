import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { digText } from "../../components/values/data";
import { openStack, type StackTarget } from "../target";

/** Every stack of the target's project that has a config file, the target included. */
export function siblingStacks({ projectDir }: StackTarget): { name: string; open: () => StackTarget }[] {
  const folder = digText(load(readFileSync(join(projectDir, "Pulumi.yaml"), "utf8")), "stackConfigDir") ?? "";
  return readdirSync(join(projectDir, folder))
    .flatMap((file) => /^Pulumi\.(.+)\.yaml$/.exec(file)?.[1] ?? [])
    .map((stack) => ({ name: `stack ${stack}`, open: () => openStack({ stack, cwd: projectDir }) }));
}
