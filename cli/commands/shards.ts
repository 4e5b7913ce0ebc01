import type { Command } from "commander";
import { idOf } from "../../components/model/fleet/part";
import { conclude } from "../change/command";
import { requireLayout } from "../../operations/change/stack";
import { some } from "../../operations/common/lists";
import type { Outcome } from "../outcome";
import { wholeNumber, withPolicyOptions } from "../plan/options";
import { packsFor, type PlanSettings } from "../../operations/plan/planner";
import { isSharded } from "../../operations/shards/layout";
import { inBatches } from "../../operations/shards/parallel";
import { Receipts } from "../../operations/shards/receipts";
import { openStack, type StackOptions, withStackOptions } from "../../operations/pulumi/target";
import { table } from "../text";

interface Options extends StackOptions, PlanSettings {
  readonly batches: number;
}

async function list(options: Options): Promise<Outcome> {
  const target = openStack(options);
  const layout = await requireLayout(target);
  const receipts = isSharded(layout) ? await Receipts.read(layout, packsFor(target, options, layout)) : undefined;
  if (receipts?.unread) console.error(`warning: Every stack counts as affected. ${receipts.unread}`);
  const stacks = layout.members.map((member) => ({
    stack: member.stack,
    exists: member.state !== undefined,
    affected: !receipts?.isCurrent(member),
    tenants: member.part.tenants.map(idOf),
  }));
  const affected = stacks.filter((each) => each.affected).map(({ stack }) => stack);
  const rows = stacks.map(({ stack, exists, affected: stale, tenants }) => [
    stack,
    exists ? (stale ? "affected" : "up to date") : "not created",
    some(tenants) || "none",
  ]);
  return {
    json: { stacks, batches: inBatches(affected, options.batches) },
    text: () => table(["STACK", "STATE", "TENANTS"], rows),
  };
}

export function register(program: Command): void {
  withPolicyOptions(withStackOptions(program.command("shards")))
    .description("list a fleet's stacks, their tenants, and which of them a plan would preview")
    .option("--batches <number>", "the most lists over which --json spreads the affected stacks", wholeNumber(1), 1)
    .action((options: Options) => conclude(options, () => list(options)));
}
