import { counted } from "../../operations/common/outcome";
import type { Plan } from "../../operations/plan/model";
import { printable } from "../text";
import { sections } from "./report";
import type { Line, Section } from "./sections";
import { comparedLines, summary } from "./summary";

/** GitHub takes 65,536 characters in a comment. Counting bytes errs on the safe side. */
export const commentBytes = 65_000;
export const leastBytes = 2000;
const longestQuote = 700;

/** Inside a code span nothing is markup, a link or a mention, and only a longer run of backticks could end it. */
export function codeSpan(text: string): string {
  const line = printable(text).replace(/\s+/g, " ").trim() || " ";
  const content = line.length > longestQuote ? `${line.slice(0, longestQuote)}…` : line;
  const longestRun = Math.max(0, ...(content.match(/`+/g) ?? []).map((run) => run.length));
  const fence = "`".repeat(longestRun + 1);
  return longestRun > 0 ? `${fence} ${content} ${fence}` : `${fence}${content}${fence}`;
}

const bytes = (text: string) => Buffer.byteLength(text);
const bullet = ({ text, depth }: Line) => `${"  ".repeat(depth)}- ${text}\n`;
const heading = ({ title }: Section) => `\n#### ${title}\n\n`;
const whole = (section: Section) => heading(section) + section.lines.map(bullet).join("");

function cut(section: Section, room: number, command: string): string {
  if (bytes(whole(section)) <= room) return whole(section);
  const note = (left: number) => `- … and ${counted(left, "more line")}, which \`talos-fleet ${command}\` prints\n`;
  let left = room - bytes(heading(section) + note(section.lines.length));
  const kept = section.lines.findIndex((line) => (left -= bytes(bullet(line))) < 0);
  return whole({ ...section, lines: section.lines.slice(0, kept) }) + note(section.lines.length - kept);
}

/** Short sections stay whole and long ones share the rest, so that no flood of rolls hides a deletion. */
function fitted(all: readonly Section[], room: number, command: string): string {
  const texts = new Map<Section, string>();
  const bySize = all.map((section) => ({ section, size: bytes(whole(section)) })).sort((a, b) => a.size - b.size);
  for (const { section } of bySize) {
    const text = cut(section, room / (all.length - texts.size), command);
    texts.set(section, text);
    room -= bytes(text);
  }
  return all.map((section) => texts.get(section)).join("");
}

export function markdownReport(plan: Plan, maxBytes = commentBytes, more: readonly Section[] = []): string {
  const lines = [
    ...summary(plan).map((line) => `**${line}**`),
    ...(plan.id ? [`Plan ${codeSpan(plan.id)}`] : comparedLines(plan, codeSpan)),
  ];
  const head = `### ${codeSpan(plan.stack)}\n\n${lines.join("\n\n")}\n`;
  const room = maxBytes - bytes(head);
  for (const briefImpact of plan.impact ? [false, true] : [false]) {
    const full = [...sections(plan, codeSpan, { briefImpact }), ...more].map(whole).join("");
    if (bytes(full) <= room) return head + full;
  }
  return head + fitted([...sections(plan, codeSpan, { brief: true }), ...more], room, plan.compared ? "diff" : "plan");
}
