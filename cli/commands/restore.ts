import type { Command } from "commander";
import { CannotRun } from "../../operations/common/outcome";
import { checkArchive, prepareRestore, type RestoreOptions } from "../../operations/restore/restore";
import { type ChangeOptions, conclude, confirm, say, withChangeOptions } from "../change/command";
import type { Outcome } from "../outcome";
import { wholeNumber } from "../plan/options";
import { describeArchive, describeRestore, describeResult, withoutVolumes } from "../restore/text";

type Options = ChangeOptions & Omit<RestoreOptions, "tenant"> & { readonly check?: boolean };

async function run(tenant: string, flags: Options): Promise<Outcome> {
  const options = { ...flags, tenant, onProgress: say };
  if (flags.check) {
    const archive = await checkArchive(options);
    return { json: archive, text: () => `${describeArchive(archive)}\n${withoutVolumes}` };
  }
  if (!flags.stack) throw new CannotRun("Name the stack with --stack. Only --check needs none.");
  const restore = await prepareRestore(options);
  const announcement = describeRestore(restore.report);
  if (flags.dryRun) return { json: restore.report, text: () => announcement };

  await confirm(announcement, flags);
  const report = await restore.apply();
  return { json: report, text: () => describeResult(report) };
}

export function register(program: Command): void {
  const command = withChangeOptions(program.command("restore"))
    .description("take a tenant back to an archive, or bring back one that is gone")
    .argument("<tenant>", "as namespace/name")
    .requiredOption("--from <file>", "the archive")
    .requiredOption("--identity <file>", "the file with the age private key")
    .option("--check", "only read the whole archive, with no stack or cluster")
    .option("--save-earlier <file>", "where to keep the data that is overwritten (default: beside the archive)")
    .option("--datastore <name>", "the Kamaji DataStore for a tenant that is brought back")
    .option("--above-revision <number>", "the highest resource version that a client has seen", wholeNumber(0))
    .action((tenant: string, options: Options) => conclude(options, () => run(tenant, options)));
  command.options.find(({ long }) => long === "--stack")!.makeOptionMandatory(false);
}
