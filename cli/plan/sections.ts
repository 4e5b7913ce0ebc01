/** The parts that a report is made of, and its sections of problems. */
import { groupBy } from "../../operations/common/lists";
import type { PlanProblem } from "../../operations/plan/model";

export type Quote = (text: string) => string;

export interface Line {
  readonly text: string;
  /** A detail of the last line that is not one. */
  readonly nested?: boolean;
}

export interface Section {
  readonly title: string;
  readonly lines: readonly Line[];
}

export const item = (text: string, details: readonly string[] = []): Line[] => [
  { text },
  ...details.map((detail) => ({ text: detail, nested: true })),
];

/** A rule that warns of one tenant tends to warn of them all. */
const warningsPerRule = 5;

export function problemLines(problems: readonly PlanProblem[], wanted: PlanProblem["severity"], quote: Quote): Line[] {
  const chosen = problems.filter(({ severity }) => severity === wanted);
  const groups = groupBy(chosen, ({ source, rule }) => (rule ? `[${source}: ${rule}]` : `[${source}]`));
  return [...groups].flatMap(([tag, group]) => {
    const shown = wanted === "warning" && group[0].rule ? group.slice(0, warningsPerRule) : group;
    const lines = shown.flatMap(({ subject, message }) => {
      const [first = "", ...rest] = message.split("\n").flatMap((line) => line.trim() || []);
      return item(quote(`${subject ? `${subject}: ` : ""}${first} ${tag}`), rest.map(quote));
    });
    const left = group.length - shown.length;
    return left > 0 ? [...lines, ...item(`and ${left} more of ${quote(tag)}, which --json lists`)] : lines;
  });
}

export const filled = (all: Record<string, Line[]>): Section[] =>
  Object.entries(all).flatMap(([title, lines]) => (lines.length > 0 ? [{ title, lines }] : []));

export const problemSections = (problems: readonly PlanProblem[], quote: Quote): Section[] =>
  filled({ Errors: problemLines(problems, "error", quote), Warnings: problemLines(problems, "warning", quote) });
