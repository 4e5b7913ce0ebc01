import { type Command, InvalidArgumentError, Option } from "commander";
import { durationOrZero } from "../../components/base/checks/fields";
import { seconds } from "../../components/base/values/duration";
import { rolloutDefaults } from "../../operations/rollout/rings";
import { haltActions, prepareRollout, type RolloutOptions } from "../../operations/rollout/rollout";
import type { Rollout } from "../../operations/rollout/run";
import { confirm, say } from "../change/command";
import { type StackFlags, withSelector } from "../flags";
import { finish } from "../outcome";
import { fleetReport } from "../plan/fleet-report";
import { wholeNumber, withPlanOptions } from "../plan/options";
import { ignoreWindows } from "../rollout/options";
import { rolloutText, scheduleText, waveText } from "../rollout/text";

type Options = StackFlags & RolloutOptions & { readonly dryRun?: boolean; readonly yes?: boolean };

async function rollout(options: Options): Promise<void> {
  const prepared = await prepareRollout({
    ...options,
    onProgress: say,
    onWave: (wave, number) => say(waveText(wave, number)),
  });
  const end = (result: Rollout) =>
    finish(
      { findings: ["refused", "halted"].includes(result.outcome), json: result, text: () => rolloutText(result) },
      options,
    );

  const intended = prepared.report;
  (options.json ? console.error : console.log)(`${fleetReport(intended.plan)}\n`);
  if (options.dryRun || intended.outcome === "refused") return end(intended);
  const yes = options.yes || options.plan !== undefined;
  if (intended.waves.length > 0) await confirm(scheduleText(intended), { ...options, yes });
  end(await prepared.apply());
}

function duration(text: string): number {
  const problem = durationOrZero(text);
  if (problem) throw new InvalidArgumentError(problem);
  return seconds(text);
}

const byRing = (key: keyof typeof rolloutDefaults) => `(default: the ring's, or else ${rolloutDefaults[key]})`;

export function register(program: Command): void {
  const { patience } = rolloutDefaults;
  withSelector(withPlanOptions(program.command("rollout")))
    .description("apply a change in waves, ring by ring and within windows, and halt at a wave that is unhealthy")
    .option(
      "--max-in-flight <number>",
      `the most VMs that are being replaced at one time ${byRing("maxInFlight")}`,
      wholeNumber(1),
    )
    .option("--max-tenants <number>", `the most tenants in a wave ${byRing("maxTenants")}`, wholeNumber(1))
    .option("--soak <duration>", `how long a finished wave must stay healthy ${byRing("soak")}`, duration)
    .addOption(
      new Option("--patience <duration>", "how long a worker may take to start, join or drain, or an addon to be ready")
        .argParser(duration)
        .default(seconds(patience), patience),
    )
    .option("--once", "do what is due and exit, for a scheduled job; a halt then stands until someone acts on it")
    .addOption(
      new Option("--on-halt <action>", "whether to take a wave that halts back to its earlier templates")
        .choices(haltActions)
        .default("stop"),
    )
    .option("--retry", "lift a halt: put its wave forward again if it was reverted, and watch it anew")
    .option("--deferred", "start no wave unless the files are those that `up --defer` last accepted")
    .addOption(ignoreWindows())
    .option(
      "--rings <list>",
      "without platform.rings, the order of the rings after canary (default: by name)",
      (text) => text.split(",").map((ring) => ring.trim()),
    )
    .option("--through <ring>", "stop after this ring")
    .option("--plan <id-or-file>", "refuse any plan but this one")
    .option("--dry-run", "show the plan and its waves, and apply nothing")
    .option("-y, --yes", "do not ask first")
    .action(rollout);
}
