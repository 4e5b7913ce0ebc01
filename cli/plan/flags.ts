/** The flags that `diff` shares with `plan`. Nothing here loads Pulumi. */
import { type Command, InvalidArgumentError, Option } from "commander";
import { conditions } from "../../operations/plan/limits";
import { commentBytes, leastBytes } from "./markdown";

/** Reads a list with commas. The option may be repeated. */
export const listOf =
  (choices: readonly string[]) =>
  (text: string, earlier: string[] = []): string[] => {
    const given = text === "none" ? [] : text.split(",").map((name) => name.trim());
    if (given.every((name) => choices.includes(name))) return [...new Set([...earlier, ...given])];
    throw new InvalidArgumentError(`Give any of ${choices.join(", ")} with commas between them, or none.`);
  };

export const wholeNumber =
  (least: number) =>
  (text: string): number => {
    if (/^\d{1,9}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`Give a whole number of at least ${least}.`);
  };

/** @param failures By default, those that need no cluster. */
export function withFailOn(command: Command, failures = Object.keys(conditions)): Command {
  return command.option("--fail-on <list>", `refuse a plan that has any of: ${failures.join(", ")}`, listOf(failures));
}

export interface FormatFlags {
  readonly json?: boolean;
  readonly markdown?: boolean;
  readonly maxBytes: number;
}

export const withMarkdown = (command: Command): Command =>
  command
    .addOption(new Option("--markdown", "print a comment for a pull request").conflicts("json"))
    .option("--max-bytes <number>", "the most that --markdown prints", wholeNumber(leastBytes), commentBytes);
