/** A fleet's tenants, whether they are written in files or in code, and how to preview only some of them. */
import { existsSync } from "node:fs";
import { canonicalJson, sha256 } from "../../components/base/values/canonical";
import { loadFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import type { Member } from "../../components/model/rollout/member";
import { memberOf } from "../../components/model/tenant/member";
import type { Declared } from "../plan/members";
import type { Planned, PlanSettings } from "../plan/planner";
import type { StackTarget } from "../pulumi/target";
import { codeDigest, runsFleetProgram } from "../shards/code";

/** What each program that was previewed has declared. */
export const declaredIn = ({ stacks, declared }: Planned): Declared[] =>
  (stacks ? stacks.runs.map((run) => run.declared) : [declared]).filter((each) => each !== undefined);

/** The files speak for the stacks that were skipped. A tenant that is put together from the smaller components has no ring. */
export function membersOf(planned: Planned): Member[] {
  const declared = declaredIn(planned);
  const deleted = new Set(
    planned.plan.tenants.filter(({ action }) => action === "deleted").map(({ tenant }) => tenant),
  );
  const all = [
    ...declared
      .flatMap(({ targets }) => [...targets.keys()])
      .filter((tenant) => !deleted.has(tenant))
      .map((tenant) => ({ tenant, paused: false })),
    ...(planned.stacks?.layout.fleet.tenants.map(({ tenant }) => memberOf(tenant)) ?? []),
    ...declared.flatMap(({ members }) => members),
  ];
  return [...new Map<string, Member>(all.map((member) => [member.tenant, member])).values()];
}

/**
 * The settings for a plan of a part of `whole`, or undefined if that part is empty.
 * @param pick The URN patterns that are wanted of one stack.
 */
export function narrowed(
  whole: Planned,
  pick: (declared: Declared) => readonly string[],
): Pick<PlanSettings, "targets" | "only"> | undefined {
  const targets = declaredIn(whole).flatMap(pick);
  const runs = whole.stacks?.runs.filter(({ declared }) => declared && pick(declared).length > 0);
  return targets.length > 0 ? { targets, only: runs?.map(({ member }) => member.stack) } : undefined;
}

/** Changes with any edit that bears on a rollout. Undefined if the fleet's files have an error. */
export function fleetDigest({ fleetPath, projectDir }: StackTarget): string | undefined {
  const code = runsFleetProgram(projectDir) ? undefined : codeDigest(projectDir);
  if (!existsSync(fleetPath)) return sha256(canonicalJson({ code }));
  const { fleet } = loadFleet(fleetPath);
  const members = fleet?.tenants.map(({ tenant }) => memberOf(tenant));
  return fleet && sha256(canonicalJson({ code, members, objects: renderFleet(fleet) }));
}
