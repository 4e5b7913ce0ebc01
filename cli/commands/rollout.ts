import { type Command, InvalidArgumentError, Option } from "commander";
import { durationOrZero } from "../../components/base/checks/fields";
import { seconds } from "../../components/base/values/duration";
import { confirm } from "../change/command";
import { finish } from "../outcome";
import { readApproval } from "../../operations/plan/approval";
import { defaultMaxReplaced } from "../../operations/plan/limits";
import { type PlanOptions, wholeNumber, withPlanOptions } from "../plan/options";
import { planned, type Rollout, rollOut, type RolloutSettings, schedule } from "../rollout/run";
import { surroundingsOf } from "../rollout/surroundings";
import { rolloutText, scheduleText } from "../rollout/text";
import type { Timing } from "../rollout/watch";
import { fleetReport } from "../plan/fleet-report";
import { openStack } from "../../operations/pulumi/target";

interface Options extends PlanOptions, RolloutSettings, Timing {
  readonly plan?: string;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

async function rollout(options: Options): Promise<void> {
  const approval = options.plan === undefined ? undefined : readApproval(options.plan);
  const around = surroundingsOf(openStack(options), options, options);
  const left = await schedule(around, { ...options, approval });
  const end = (result: Rollout) =>
    finish(
      { findings: ["refused", "halted"].includes(result.outcome), json: result, text: () => rolloutText(result) },
      options,
    );

  const intended = planned(left);
  (options.json ? console.error : console.log)(`${fleetReport(intended.plan)}\n`);
  if (options.dryRun || intended.outcome === "refused") return end(intended);
  if (intended.waves.length > 0) await confirm(scheduleText(intended), { ...options, yes: options.yes || !!approval });
  end(await rollOut(around, left));
}

function durationOption(name: string, description: string, fallback: string): Option {
  const parse = (text: string) => {
    const problem = durationOrZero(text);
    if (problem) throw new InvalidArgumentError(problem);
    return seconds(text);
  };
  return new Option(`--${name} <duration>`, description).argParser(parse).default(seconds(fallback), fallback);
}

export function register(program: Command): void {
  withPlanOptions(program.command("rollout"))
    .description("apply a change in waves, the canary ring first, and halt at a wave that is unhealthy")
    .option(
      "--max-in-flight <number>",
      "the most VMs that are being replaced at one time",
      wholeNumber(1),
      defaultMaxReplaced,
    )
    .addOption(durationOption("soak", "how long a finished wave must stay healthy", "10m"))
    .addOption(durationOption("patience", "how long one worker may take to start, join or drain", "20m"))
    .option("--rings <list>", "the order of the rings after canary (default: by name)", (text) =>
      text.split(",").map((ring) => ring.trim()),
    )
    .option("--through <ring>", "stop after this ring")
    .option("--plan <id-or-file>", "refuse any plan but this one")
    .option("--dry-run", "show the plan and its waves, and apply nothing")
    .option("-y, --yes", "do not ask first")
    .action(rollout);
}
