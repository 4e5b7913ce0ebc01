import type { Command } from "commander";
import { duration } from "../../components/base/checks/fields";
import { seconds } from "../../components/base/values/duration";
import { Refused } from "../../operations/change/draft";
import { CannotRun } from "../../operations/common/outcome";
import {
  defaultTimeout,
  type MigrateOptions,
  prepareMigration,
  recipientRemedy,
} from "../../operations/migrate/migrate";
import { type ChangeOptions, conclude, confirm, say, withChangeOptions } from "../change/command";
import { collect } from "../flags";
import { describeMigration, describeResult } from "../migrate/text";
import type { Outcome } from "../outcome";
import { ignoreWindows } from "../rollout/options";

type Options = ChangeOptions & Omit<MigrateOptions, "tenant" | "timeout"> & { readonly timeout: string };

async function run(tenant: string, options: Options): Promise<Outcome> {
  const { timeout } = options;
  if (duration(timeout)) throw new CannotRun(`--timeout: ${duration(timeout)}`);
  const migration = await prepareMigration({ ...options, tenant, timeout: seconds(timeout), onProgress: say });
  const announcement = describeMigration(migration.report);
  if (options.dryRun) return { json: migration.report, text: () => announcement };
  if (migration.lacksRecipient) throw new CannotRun(recipientRemedy);
  if (migration.report.outsideWindow) throw new Refused([migration.report.outsideWindow]);

  await confirm(announcement, options);
  const report = await migration.apply();
  return { json: report, text: () => describeResult(report) };
}

export function register(program: Command): void {
  withChangeOptions(program.command("migrate"))
    .description("move a tenant's data to another DataStore, during which it is read-only")
    .argument("<tenant>", "namespace/name, or the name alone")
    .requiredOption("--datastore <name>", "the Kamaji DataStore to move to")
    .option("--recipient <key>", "an age public key that can open the backup; repeat it for several", collect)
    .option("--backup-to <file>", "the backup's file (default: the tenant and the time, in the current folder)")
    .option("--skip-backup", "take no backup, because you have your own")
    .option("--overwrite", "erase what that DataStore holds under the tenant's schema")
    .addOption(ignoreWindows())
    .option("--timeout <duration>", "how long the copy may take, and then the restart", defaultTimeout)
    .action((name: string, options: Options) => conclude(options, () => run(name, options)));
}
