/** The limits: conditions on which a plan that could be applied is refused all the same. */
import { checkOptions, someOf } from "../common/options";
import { counted } from "../common/outcome";
import { gateMessages, type ImpactCondition, impactConditions } from "../impact/gates";
import { type Plan, type PlanFinding, poolsOf, shrinks } from "./model";

const count = <T>(items: readonly T[], wanted: (item: T) => boolean) => items.filter(wanted).length;

/** For each name of `--fail-on` that a diff can judge too, how many there are of what. */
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

export type Condition = keyof typeof conditions | ImpactCondition;

export const conditionNames = Object.keys({ ...conditions, ...impactConditions });

const isOfImpact = (name: Condition): name is ImpactCondition => name in impactConditions;

export const defaultMaxReplaced = 20;

/** An error of a limit, or nothing without a message. */
export const refusal = (rule: string, message: string | undefined): PlanFinding[] =>
  message ? [{ severity: "error", source: "gate", rule, message }] : [];

export function failOnProblems(plan: Plan, failOn: readonly Condition[]): PlanFinding[] {
  checkOptions({ failOn }, { failOn: someOf(plan.compared ? Object.keys(conditions) : conditionNames) });
  return failOn.flatMap((name) => {
    if (isOfImpact(name)) {
      const messages = plan.tenants.length > 0 ? gateMessages(plan.impact, name) : [];
      return messages.flatMap((message) => refusal("fail-on", message));
    }
    const [found, noun] = conditions[name](plan);
    return found > 0 ? refusal("fail-on", `The plan has ${counted(found, noun)}, and --fail-on names ${name}.`) : [];
  });
}

export function limitProblem({ totals: { replacedVms, live } }: Plan, limit: number): string | undefined {
  if (replacedVms <= limit) return undefined;
  return (
    `The plan replaces ${live ? "" : "up to "}${counted(replacedVms, "VM")}, and the limit is ${limit}. Apply it in ` +
    `waves with \`talos-fleet rollout\`, or pass --max-replaced ${replacedVms} or --max-replaced all.`
  );
}

export const withProblems = <P extends Plan>(plan: P, problems: readonly PlanFinding[]): P => ({
  ...plan,
  problems: [...problems, ...plan.problems],
});

export const isRefused = ({ problems }: Plan): boolean => problems.some(({ severity }) => severity === "error");
