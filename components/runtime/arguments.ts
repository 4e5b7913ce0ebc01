/** Checks a component's arguments with the loader's rules, and refuses them in the loader's words. */
import * as pulumi from "@pulumi/pulumi";
import type * as z from "zod";
import { asProblem, formatProblem, isError, type Problem, Report } from "../base/checks/problems";
import { checkShape, withoutEchoes } from "../base/checks/shape";
import { type Platform, resolvePlatform } from "../model/platform/resolve";
import { platformSchema } from "../model/platform/schema";
import { never } from "./outputs";

/** An error that Pulumi prints as it is. It has no stack, which the SDK can take a minute to format and then drops. */
export class Refusal extends pulumi.RunError {
  override stack = undefined;
}

/** Input that was refused. */
export class InvalidInput extends Refusal {
  constructor(
    subject: string,
    readonly problems: readonly Problem[],
  ) {
    const count = `${problems.length} problem${problems.length === 1 ? "" : "s"}`;
    super(`${subject} has ${count}:\n${problems.map(formatProblem).join("\n")}`);
  }
}

/** What a parent component passes to a child in place of arguments, having checked them already. */
export class Checked<T> {
  constructor(readonly value: T) {}
}

/** Logs the warnings and throws the errors. */
export function refuseErrors(subject: string, problems: readonly Problem[]): void {
  for (const problem of problems) {
    // Whether this one applies is known only when the pool is stamped, which repeats it.
    if (!isError(problem) && problem.rule !== "default-clone") void pulumi.log.warn(formatProblem(problem));
  }
  if (problems.some(isError)) throw new InvalidInput(subject, problems.filter(isError));
}

/** Runs a resolution that may return undefined after reporting why. */
export function checkArguments<T>(subject: string, resolve: (report: Report) => T | undefined): T {
  const report = new Report();
  const resolved = resolve(report);
  refuseErrors(subject, withoutEchoes(report.findings).map(asProblem));
  return resolved!;
}

export function platformArgument(args: z.input<typeof platformSchema> | undefined, report: Report): Platform {
  const at = report.at("platform");
  return resolvePlatform(checkShape(platformSchema, args ?? {}, at) ?? platformSchema.parse({}), at);
}

/**
 * Holds resources back until the checks that need stamped values have passed. Every check must be added in the tick in
 * which the gate is made.
 */
export class Gate {
  private readonly checks: Promise<readonly Problem[]>[] = [];
  readonly open: Promise<void>;

  constructor(subject: string) {
    this.open = Promise.resolve().then(async () => {
      const errors = (await Promise.all(this.checks)).flat().filter(isError);
      if (errors.length === 0) return;
      failProgram(new InvalidInput(subject, errors));
      return never();
    });
  }

  add(check: Promise<readonly Problem[]>): void {
    this.checks.push(check);
  }
}

/** Reports the error once and fails the program, after which the engine deletes nothing. */
export function failProgram(error: Refusal): void {
  void Promise.reject(error);
}
