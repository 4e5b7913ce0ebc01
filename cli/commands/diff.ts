import type { Command } from "commander";
import { diffFleets, type DiffOptions } from "../../operations/diff/run";
import { isRefused } from "../../operations/plan/limits";
import { finish } from "../outcome";
import { type FormatFlags, withFailOn, withMarkdown } from "../plan/flags";
import { markdownReport } from "../plan/markdown";
import { terminalReport } from "../plan/terminal";

export function register(program: Command): void {
  withMarkdown(withFailOn(program.command("diff")))
    .description("say what a change to a fleet would roll and why, from its files alone")
    .argument(
      "<old>",
      "the deployed fleet: a file or folder, REVISION:PATH in git, or a revision with the other's path",
    )
    .argument("<new>", "the edited fleet, in the same forms")
    .option("--json", "print one JSON value")
    .action((old: string, next: string, options: FormatFlags & Pick<DiffOptions, "failOn">) => {
      const diff = diffFleets({ old, new: next, failOn: options.failOn });
      const text = () => (options.markdown ? markdownReport(diff, options.maxBytes) : terminalReport(diff));
      finish({ findings: isRefused(diff), json: diff, text }, options);
    });
}
