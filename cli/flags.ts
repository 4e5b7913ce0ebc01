/** What the flags of many commands share. */
import { type Command, InvalidArgumentError } from "commander";
import type { TextRule } from "../components/base/checks/fields";
import type { ClusterOptions, StackOptions } from "../operations/pulumi/target";
import { interruptible } from "./interrupts";

interface CommonFlags {
  readonly cwd: string;
  readonly json?: boolean;
}

export type StackFlags = StackOptions & CommonFlags;
export type ClusterFlags = ClusterOptions & CommonFlags;

/** Makes a parser of a flag from a rule. */
export const obeying = (rule: TextRule) => (text: string) => {
  const problem = rule(text);
  if (problem) throw new InvalidArgumentError(problem);
  return text;
};

/** The parser of a flag that may be repeated. */
export const collect = (value: string, earlier: readonly string[] = []): string[] => [...earlier, value];

const withCommon = (command: Command) =>
  command.option("-C, --cwd <folder>", "the Pulumi project", ".").option("--json", "print one JSON value");

/** For a command that needs a stack. Its flags also get what lets Ctrl-C stop the stack's previews and updates. */
export const withStackOptions = (command: Command): Command =>
  withCommon(command.requiredOption("-s, --stack <name>", "the Pulumi stack")).hook("preAction", () => {
    for (const [key, value] of Object.entries(interruptible())) command.setOptionValue(key, value);
  });

export const withSelector = (command: Command): Command =>
  command.option("-l, --selector <labels>", "only the tenants whose labels match, such as owner=sales");

/** For a command that needs only a cluster. */
export const withClusterOptions = (command: Command): Command =>
  withCommon(command)
    .option("-s, --stack <name>", "use this stack's management cluster")
    .option("--context <name>", "use this kube context")
    .option("--kubeconfig <file>", "where to find the context");
