/** The options that `plan` and `up` share. */
import { type Command, InvalidArgumentError } from "commander";
import { defaultParallel } from "../../operations/shards/parallel";
import { type StackOptions, withStackOptions } from "../../operations/pulumi/target";
import { type Condition, conditions } from "../../operations/plan/limits";
import type { PlanSettings } from "../../operations/plan/planner";
import { packNames } from "../../operations/plan/policies";

export interface PlanOptions extends StackOptions, PlanSettings {
  readonly failOn?: readonly Condition[];
}

/** Reads a list with commas. The option may be repeated. */
const listOf =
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

export const withPolicyOptions = (command: Command): Command =>
  command
    .option("--packs <list>", `the policy packs to run, or none (default: ${packNames.join(",")})`, listOf(packNames))
    .option("--policy-config <file>", "the config of each pack by its name (default: <fleet>.policy.yaml)");

/** For a command that lets the user choose among the stacks of a sharded fleet. */
export const withShardOptions = (command: Command): Command =>
  command
    .option("--all", "preview every stack, and not only the affected ones")
    .option("--only <list>", "preview these stacks, and no others", (text, earlier: string[] = []) => [
      ...earlier,
      ...text.split(",").flatMap((name) => name.trim() || []),
    ]);

export function withPlanOptions(command: Command): Command {
  const failures = Object.keys(conditions);
  return withPolicyOptions(withStackOptions(command))
    .option("--fail-on <list>", `refuse a plan that has any of: ${failures.join(", ")}`, listOf(failures))
    .option("--parallel <number>", "how many stacks of a sharded fleet run at once", wholeNumber(1), defaultParallel)
    .option("--no-doctor", "skip the checks of the management cluster");
}
