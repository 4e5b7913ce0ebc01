import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { finish } from "../outcome";
import { type Approval, approvalProblem, readApproval } from "../plan/approval";
import { defaultMaxReplaced, failOnProblems, gate, isRefused, limitProblem, withProblems } from "../plan/gates";
import { type PlanOptions, wholeNumber, withPlanOptions } from "../plan/options";
import { applyPlan, type Planned, planStack } from "../plan/planner";
import { terminalReport, updateReport } from "../plan/terminal";
import { openStack } from "../target";

interface Options extends PlanOptions {
  readonly plan?: string;
  readonly maxReplaced: number;
  readonly yes?: boolean;
}

async function checkedPlan(options: Options, approval: Approval | undefined): Promise<Planned> {
  const { plan, request } = await planStack(openStack(options), options);
  const problems = [
    ...gate("approval", approval && plan.id && approvalProblem(approval, plan)),
    ...gate("max-replaced", limitProblem(plan, options.maxReplaced)),
    ...failOnProblems(plan, options.failOn ?? []),
  ];
  return { plan: withProblems(plan, problems), request };
}

async function confirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Apply this plan? Type yes: ").catch(() => "");
  terminal.close();
  return answer.trim() === "yes";
}

async function up(options: Options): Promise<void> {
  const approval = options.plan === undefined ? undefined : readApproval(options.plan);
  let planned = await checkedPlan(options, approval);
  const show = () => void (options.json || console.log(terminalReport(planned.plan)));
  const stop = () =>
    finish(
      { findings: true, json: { applied: false, plan: planned.plan }, text: () => "Nothing was applied." },
      options,
    );
  show();
  if (isRefused(planned.plan)) return stop();

  if (process.stdin.isTTY && !options.yes && !approval && planned.plan.steps.length > 0) {
    if (options.json) console.error(terminalReport(planned.plan));
    if (!(await confirmed())) return stop();
    // The files and the stack may have changed while the question stood.
    planned = await checkedPlan(options, planned.plan);
    if (isRefused(planned.plan)) {
      show();
      return stop();
    }
  }

  const { plan } = planned;
  const update = await applyPlan(planned);
  const json = { applied: true, ...update, plan };
  finish({ findings: !update.succeeded, json, text: () => updateReport(plan, update) }, options);
}

export function register(program: Command): void {
  const limit = new Option("--max-replaced <number>", "the most VMs that it may replace, or all")
    .argParser((text) => (text === "all" ? Infinity : wholeNumber(0)(text)))
    .env("TALOS_FLEET_MAX_REPLACED")
    .default(defaultMaxReplaced);
  withPlanOptions(program.command("up"))
    .description("make the checks of `plan`, and then apply the change")
    .option("--plan <id-or-file>", "refuse any plan but this one")
    .addOption(limit)
    .option("-y, --yes", "do not ask first, as it does in a terminal")
    .action(up);
}
