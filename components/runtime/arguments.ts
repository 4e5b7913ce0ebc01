/** Checks a component's arguments with the loader's rules, and refuses them in the loader's words. */
import * as pulumi from "@pulumi/pulumi";
import type * as z from "zod";
import {
  asProblem,
  formatProblem,
  isError,
  type Problem,
  type Remark,
  Report,
  type Screen,
} from "../base/checks/problems";
import { checkShape, withoutEchoes } from "../base/checks/shape";
import { oncePerClass } from "../model/fleet/blame";
import { diskReader } from "../model/fleet/files";
import { withPatchesRead } from "../model/fleet/patch-files";
import { type Platform, resolvePlatform } from "../model/platform/resolve";
import { platformSchema } from "../model/platform/schema";
import { replacements, warn } from "./mocks";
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

/** Logs the warnings and throws the errors. */
export function refuseErrors(subject: string, problems: readonly Problem[]): void {
  for (const problem of problems) {
    // This warning concerns only new pools, so a pool logs it itself when its stamp is first saved.
    if (!isError(problem) && problem.rule !== "default-clone") warn(formatProblem(problem));
  }
  if (problems.some(isError)) throw new InvalidInput(subject, problems.filter(isError));
}

/** The arguments with the content of each patch file in its place. */
export function readPatchFiles<Args>(subject: string, args: Args): Args {
  const problems: Problem[] = [];
  const read = withPatchesRead(args, diskReader(), problems);
  refuseErrors(subject, problems);
  return read;
}

interface Handling {
  /** Rewords or drops each finding of `run`. */
  readonly screen?: Screen;
  /** Which problems are logged or thrown. By default all. */
  readonly heeds?: (problem: Problem) => boolean;
}

/** One check of one component's arguments. */
export class Checker {
  /** What `run` has found. */
  readonly findings: Remark[] = [];

  /** @param subject The component, as messages name it. */
  constructor(
    readonly subject: string,
    private readonly handling: Handling = {},
  ) {}

  /** Logs the warnings and throws the errors. */
  refuse(problems: readonly Problem[]): void {
    refuseErrors(this.subject, problems.filter(this.handling.heeds ?? (() => true)));
  }

  /**
   * Runs a resolution that may return undefined after reporting why.
   * @param locate Names the argument that a finding is about.
   */
  run<T>(resolve: (report: Report) => T | undefined, locate = asProblem): T {
    const resolved = resolve(new Report(this.findings, [], this.handling.screen));
    this.refuse(withoutEchoes(this.findings).map((finding) => locate(finding)));
    return resolved!;
  }
}

export function platformArgument(args: z.input<typeof platformSchema> | undefined, report: Report): Platform {
  const at = report.at("platform");
  return resolvePlatform(checkShape(platformSchema, args ?? {}, at) ?? platformSchema.parse({}), at);
}

/**
 * Holds resources back until every pool has been checked against its stamp, the defaults that it saved in state. Add
 * every check synchronously after making the barrier. If one fails, the program fails and `open` stays pending.
 */
export class Barrier {
  private readonly checks: Promise<readonly Problem[]>[] = [];
  readonly open: Promise<void>;

  constructor(subject: string) {
    this.open = Promise.resolve().then(async () => {
      const errors = oncePerClass((await Promise.all(this.checks)).flat().filter(isError));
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
  const { fail } = replacements();
  if (fail) fail(error);
  else void Promise.reject(error);
}
