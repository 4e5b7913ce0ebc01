/** A plan's reports, which for a sharded fleet end with what became of its stacks. */
import { some } from "../../operations/common/lists";
import { counted } from "../outcome";
import { codeSpan, markdownReport } from "./markdown";
import type { Quote } from "./sections";
import { terminalReport } from "./terminal";
import { printable } from "../text";
import type { FleetPlan } from "../../operations/plan/merge";

function stackLines({ stacks, stackCount = 0 }: FleetPlan, quote: Quote): string[] {
  if (!stacks) return [];
  const changing = stacks.filter(({ changes }) => changes > 0).length;
  const refused = stacks.filter((stack) => stack.refused).map(({ stack }) => quote(stack));
  return [
    `Previewed ${stacks.length} of ${counted(stackCount, "stack")}, and ${changing} would change.`,
    ...(refused.length > 0
      ? [`Left out when this plan is applied, and perhaps not listed in full: ${some(refused)}.`]
      : []),
  ];
}

export const fleetReport = (plan: FleetPlan): string =>
  [terminalReport(plan), ...stackLines(plan, printable)].join("\n");

export function fleetComment(plan: FleetPlan, maxBytes: number): string {
  const end = stackLines(plan, codeSpan)
    .map((line) => `\n${line}\n`)
    .join("");
  return markdownReport(plan, maxBytes - Buffer.byteLength(end)) + end;
}
