/** The conditions on which a plan that could be applied is refused all the same. */
import { counted } from "../../cli/outcome";
import { type Plan, type PlanProblem, poolsOf, shrinks } from "./model";

const count = <T>(items: readonly T[], wanted: (item: T) => boolean) => items.filter(wanted).length;

/** For each name that `--fail-on` takes, how many there are of what. */
export const conditions = {
  roll: (plan) => [plan.totals.pools.rolled, "rolled pool"],
  delete: (plan) => [
    plan.totals.pools.deleted + count(plan.tenants, ({ action }) => action === "deleted"),
    "pool or tenant deletion",
  ],
  shrink: (plan) => [count(poolsOf(plan), shrinks), "shrinking pool"],
  secret: (plan) => [plan.tenants.flatMap(({ secrets }) => secrets).length, "changed secret"],
  change: (plan) => [plan.steps.length, "changed resource"],
} satisfies Record<string, (plan: Plan) => [number, string]>;

export type Condition = keyof typeof conditions;

export const defaultMaxReplaced = 20;

export const gate = (rule: string, message: string | undefined): PlanProblem[] =>
  message ? [{ severity: "error", source: "gate", rule, message }] : [];

export function failOnProblems(plan: Plan, failOn: readonly Condition[]): PlanProblem[] {
  return failOn.flatMap((name) => {
    const [found, noun] = conditions[name](plan);
    return found > 0 ? gate("fail-on", `The plan has ${counted(found, noun)}, and --fail-on names ${name}.`) : [];
  });
}

export function limitProblem({ totals: { replacedVms, live } }: Plan, limit: number): string | undefined {
  if (replacedVms <= limit) return undefined;
  return (
    `The plan replaces ${live ? "" : "up to "}${counted(replacedVms, "VM")}, and the limit is ${limit}. Apply it in ` +
    `waves with \`talos-fleet rollout\`, or pass --max-replaced ${replacedVms} or --max-replaced all.`
  );
}

export const withProblems = (plan: Plan, problems: readonly PlanProblem[]): Plan => ({
  ...plan,
  problems: [...problems, ...plan.problems],
});

export const isRefused = ({ problems }: Plan): boolean => problems.some(({ severity }) => severity === "error");
