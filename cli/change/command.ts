/** What the commands that change a tenant share: their options, their question, and how they end. */
import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { Refused } from "../../operations/change/draft";
import { CannotRun } from "../../operations/common/outcome";
import { type StackFlags, withStackOptions } from "../flags";
import { finish, type Outcome } from "../outcome";
import { printable } from "../text";

export interface ChangeOptions extends StackFlags {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export const withChangeOptions = (command: Command): Command =>
  withStackOptions(command)
    .option("--dry-run", "say what would happen, and change nothing")
    .option("-y, --yes", "go ahead without asking");

export { say } from "../output";

export const bullets = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  - ${printable(line)}`)] : [];

/** Shows what is about to happen, and returns once the operator has agreed. */
export async function confirm(announcement: string, { yes }: ChangeOptions): Promise<void> {
  console.error(announcement);
  if (yes) return;
  if (!process.stdin.isTTY)
    throw new CannotRun("Nothing was changed. Pass --yes to go ahead, or --dry-run to only look.");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question("Go ahead? Type yes: ").finally(() => terminal.close());
  if (answer.trim() !== "yes") throw new CannotRun("Nothing was changed.");
}

/** Ends a command with its outcome, or with the reasons that stopped it. */
export async function conclude(options: ChangeOptions, work: () => Promise<Outcome>): Promise<void> {
  const outcome = await work().catch((error: unknown): Outcome => {
    if (!(error instanceof Refused)) throw error;
    const problems = error.reasons;
    return { findings: true, json: { done: false, problems }, text: () => bullets("Stopped:", problems).join("\n") };
  });
  finish(outcome, options);
}
