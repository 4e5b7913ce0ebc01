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

/** Turns a component's arguments into the checked values, with defaults filled in, that it is built from. */
export class ArgumentResolver<Args extends object, Resolved> {
  private readonly given = new WeakMap<Args, Resolved>();

  constructor(private readonly check: (name: string, args: Args) => Resolved) {}

  resolve(name: string, args: Args): Resolved {
    return this.given.get(args) ?? this.check(name, readPatchFiles(name, args));
  }

  /** What a parent passes to the constructor in place of arguments, having resolved them already. */
  from(resolved: Resolved): Args {
    const key = {} as Args;
    this.given.set(key, resolved);
    return key;
  }
}

/** Logs the warnings and throws the errors. */
export function refuseErrors(subject: string, problems: readonly Problem[]): void {
  if (handling.collected) return;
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

/** How the check that is running treats its findings, while it has samples or secrets among its values. */
let handling: { readonly screen?: Screen; readonly collected?: Remark[] } = {};

function handled<T>(how: typeof handling, check: () => T): T {
  handling = how;
  try {
    return check();
  } finally {
    handling = {};
  }
}

/** Runs a component's check with its findings passed through a screen. */
export const screened = <T>(screen: Screen, check: () => T): T => handled({ screen }, check);

/** Runs a component's check for its findings, which are neither logged nor thrown. */
export function tried<T>(check: () => T): { readonly result: T; readonly findings: readonly Remark[] } {
  const findings: Remark[] = [];
  return { result: handled({ collected: findings }, check), findings };
}

/**
 * Runs a resolution that may return undefined after reporting why.
 * @param locate Names the argument that a finding is about.
 */
export function checkArguments<T>(subject: string, resolve: (report: Report) => T | undefined, locate = asProblem): T {
  const report = new Report(handling.collected, [], handling.screen);
  const resolved = resolve(report);
  refuseErrors(
    subject,
    withoutEchoes(report.findings).map((finding) => locate(finding)),
  );
  return resolved!;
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
