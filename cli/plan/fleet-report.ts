/** A plan's reports, which end with what became of its stacks. */
import { some } from "../../operations/common/lists";
import { counted } from "../../operations/common/outcome";
import type { FleetPlan } from "../../operations/plan/merge";
import { endDateLines } from "../end-dates";
import { printable } from "../text";
import { codeSpan, markdownReport } from "./markdown";
import { filled, type Quote } from "./sections";
import { terminalReport } from "./terminal";

export function stackLines({ stacks, stackCount = 0, skipped }: FleetPlan, quote: Quote): string[] {
  if (skipped)
    return [
      `No preview was needed, as the inputs and the state are unchanged. ${quote("--all")} makes one, with its warnings.`,
    ];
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
  const endDates = filled({ "End dates": endDateLines(plan.endDates, codeSpan) });
  return markdownReport(plan, maxBytes - Buffer.byteLength(end), endDates) + end;
}
