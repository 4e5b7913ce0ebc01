/** The options that `plan` and `up` share. */
import type { Command } from "commander";
import { defaultImpactSeconds } from "../../operations/impact/reads";
import { conditionNames } from "../../operations/plan/limits";
import { packNames } from "../../operations/plan/policies";
import { defaultParallel } from "../../operations/shards/parallel";
import { withStackOptions } from "../flags";
import { listOf, wholeNumber, withFailOn } from "./flags";

export { wholeNumber };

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
  return withFailOn(withPolicyOptions(withStackOptions(command)), conditionNames)
    .option("--parallel <number>", "how many stacks of a sharded fleet run at once", wholeNumber(1), defaultParallel)
    .option("--no-doctor", "skip the checks of the management cluster")
    .option("--no-impact", "leave out the impact statement, and the reads that it needs")
    .option(
      "--impact-seconds <number>",
      "the most that the statement's reads may delay the plan",
      wholeNumber(1),
      defaultImpactSeconds,
    );
}
