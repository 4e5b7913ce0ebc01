import { devNull } from "node:os";
import { parse, resolve } from "node:path";
import { formatProblem, isError, type Problem } from "../../components/base/checks/problems";
import type { Fleet } from "../../components/model/fleet/load";
import { CannotRun } from "../common/outcome";
import { availabilityProblems } from "../plan/availability";
import { withClasses } from "../plan/classes";
import { type Condition, failOnProblems, withProblems } from "../plan/limits";
import { type Plan, totalsOf } from "../plan/model";
import { fleetProblem } from "../plan/problems";
import { compareFleets } from "./compare";
import { hazardRefusals } from "./hazards";
import { pairTenants } from "./pairs";
import { goldenRefusals, moveWarnings, tenantRefusals } from "./refusals";
import { loadSides, type Side } from "./sides";
import { unknownsOf } from "./unknowns";

export interface DiffOptions {
  /** The fleet that is taken to be deployed: a path, `REVISION:PATH`, or a git revision with the other side's path. */
  readonly old: string;
  /** The edited fleet, in the same forms. */
  readonly new: string;
  /** Refuses a change that has any of these. */
  readonly failOn?: readonly Condition[];
}

/** A plan that was worked out from files. It has no `id`, so `up` cannot take it. */
export type Diff = Plan & Required<Pick<Plan, "compared">>;

const mostQuoted = 20;

function unfit({ name, problems }: Side): CannotRun {
  const errors = problems.filter(isError).map(formatProblem);
  const more = errors.length > mostQuoted ? [`and ${errors.length - mostQuoted} more`] : [];
  const head = `The old fleet ${name} has errors, so it cannot be what is deployed. Give the last one that was applied.`;
  return new CannotRun([head, ...errors.slice(0, mostQuoted), ...more].join("\n"));
}

/** For a new fleet with errors. */
function notCompared(stack: string, names: { old: string; new: string }, problems: readonly Problem[]): Diff {
  const none = { tenants: [], goldens: [], objects: [] };
  const compared = { ...names, complete: false, unknown: [] };
  return { stack, compared, totals: totalsOf(none), problems: problems.map(fleetProblem), ...none, steps: [] };
}

/** @param old A fleet with no errors. */
export function diffLoaded(old: Pick<Side, "name" | "path"> & { readonly fleet: Fleet }, next: Side): Diff {
  // Stack S reads stacks/S unless its config says otherwise.
  const stack = parse(resolve(next.path === devNull ? old.path : next.path)).name;
  const names = { old: old.name, new: next.name };
  if (!next.fleet) return notCompared(stack, names, next.problems);
  const pairs = pairTenants(old.fleet, next.fleet);
  const stamped = pairs.flatMap(({ pools }) => pools.flatMap(({ errors }) => errors.map(next.named)));
  if (stamped.length > 0) return notCompared(stack, names, [...stamped, ...next.problems]);

  const { steps, ...compared } = compareFleets(old.fleet, next.fleet, pairs);
  const changes = withClasses(compared, next.fleet, old.fleet);
  const changed = new Set(changes.tenants.map(({ tenant }) => tenant));
  return {
    stack,
    compared: { ...names, complete: true, unknown: unknownsOf(old.fleet, next.fleet, pairs, changes) },
    totals: totalsOf(changes),
    problems: [
      ...goldenRefusals(old.fleet, next.fleet),
      ...pairs.filter(({ id }) => changed.has(id)).flatMap(tenantRefusals),
      ...hazardRefusals(next.fleet, pairs, changes, next.named),
      ...pairs.flatMap(moveWarnings),
      ...availabilityProblems(changes),
      ...next.problems.map(fleetProblem),
    ],
    ...changes,
    steps,
  };
}

/**
 * `talos-fleet diff`: what `makePlan` would say of the new fleet if the old one were deployed, as far as their files
 * tell. It needs no cluster, backend or Pulumi. A change that would be refused has an error among its `problems`.
 * @throws CannotRun if a side cannot be read, or the old one has an error.
 */
export function diffFleets(options: DiffOptions): Diff {
  const [old, next] = loadSides(options.old, options.new);
  if (!old.fleet) throw unfit(old);
  const diff = diffLoaded({ ...old, fleet: old.fleet }, next);
  return withProblems(diff, failOnProblems(diff, options.failOn ?? []));
}
