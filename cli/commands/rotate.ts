import { Argument, type Command } from "commander";
import { duration } from "../../components/base/checks/fields";
import { seconds } from "../../components/base/values/duration";
import { Refused } from "../../operations/change/draft";
import { CannotRun } from "../../operations/common/outcome";
import { defaultTimeout, prepareRotation } from "../../operations/rotate/rotate";
import { type TokenKind, tokenKinds } from "../../operations/rotate/rotation";
import { type ChangeOptions, conclude, confirm, say, withChangeOptions } from "../change/command";
import type { Outcome } from "../outcome";
import { ignoreWindows } from "../rollout/options";
import { describeRotation } from "../rotate/text";

interface Options extends ChangeOptions {
  readonly revokeNow?: boolean;
  readonly timeout: string;
}

async function run(tenant: string, token: TokenKind, options: Options): Promise<Outcome> {
  const { timeout } = options;
  if (duration(timeout)) throw new CannotRun(`--timeout: ${duration(timeout)}`);
  const rotation = await prepareRotation({ ...options, tenant, token, timeout: seconds(timeout), onProgress: say });
  const announcement = describeRotation(rotation.report);
  if (options.dryRun) return { json: rotation.report, text: () => announcement };
  if (rotation.report.outsideWindow) throw new Refused([rotation.report.outsideWindow]);

  await confirm(announcement, options);
  const report = await rotation.apply();
  return {
    json: report,
    text: () =>
      `The ${token} of ${report.tenant} is at generation ${report.generation}, and the old one no longer works. Commit ${report.file}.`,
  };
}

export function register(program: Command): void {
  withChangeOptions(program.command("rotate"))
    .description("replace one of a tenant's tokens, which rolls its workers")
    .argument("<tenant>", "namespace/name, or the name alone")
    .addArgument(new Argument("<token>", "the token to replace").choices(tokenKinds))
    .option("--revoke-now", "for a leak: revoke the old bootstrap token without waiting for the roll")
    .addOption(ignoreWindows())
    .option("--timeout <duration>", "how long each wait may take", defaultTimeout)
    .action((name: string, token: TokenKind, options: Options) => conclude(options, () => run(name, token, options)));
}
