import type { Command } from "commander";
import { editorSchema, referencePage } from "../../components/model/fleet/reference";
import { finish } from "../outcome";

export function register(program: Command): void {
  program
    .command("schema")
    .description("print the reference of fleet files")
    .option("--json", "print it as a JSON Schema, for editors")
    .action((options: { json?: boolean }) => finish({ json: editorSchema(), text: referencePage }, options));
}
