import { type Command, Option } from "commander";
import { isRefused } from "../../operations/plan/limits";
import type { PlanMember } from "../../operations/plan/roster";
import { makePlan, type PlanOptions } from "../../operations/plan/run";
import { warnOfEndDates, withAsOf } from "../end-dates";
import type { StackFlags } from "../flags";
import { reservePage, withHtml, writePage } from "../html/page";
import { finish } from "../outcome";
import { say } from "../output";
import { type FormatFlags, withMarkdown } from "../plan/flags";
import { fleetComment, fleetReport } from "../plan/fleet-report";
import { withPlanOptions, withShardOptions } from "../plan/options";

type Options = StackFlags & PlanOptions & FormatFlags & { readonly html?: string };

async function run(options: Options): Promise<void> {
  const { html, only } = options;
  if (html !== undefined) reservePage(html);
  let members: readonly PlanMember[] = [];
  const onMembers = html === undefined ? undefined : (told: readonly PlanMember[]) => void (members = told);
  const plan = await makePlan({ ...options, onProgress: say, onMembers });
  if (html !== undefined) {
    const { planPage } = await import("../html/plan.js");
    // The stacks of a merge are all that are affected.
    writePage(html, planPage(plan, { members, isWhole: !only || Boolean(options.merge), now: Date.now() }));
  }
  if (!options.json && !options.markdown) warnOfEndDates(plan.endDates, plan.certificatesUnread);
  const text = () => (options.markdown ? fleetComment(plan, options.maxBytes) : fleetReport(plan));
  finish({ findings: isRefused(plan), json: plan, text }, options);
}

export function register(program: Command): void {
  withAsOf(withHtml(withMarkdown(withShardOptions(withPlanOptions(program.command("plan"))))))
    .description("preview a stack with the policy packs, and say which workers it replaces and why")
    .option("--save <file>", "also write the plan as JSON, for `up --plan`")
    .option("--record", "let later plans skip the stacks that this one finds unchanged")
    .addOption(
      new Option("--merge <files...>", "preview nothing, but join saved plans of the stacks in --only").conflicts([
        "record",
        "all",
      ]),
    )
    .action(run);
}
