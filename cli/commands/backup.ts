import type { Command } from "commander";
import { backup, type BackupOptions, type BackupReport } from "../../operations/backup/backup";
import { amountOf } from "../../operations/backup/progress";
import { bullets, conclude, say } from "../change/command";
import { collect, type StackFlags, withSelector, withStackOptions } from "../flags";
import type { Outcome } from "../outcome";
import { withoutVolumes } from "../restore/text";

type Options = StackFlags & BackupOptions;

const describe = ({ archives, failures, skipped }: BackupReport): string =>
  [
    ...bullets(
      "These archives were written:",
      archives.map(
        (archive) =>
          `${archive.file} holds ${amountOf(archive)} of ${archive.tenant}, at revision ${archive.revision}.`,
      ),
    ),
    ...bullets(
      "Warnings:",
      archives.flatMap(({ warnings }) => warnings),
    ),
    ...bullets("These tenants have been hibernated since they were created, and have no data to back up:", skipped),
    ...bullets(
      "These tenants could not be backed up:",
      failures.map(({ tenant, message }) => `${tenant}: ${message}`),
    ),
    archives.length + failures.length + skipped.length > 0
      ? withoutVolumes
      : "No tenant was selected, so nothing was backed up.",
  ].join("\n");

async function run(tenant: string | undefined, options: Options): Promise<Outcome> {
  const report = await backup({ ...options, tenant, onProgress: say });
  return { findings: report.failures.length > 0, json: report, text: () => describe(report) };
}

export function register(program: Command): void {
  withSelector(withStackOptions(program.command("backup")))
    .description("write a tenant's data, keys and fleet entry to an encrypted archive, without its volumes' contents")
    .argument("[tenant]", "as namespace/name, or the name alone")
    .option("--all", "every tenant of the fleet")
    .requiredOption("--to <path>", "the archive, or with --all or --selector the folder of the archives")
    .requiredOption("--recipient <key>", "an age public key that may read it; can be repeated", collect)
    .action((tenant: string | undefined, options: Options) => conclude(options, () => run(tenant, options)));
}
