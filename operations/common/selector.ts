import { matcherOf, selectorProblem } from "../../components/base/checks/selector";
import { show } from "../../components/base/checks/problems";
import type { Labels } from "../../components/base/kubernetes/common";
import { CannotRun } from "./outcome";

export interface Selecting {
  /** Only the tenants whose `labels` match, in the syntax of `kubectl --selector`. */
  readonly selector?: string;
}

/** @throws CannotRun if the selector is malformed. */
export function checkSelector({ selector }: Selecting): void {
  const problem = selector === undefined ? undefined : selectorProblem(selector);
  if (problem) throw new CannotRun(`--selector: ${problem}`);
}

/**
 * Without a selector, all of them.
 * @throws CannotRun if it picks none, since a misspelt label must not pass for a job well done.
 */
export function bySelector<T>(tenants: readonly T[], options: Selecting, labelsOf: (tenant: T) => Labels | undefined) {
  checkSelector(options);
  if (options.selector === undefined) return tenants;
  const matches = matcherOf(options.selector);
  const picked = tenants.filter((tenant) => matches(labelsOf(tenant)));
  if (picked.length > 0) return picked;
  throw new CannotRun(`--selector: ${show(options.selector)} picks no tenant. Compare it with the tenants' labels.`);
}
