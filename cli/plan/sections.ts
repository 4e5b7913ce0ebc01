/** The parts that a report is made of, and its sections of problems. */
import { groupBy } from "../../operations/common/lists";
import type { PlanFinding } from "../../operations/plan/model";

export type Quote = (text: string) => string;

export interface Line {
  readonly text: string;
  /** How deep it is nested. A line is a detail of the last one that is less deep. */
  readonly depth: number;
}

export interface Section {
  readonly title: string;
  readonly lines: readonly Line[];
}

export const over = (text: string, lines: readonly Line[]): Line[] => [
  { text, depth: 0 },
  ...lines.map((line) => ({ ...line, depth: line.depth + 1 })),
];

export const item = (text: string, details: readonly string[] = []): Line[] =>
  over(
    text,
    details.map((detail) => ({ text: detail, depth: 0 })),
  );

/** A rule that warns of one tenant tends to warn of them all. */
const warningsPerRule = 5;

export function problemLines(problems: readonly PlanFinding[], wanted: PlanFinding["severity"], quote: Quote): Line[] {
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

export const problemSections = (problems: readonly PlanFinding[], quote: Quote): Section[] =>
  filled({ Errors: problemLines(problems, "error", quote), Warnings: problemLines(problems, "warning", quote) });
