/** Joins the plans of a fleet's stacks into one. */
import { canonicalJson, sha256 } from "../../components/base/values/canonical";
import { byName } from "../common/lists";
import { joinImpacts } from "../impact/statement";
import { shortName } from "../pulumi/target";
import { commonCauses } from "./common-causes";
import type { PlanEndDates } from "./end-dates";
import { isRefused } from "./limits";
import { type Plan, type PlanFinding, totalsOf } from "./model";

export interface StackOutcome {
  readonly stack: string;
  /** Absent if its preview failed. */
  readonly id?: string;
  /** How many resources it changes. */
  readonly changes: number;
  /** Whether an error of its own keeps it from being applied. */
  readonly refused: boolean;
}

/** A plan of a whole fleet. Only a sharded one has `stacks` and `stackCount`. */
export interface FleetPlan extends Plan, PlanEndDates {
  /** The stacks that were previewed. */
  readonly stacks?: readonly StackOutcome[];
  /** How many stacks the fleet has. */
  readonly stackCount?: number;
  /** Set if the fleet has one stack, and its receipt made a preview needless. */
  readonly skipped?: true;
}

/** A warning about the platform comes from every stack, so only errors say where they are from. */
export const fromStack = (stack: string, problems: readonly PlanFinding[]): PlanFinding[] =>
  problems.map((problem) =>
    problem.severity === "error"
      ? { ...problem, subject: [stack, problem.subject].filter(Boolean).join(": ") }
      : problem,
  );

export const distinct = (problems: readonly PlanFinding[]): PlanFinding[] => [
  ...new Map(problems.map((problem) => [canonicalJson(problem), problem])).values(),
];

/** One stack's plan, as a part of the fleet's. */
export function asPart(stack: string, plan: Plan): FleetPlan {
  const outcome = { stack, id: plan.id, changes: plan.steps.length, refused: isRefused(plan) };
  return { ...plan, problems: fromStack(stack, plan.problems), stacks: [outcome] };
}

/** It depends neither on which unchanged stacks were looked at, nor on how the previews were spread over machines. */
function fleetId(root: string, stacks: readonly StackOutcome[]): string | undefined {
  const changing = stacks.filter(({ id, changes }) => id && changes > 0).map(({ stack, id }) => [stack, id]);
  if (changing.length === 0 && stacks.some(({ id }) => !id)) return undefined;
  return sha256(canonicalJson([shortName(root), changing])).slice(0, 32);
}

export function mergePlans(root: string, stackCount: number, parts: readonly FleetPlan[]): FleetPlan {
  const all = <T>(pick: (part: FleetPlan) => readonly T[], key: (item: T) => string) =>
    parts.flatMap(pick).sort((a, b) => byName(key(a), key(b)));
  const stacks = all(
    (part) => part.stacks ?? [],
    ({ stack }) => stack,
  );
  const changes = {
    tenants: all(
      (part) => part.tenants,
      ({ tenant }) => tenant,
    ),
    goldens: parts.flatMap((part) => part.goldens),
    objects: all((part) => part.objects, canonicalJson),
  };
  // A statement of only some tenants would pass for one of all.
  const impacts = parts.filter(({ tenants }) => tenants.length > 0).map(({ impact }) => impact);
  return {
    stack: root,
    id: fleetId(root, stacks),
    totals: totalsOf(changes),
    ...(impacts[0] && impacts.every((impact) => impact !== undefined) && { impact: joinImpacts(impacts) }),
    problems: distinct(parts.flatMap((part) => part.problems)),
    ...commonCauses(changes),
    ...changes,
    steps: parts.flatMap((part) => part.steps).sort((a, b) => (a.urn < b.urn ? -1 : 1)),
    stacks,
    stackCount,
  };
}

/** Whether none of the plan may be applied. An error in one stack of several holds back only that stack. */
export function stopsEverything(plan: FleetPlan): boolean {
  if (!plan.stacks) return isRefused(plan);
  const overLimit = plan.problems.some(({ source, severity }) => source === "gate" && severity === "error");
  return overLimit || (isRefused(plan) && (!plan.id || plan.stacks.every(({ refused }) => refused)));
}
