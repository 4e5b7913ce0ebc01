import { writeFileSync } from "node:fs";
import { type Command, Option } from "commander";
import { CannotRun, finish } from "../outcome";
import { failOnProblems, isRefused, withProblems } from "../plan/gates";
import { commentBytes, leastBytes, markdownReport } from "../plan/markdown";
import { type PlanOptions, wholeNumber, withPlanOptions } from "../plan/options";
import { planStack } from "../plan/planner";
import { terminalReport } from "../plan/terminal";
import { openStack } from "../target";

interface Options extends PlanOptions {
  readonly markdown?: boolean;
  readonly maxBytes: number;
  readonly save?: string;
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

export function register(program: Command): void {
  withPlanOptions(program.command("plan"))
    .description("preview a stack with the policy packs, and say which workers it replaces and why")
    .addOption(new Option("--markdown", "print a comment for a pull request").conflicts("json"))
    .option("--max-bytes <number>", "the most that --markdown prints", wholeNumber(leastBytes), commentBytes)
    .option("--save <file>", "also write the plan as JSON, for `up --plan`")
    .action(async (options: Options) => {
      // An earlier plan must not pass for this one if the preview cannot be made.
      if (options.save) save(options.save, "{}\n");
      const { plan: made } = await planStack(openStack(options), options);
      const plan = withProblems(made, failOnProblems(made, options.failOn ?? []));
      if (options.save) save(options.save, `${JSON.stringify(plan, null, 2)}\n`);
      const text = () => (options.markdown ? markdownReport(plan, options.maxBytes) : terminalReport(plan));
      finish({ findings: isRefused(plan), json: plan, text }, options);
    });
}
