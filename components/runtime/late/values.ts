/** Finds the Outputs among a component's arguments, and puts plain values in their places. */
import * as pulumi from "@pulumi/pulumi";
import type { Path } from "../../base/checks/problems";
import { isData } from "../../base/values/data";
import { settle } from "../outputs";
import { internalsOf } from "../sdk";
import { type ArgumentKind, Late, ruleAt } from "./rules";

export interface LateArgument {
  readonly path: Path;
  readonly rule: Late;
  readonly output: pulumi.Output<unknown>;
}

export interface SettledArgument extends LateArgument {
  readonly isKnown: boolean;
  readonly isSecret: boolean;
  readonly value?: unknown;
}

const entriesOf = (value: unknown): [string | number, unknown][] =>
  Array.isArray(value) ? [...value.entries()] : isData(value) ? Object.entries(value) : [];

/** Whether it is an Output or a promise. */
export const isDeferred = (value: unknown): boolean => pulumi.Output.isInstance(value) || value instanceof Promise;

/** An Output that no rule allows is left where it is, for the checks to refuse. */
export function findLate(kind: ArgumentKind, value: unknown, path: Path = []): LateArgument[] {
  if (!isDeferred(value)) return entriesOf(value).flatMap(([key, item]) => findLate(kind, item, [...path, key]));
  const rule = ruleAt(kind, path);
  return rule instanceof Late ? [{ path, rule, output: pulumi.output(value) }] : [];
}

export async function settleLate(late: LateArgument): Promise<SettledArgument> {
  const { output } = late;
  const [isKnown, isSecret, value] = await Promise.all([
    internalsOf(output).isKnown,
    pulumi.isSecret(output),
    settle(output),
  ]);
  return { ...late, isKnown, isSecret, value };
}

/** A copy that shares all but the maps and lists along the path. */
export function replacedAt<T>(whole: T, [key, ...rest]: Path, value: unknown): T {
  if (key === undefined) return value as T;
  const copy = (Array.isArray(whole) ? [...whole] : { ...whole }) as Record<string | number, unknown>;
  copy[key] = replacedAt(copy[key], rest, value);
  return copy as T;
}
