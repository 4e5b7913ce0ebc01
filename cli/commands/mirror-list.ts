import type { Command } from "commander";
import { listMirror, type MirrorList } from "../../operations/mirror/list";
import { finish } from "../outcome";
import { table } from "../text";
import { problemsOutcome } from "./validate";

function describe({ items, registries, notes }: MirrorList): string {
  const rows = items.map(({ type, source, target, inChart }) => [
    inChart ? `${type} in ${inChart}` : type,
    source,
    target ?? "-",
  ]);
  const redirected = registries.map(({ source, target }) => ["registry", source, target]);
  const listing =
    rows.length > 0 ? table(["TYPE", "SOURCE", "TARGET"], [...rows, ...redirected]) : "Nothing to mirror.";
  return [listing, ...notes].join("\n\n");
}

export function register(program: Command): void {
  program
    .command("mirror-list")
    .description("list the images, charts and disk images that a fleet needs behind an air gap")
    .argument("<path>", "a fleet file, or a folder of them")
    .option("--json", "print one JSON value")
    .action((path: string, options: { json?: boolean }) => {
      const list = listMirror({ path });
      if ("problems" in list) return finish(problemsOutcome(list), options);
      finish({ json: list, text: () => describe(list) }, options);
    });
}
