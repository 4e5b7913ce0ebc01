/** The conditions of `--fail-on` that the impact statement decides. A gate that cannot tell stays shut. */
import { some } from "../common/lists";
import { counted } from "../common/outcome";
import { type Answer, type Impact, type TenantImpact, together } from "./model";

interface Gate {
  readonly of: (tenant: TenantImpact) => Answer;
  /** Goes before "for 2 tenants". */
  readonly problem: string;
  /** Follows "It is not known whether". */
  readonly unknown: string;
}

export const impactConditions = {
  // On many platforms the hosts can never be read, which must not make this condition useless there.
  quota: {
    of: ({ quota, capacity }) => (capacity.verdict === "problem" ? together([quota, capacity]) : quota),
    problem: "The peak does not fit the quota or the hosts",
    unknown: "the peak fits the quota",
  },
  capacity: {
    of: ({ capacity }) => capacity,
    problem: "The peak does not fit the hosts",
    unknown: "the peak fits the hosts",
  },
  blocked: {
    of: ({ budgets }) => budgets,
    problem: "A disruption budget blocks a drain",
    unknown: "a drain is blocked",
  },
  outage: { of: ({ outage }) => outage, problem: "There is an outage", unknown: "there is an outage" },
} satisfies Record<string, Gate>;

export type ImpactCondition = keyof typeof impactConditions;

/** @param impact Of a plan that changes some tenant. */
export function gateMessages(impact: Impact | undefined, name: ImpactCondition): string[] {
  const named = `and --fail-on names ${name}`;
  if (!impact) return [`The plan has no impact statement, ${named}. Make it without --no-impact.`];
  const { of, problem, unknown }: Gate = impactConditions[name];
  return Object.entries({ problem, unknown: `It is not known whether ${unknown}` }).flatMap(([verdict, text]) => {
    const tenants = impact.tenants.filter((tenant) => of(tenant).verdict === verdict).map(({ tenant }) => tenant);
    return tenants.length > 0 ? [`${text} for ${counted(tenants.length, "tenant")} (${some(tenants)}), ${named}.`] : [];
  });
}
