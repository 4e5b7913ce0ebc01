import type { Command } from "commander";
import { addressText } from "../../components/live/objects";
import { prune, type PruneReport } from "../../operations/images/prune";
import { type ClusterFlags, withClusterOptions } from "../flags";
import { finish } from "../outcome";
import { printable } from "../text";

const title = (object: PruneReport["removed"][number]) => `${object.kind} ${addressText(object)}`;

export function register(program: Command): void {
  withClusterOptions(program.command("prune"))
    .description("remove the golden images and templates that nothing uses, and say what uses the rest")
    .argument("[names...]", "remove only these, each as name or namespace/name, and exit with 1 if one is kept")
    .option("--dry-run", "say what would be removed, and remove nothing")
    .action(async (names: string[], options: ClusterFlags & { dryRun?: boolean }) => {
      const { dryRun } = options;
      const verb = dryRun ? "Would remove" : "Removed";
      const say = options.json ? console.error : console.log;
      const json = await prune({
        ...options,
        names,
        onProgress: console.error,
        onRemoved: (it) => say(printable(`${verb} ${title(it)}.`)),
      });
      const { removed, kept, absent } = json;

      const lines = [
        ...kept.map((verdict) => `Kept ${title(verdict)}: ${verdict.reason}`),
        ...absent.map((name) => `No golden or template is named ${name}.`),
        `${verb} ${removed.length}, ${dryRun ? "would keep" : "kept"} ${kept.length}.`,
      ];
      finish(
        { findings: names.length > 0 && kept.length > 0, json, text: () => lines.map(printable).join("\n") },
        options,
      );
    });
}
