import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { defaultMaxReplaced } from "../../operations/plan/limits";
import type { FleetPlan } from "../../operations/plan/merge";
import { up, type UpOptions } from "../../operations/up/run";
import type { StackFlags } from "../flags";
import { finish } from "../outcome";
import { say } from "../output";
import { fleetReport } from "../plan/fleet-report";
import { wholeNumber, withPlanOptions, withShardOptions } from "../plan/options";
import { updateReport } from "../plan/terminal";
import { ignoreWindows } from "../rollout/options";

type Options = StackFlags & UpOptions & { readonly yes?: boolean };

async function confirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Apply this plan? Type yes: ").catch(() => "");
  terminal.close();
  return answer.trim() === "yes";
}

async function run(options: Options): Promise<void> {
  const ask = (plan: FleetPlan) => {
    if (options.json) console.error(fleetReport(plan));
    return confirmed();
  };
  const result = await up({
    ...options,
    onProgress: say,
    onPlan: (plan) => void (options.json || console.log(fleetReport(plan))),
    approve: process.stdin.isTTY && !options.yes ? ask : undefined,
  });
  const text = () => (result.applied ? updateReport(result.plan, result) : "Nothing was applied.");
  finish({ findings: !(result.applied && result.succeeded), json: result, text }, options);
}

export function register(program: Command): void {
  const limit = new Option("--max-replaced <number>", "the most VMs that it may replace, or all")
    .argParser((text) => (text === "all" ? Infinity : wholeNumber(0)(text)))
    .env("TALOS_FLEET_MAX_REPLACED")
    .default(defaultMaxReplaced);
  withShardOptions(withPlanOptions(program.command("up")))
    .description("make the checks of `plan`, and then apply the change")
    .option("--plan <id-or-file>", "refuse any plan but this one")
    .addOption(limit)
    .option("--ignore-rollout", "go past pauses, declared rings, reverts and an unfinished rollout")
    .addOption(ignoreWindows())
    .option("--defer", "if the fleet has rings or windows, leave changes to running tenants to `rollout --deferred`")
    .option("--renewals", "apply nothing but the renewed certificates of signers")
    .option("-y, --yes", "do not ask first, as it does in a terminal")
    .action(run);
}
