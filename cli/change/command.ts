/** What the commands that change a tenant share: their options, their question, and how they end. */
import { createInterface } from "node:readline/promises";
import type { Command } from "commander";
import { show } from "../../components/base/checks/problems";
import { clusterRefSchema } from "../../components/model/cluster/schema";
import type { Fleet } from "../../components/model/fleet/load";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { CannotRun, finish, type Outcome } from "../outcome";
import { type StackOptions, withStackOptions } from "../../operations/pulumi/target";
import { printable } from "../text";
import { Refused } from "../../operations/change/draft";

export interface ChangeOptions extends StackOptions {
  readonly dryRun?: boolean;
  readonly yes?: boolean;
}

export const withChangeOptions = (command: Command): Command =>
  withStackOptions(command)
    .option("--dry-run", "say what would happen, and change nothing")
    .option("-y, --yes", "go ahead without asking");

/** Progress goes to standard error, which leaves standard output to the result. */
export const say = (text: string): void => console.error(printable(text));

export const bullets = (title: string, lines: readonly string[]): string[] =>
  lines.length > 0 ? [title, ...lines.map((line) => `  - ${printable(line)}`)] : [];

/** Takes `namespace/name`, or the name alone of a tenant that the fleet has once. */
export function tenantArgument(given: string, fleet: Fleet): ClusterRef {
  const [namespace, name, ...more] = given.split("/");
  const parsed = clusterRefSchema.safeParse({ namespace, name });
  if (parsed.success && more.length === 0) return parsed.data;
  const named = fleet.tenants.map(({ tenant }) => tenant.controlPlane.cluster).filter((each) => each.name === given);
  if (named.length === 1) return { name: given, namespace: named[0]!.namespace };
  const remedy = named.length > 1 ? `Write ${named.map(tenantId).join(" or ")}` : "Write it as namespace/name";
  throw new CannotRun(`${show(given)} does not name one tenant. ${remedy}.`);
}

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
