import { writeFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { CannotRun, finish } from "../outcome";
import { failOnProblems, isRefused, withProblems } from "../../operations/plan/limits";
import { commentBytes, leastBytes } from "../plan/markdown";
import { type PlanOptions, wholeNumber, withPlanOptions, withShardOptions } from "../plan/options";
import { planFleet, recordUnchanged } from "../../operations/plan/planner";
import type { FleetPlan } from "../../operations/plan/merge";
import { fleetComment, fleetReport } from "../plan/fleet-report";
import { joinSaved } from "../../operations/plan/saved";
import { openStack } from "../../operations/pulumi/target";

interface Options extends PlanOptions {
  readonly markdown?: boolean;
  readonly maxBytes: number;
  readonly save?: string;
  readonly merge?: readonly string[];
  readonly record?: boolean;
}

function save(file: string, text: string): void {
  try {
    writeFileSync(file, text);
  } catch (error) {
    throw new CannotRun(
      `--save: ${file} cannot be written (${(error as NodeJS.ErrnoException).code}). Give another path.`,
    );
  }
}

async function makePlan(options: Options): Promise<FleetPlan> {
  if (options.merge) return joinSaved(options.stack, options.merge, options.only);
  const planned = await planFleet(openStack(options), options);
  return withProblems(planned.plan, options.record ? await recordUnchanged(planned) : []);
}

export function register(program: Command): void {
  withShardOptions(withPlanOptions(program.command("plan")))
    .description("preview a stack with the policy packs, and say which workers it replaces and why")
    .addOption(new Option("--markdown", "print a comment for a pull request").conflicts("json"))
    .option("--max-bytes <number>", "the most that --markdown prints", wholeNumber(leastBytes), commentBytes)
    .option("--save <file>", "also write the plan as JSON, for `up --plan`")
    .option("--record", "let later plans skip the stacks that this one finds unchanged")
    .addOption(
      new Option("--merge <files...>", "preview nothing, but join saved plans of the stacks in --only").conflicts([
        "record",
        "all",
      ]),
    )
    .action(async (options: Options) => {
      // An earlier plan must not pass for this one if the preview cannot be made.
      if (options.save) save(options.save, "{}\n");
      const made = await makePlan(options);
      const plan = withProblems(made, failOnProblems(made, options.failOn ?? []));
      if (options.save) save(options.save, `${JSON.stringify(plan, null, 2)}\n`);
      const text = () => (options.markdown ? fleetComment(plan, options.maxBytes) : fleetReport(plan));
      finish({ findings: isRefused(plan), json: plan, text }, options);
    });
}
