/**
 * Kamaji lays the API server's flags over those that its Deployment has, and starts afresh only when their number
 * changes. So an edit that removes as many flags as it adds leaves the removed ones in force.
 */
import { parseFlag } from "./flags/syntax";

/** Those that release 0.1.0 did not add, so that to refuse an edit with them stops nothing that it accepted. */
const isOurs = (arg: string) => /^--[\w-]+=\/etc\/kubernetes\/(audit-policy|at-rest)\//.test(arg);

export interface StaleFlags {
  readonly message: string;
  /** Whether it concerns auditing or encryption, whose flags name files that come and go with them. */
  readonly isRefused: boolean;
}

export function staleFlags(before: readonly string[] = [], after: readonly string[] = []): StaleFlags | undefined {
  const lackedBy = (others: readonly string[]) => (arg: string) =>
    !others.some((other) => parseFlag(other).name === parseFlag(arg).name);
  const [removed, added] = [before.filter(lackedBy(after)), after.filter(lackedBy(before))];
  if (before.length !== after.length || removed.length === 0) return undefined;
  const names = (args: string[]) => args.map((arg) => `--${parseFlag(arg).name}`).join(", ");
  return {
    message:
      `controlPlane.apiServer: this edit takes away ${names(removed)} and adds ${names(added)}, but Kamaji drops a ` +
      "flag only when the number of flags changes. Take away in one run, and add in the next.",
    isRefused: [...removed, ...added].some(isOurs),
  };
}
