import type { Command } from "commander";
import { explain, type Explanation } from "../../operations/explain/explain";
import type { ExplainedValue } from "../../operations/explain/values";
import { finish } from "../outcome";
import { table } from "../text";
import { problemsOutcome } from "./validate";

function row({ path, value, origin, class: name, file, line, from, written }: ExplainedValue): string[] {
  const shown = typeof value === "string" && /^\S+( \S+)*$/.test(value) ? value : JSON.stringify(value);
  const cause = from && written ? `${from}: ${written}` : (from ?? written);
  return [
    path,
    name ? `class ${name}` : origin,
    file ? `${file}:${line}` : "-",
    cause ? `${shown} (from ${cause})` : shown,
  ];
}

function describe({ tenant, classes, values }: Explanation): string {
  const lineage = classes.length > 0 ? `has the class ${classes.join(", which inherits from ")}` : "has no class";
  // The value comes last, as a list can be very long.
  return `Tenant ${tenant} ${lineage}.\n\n${table(["KEY", "ORIGIN", "WRITTEN AT", "VALUE"], values.map(row))}`;
}

export function register(program: Command): void {
  program
    .command("explain")
    .description("print each value of a tenant, and where it comes from")
    .argument("<path>", "a fleet file, or a folder of them")
    .argument("<tenant>", "namespace/name, or the name alone")
    .argument("[key]", "only this key and those under it, such as nodeGroups.main")
    .option("--json", "print one JSON value")
    .action((path: string, tenant: string, key: string | undefined, options: { json?: boolean }) => {
      const result = explain({ path, tenant, key });
      if ("problems" in result) return finish(problemsOutcome(result), options);
      finish({ json: result, text: () => describe(result) }, options);
    });
}
