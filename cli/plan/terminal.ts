import type { Applied, Plan } from "../../operations/plan/model";
import { printable } from "../text";
import { sections } from "./report";
import { problemSections, type Section } from "./sections";
import { comparedLines, summary } from "./summary";

export const sectionText = ({ title, lines }: Section): string =>
  [title, ...lines.map(({ text, depth }) => `  ${"    ".repeat(depth)}${text}`)].join("\n");

/** The summary comes last, where a long report leaves it in sight. */
export function terminalReport(plan: Plan): string {
  const [name = `Plan${plan.id ? ` ${plan.id}` : ""} for stack ${printable(plan.stack)}`] = comparedLines(
    plan,
    printable,
  );
  return [...sections(plan, printable).map(sectionText), [name, ...summary(plan)].join("\n")].join("\n\n");
}

/** It leaves out the warnings that the plan gave. */
export function updateReport(plan: Plan, { succeeded, problems }: Applied): string {
  const told = new Set(plan.problems.map(({ message }) => message));
  const fresh = problems.filter(({ severity, message }) => severity === "error" || !told.has(message));
  const rolls = plan.totals.replacedVms > 0 ? " Cluster API now replaces the workers: follow it with `status`." : "";
  const end = succeeded
    ? `The plan is applied.${rolls}`
    : "The update failed in part. Whatever depends on a failed step is as it was: mend the cause and run again.";
  return [...problemSections(fresh, printable).map(sectionText), end].join("\n\n");
}
