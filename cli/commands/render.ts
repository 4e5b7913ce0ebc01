import type { Command } from "commander";
import { formatProblem } from "../../components/base/checks/problems";
import { loadFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { finish } from "../outcome";
import { problemsOutcome } from "./validate";

export function register(program: Command): void {
  program
    .command("render")
    .description("print the objects that a first `up` would create, with placeholders for secrets")
    .argument("<path>", "a fleet file, or a folder of them")
    .option("--json", "print one JSON list")
    .action((path: string, options: { json?: boolean }) => {
      const loaded = loadFleet(path);
      // Standard output may be piped into something that expects objects.
      for (const problem of loaded.problems) console.error(formatProblem(problem));
      if (!loaded.fleet) return finish({ ...problemsOutcome(loaded), text: () => "" }, options);
      const objects = renderFleet(loaded.fleet);
      finish({ json: objects, text: () => objects.map((object) => toYaml(object)).join("---\n") }, options);
    });
}
