import { createInterface } from "node:readline/promises";
import { type Command, Option } from "commander";
import { finish } from "../outcome";
import { type Approval, approvalProblem, readApproval } from "../../operations/plan/approval";
import { defaultMaxReplaced, failOnProblems, gate, limitProblem, withProblems } from "../../operations/plan/limits";
import { type PlanOptions, wholeNumber, withPlanOptions, withShardOptions } from "../plan/options";
import { applyPlan, type Planned, planFleet } from "../../operations/plan/planner";
import { updateReport } from "../plan/terminal";
import { rolloutProblems } from "../rollout/gates";
import { stopsEverything } from "../../operations/plan/merge";
import { fleetReport } from "../plan/fleet-report";
import { openStack } from "../../operations/pulumi/target";

interface Options extends PlanOptions {
  readonly plan?: string;
  readonly maxReplaced: number;
  readonly ignoreRollout?: boolean;
  readonly yes?: boolean;
}

async function checkedPlan(options: Options, approval: Approval | undefined): Promise<Planned> {
  const target = openStack(options);
  const planned = await planFleet(target, options);
  const { plan } = planned;
  const problems = [
    ...gate("approval", approval && plan.id && approvalProblem(approval, plan)),
    ...gate("max-replaced", limitProblem(plan, options.maxReplaced)),
    ...failOnProblems(plan, options.failOn ?? []),
    ...(options.ignoreRollout ? [] : await rolloutProblems(target, plan)),
  ];
  return { ...planned, plan: withProblems(plan, problems) };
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
  const show = () => void (options.json || console.log(fleetReport(planned.plan)));
  const stop = () =>
    finish(
      { findings: true, json: { applied: false, plan: planned.plan }, text: () => "Nothing was applied." },
      options,
    );
  show();
  if (stopsEverything(planned.plan)) return stop();

  if (process.stdin.isTTY && !options.yes && !approval && planned.plan.steps.length > 0) {
    if (options.json) console.error(fleetReport(planned.plan));
    if (!(await confirmed())) return stop();
    // The files and the stack may have changed while the question stood.
    planned = await checkedPlan(options, planned.plan);
    if (stopsEverything(planned.plan)) {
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
  withShardOptions(withPlanOptions(program.command("up")))
    .description("make the checks of `plan`, and then apply the change")
    .option("--plan <id-or-file>", "refuse any plan but this one")
    .addOption(limit)
    .option("--ignore-rollout", "replace workers of paused tenants, or during an unfinished rollout")
    .option("-y, --yes", "do not ask first, as it does in a terminal")
    .action(up);
}
