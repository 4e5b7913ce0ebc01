/** Which hazards a change brings in, and how they are refused. It needs no engine, so `diff` judges by it too. */
import type { Hazard } from "../base/checks/hazards";
import { formatProblem, type Problem, type Remark } from "../base/checks/problems";
import type { Manifest } from "../base/kubernetes/manifest";
import { type Brings, evidence } from "./hazard-evidence";

/** A hazard, tied to where it was written. */
export interface LocatedHazard extends Hazard {
  readonly problem: Problem;
  /** The pool that has it. Without one, it is the whole tenant's. */
  readonly pool?: string;
}

/** @param hazards Those under `nodeGroups.<name>` become that pool's. */
export const located = (hazards: readonly Hazard[], locate: (finding: Remark) => Problem): LocatedHazard[] =>
  hazards.map((hazard) => ({
    ...hazard,
    problem: locate(hazard),
    pool: hazard.path[0] === "nodeGroups" ? hazard.path[1]?.toString() : undefined,
  }));

const asErrors = (hazards: readonly LocatedHazard[]) =>
  hazards.map(({ problem }) => formatProblem({ ...problem, severity: "error" })).join("\n");

export const bearsOnPool = ({ pool, rule }: LocatedHazard, name: string): boolean =>
  pool ? pool === name : evidence[rule]?.MachineDeployment !== undefined;

/** @param before Absent for an object that is new. */
export const broughtBy = (
  hazards: readonly LocatedHazard[],
  before: Manifest | undefined,
  after: Manifest,
): LocatedHazard[] =>
  hazards.filter(
    ({ rule, pool, offending }) =>
      (pool && !before) || (evidence[rule]?.[after.kind] as Brings | undefined)?.(before, after, offending),
  );

export function tenantRefusal(heading: string, hazards: readonly LocatedHazard[]): string {
  const rules = [...new Set(hazards.map(({ rule }) => rule))].join(", ");
  return `${heading}:\n${asErrors(hazards)}\nIf you mean to do this, give the tenant ignoreRules: [${rules}].`;
}

/** Of a catalog's hazards, all but those of another entry of `images`. */
export const ofGolden = (hazards: readonly LocatedHazard[], index: number): LocatedHazard[] =>
  hazards.filter(({ path }) => path[0] !== "images" || path[1] === index);

export const goldenRefusal = (golden: string, hazards: readonly LocatedHazard[]): string =>
  `Golden ${golden} is new, and would not work:\n${asErrors(hazards)}`;
