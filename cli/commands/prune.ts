import type { Command } from "commander";
import { addressText } from "../../components/live/objects";
import { withoutStack, withStack } from "../../operations/images/claims";
import { prune } from "../../operations/images/removal";
import type { Verdict } from "../../operations/images/verdicts";
import { CannotRun, finish } from "../outcome";
import { type ClusterOptions, openCluster, openStack, withClusterOptions } from "../../operations/pulumi/target";
import { printable } from "../text";

const title = (verdict: Verdict) => `${verdict.kind} ${addressText(verdict)}`;

export function register(program: Command): void {
  withClusterOptions(program.command("prune"))
    .description("remove the goldens and templates that nothing uses, and name the users of the rest")
    .argument("[names...]", "only these, each as name or namespace/name; a refusal then exits with 1")
    .option("--dry-run", "say what would be removed, and remove nothing")
    .action(async (names: string[], options: ClusterOptions & { dryRun?: boolean }) => {
      const { stack, cwd = ".", dryRun = false } = options;
      const live = openCluster(options);
      const target = stack ? openStack({ stack, cwd }) : undefined;
      if (target && options.context && options.context !== target.context) {
        throw new CannotRun(
          `Stack ${stack} is on ${target.context}, and its catalog says nothing of ${options.context}. Give one of them.`,
        );
      }
      const verb = dryRun ? "Would remove" : "Removed";
      const say = options.json ? console.error : console.log;
      const { removed, kept, absent } = await prune(live, {
        names,
        dryRun,
        claims: target ? withStack(target) : withoutStack,
        onRemoved: (verdict) => say(printable(`${verb} ${title(verdict)}.`)),
      });

      const lines = [
        ...kept.map((verdict) => `Kept ${title(verdict)}: ${verdict.reason}`),
        ...absent.map((name) => `No golden or template is named ${name}.`),
        `${verb} ${removed.length}, ${dryRun ? "would keep" : "kept"} ${kept.length}.`,
      ];
      const json = {
        dryRun,
        removed: removed.map(({ kind, namespace, name }) => ({ kind, namespace, name })),
        kept: kept.map(({ objects, ...verdict }) => verdict),
        absent,
      };
      finish(
        { findings: names.length > 0 && kept.length > 0, json, text: () => lines.map(printable).join("\n") },
        options,
      );
    });
}
