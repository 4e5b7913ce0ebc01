import { Argument, type Command } from "commander";
import { duration } from "../../components/base/checks/fields";
import { seconds } from "../../components/base/values/duration";
import { type ChangeOptions, conclude, confirm, tenantArgument, withChangeOptions } from "../change/command";
import { Draft } from "../../operations/change/draft";
import { CannotRun, type Outcome } from "../outcome";
import { describeRotation } from "../../operations/rotate/effects";
import { type TokenKind, tokenKinds } from "../../operations/rotate/rotation";
import { prepareRotation, rotate } from "../../operations/rotate/run";
import { openStack } from "../../operations/pulumi/target";

interface Options extends ChangeOptions {
  readonly revokeNow?: boolean;
  readonly timeout: string;
}

async function run(name: string, token: TokenKind, options: Options): Promise<Outcome> {
  const { revokeNow = false, timeout } = options;
  if (duration(timeout)) throw new CannotRun(`--timeout: ${duration(timeout)}`);
  if (revokeNow && token === "talos-token") {
    throw new CannotRun(
      "--revoke-now is for the bootstrap token. Leave it out: an old Talos token always stops at once.",
    );
  }
  const target = openStack(options);
  const draft = new Draft(target.fleetPath);
  const tenant = tenantArgument(name, draft.fleet);
  const prepared = await prepareRotation(target, draft, tenant, { token, revokeNow });
  const { report } = prepared;
  const { file } = draft.find(tenant)!.origin(["tokens"]).document;
  if (options.dryRun) return { json: { done: false, ...report, file }, text: () => describeRotation(report) };

  await confirm(describeRotation(report), options);
  await rotate(target, prepared, seconds(timeout));
  return {
    json: { done: true, ...report, file },
    text: () =>
      `The ${token} of ${report.tenant} is at generation ${report.generation}, and the old one is void. Commit ${file}.`,
  };
}

export function register(program: Command): void {
  withChangeOptions(program.command("rotate"))
    .description("replace one of a tenant's tokens, which rolls its workers")
    .argument("<tenant>", "namespace/name, or the name alone")
    .addArgument(new Argument("<token>", "which token").choices(tokenKinds))
    .option("--revoke-now", "for a leak: revoke the old bootstrap token without waiting for the roll")
    .option("--timeout <duration>", "how long each wait may take", "2h")
    .action((name: string, token: TokenKind, options: Options) => conclude(options, () => run(name, token, options)));
}
