/** What keeps a plain `up` from doing what a rollout was told not to do, or stopped short of. */
import { ifReadable, unreadable } from "../../components/live/errors";
import { some } from "../../operations/common/lists";
import { gate } from "../../operations/plan/limits";
import { type Plan, type PlanProblem, poolsOf } from "../../operations/plan/model";
import type { StackTarget } from "../../operations/pulumi/target";
import { type Mark, readMarks } from "../../operations/rollout/marks";
import { readMembers } from "./members";
import type { Member } from "./waves";

export function heldBack(plan: Plan, members: readonly Member[], marks: ReadonlyMap<string, Mark>): PlanProblem[] {
  const rolled = new Set(poolsOf(plan).flatMap(({ tenant, action }) => (action === "rolled" ? [tenant] : [])));
  const those = (wanted: (member: Member) => boolean) => members.filter(wanted).map(({ tenant }) => tenant);
  const paused = those((member) => member.paused && rolled.has(member.tenant));
  const wave = those((member) => !member.paused && marks.has(member.tenant));
  const beyond = those(({ tenant }) => rolled.has(tenant) && !marks.has(tenant));
  const override = "or pass --ignore-rollout.";
  return [
    ...(paused.length > 0
      ? gate(
          "paused",
          `The plan replaces workers of paused tenants: ${some(paused)}. Apply the rest with \`talos-fleet rollout\`, ` +
            `remove \`paused\`, ${override}`,
        )
      : []),
    ...(wave.length > 0 && beyond.length > 0
      ? gate(
          "rollout",
          `A rollout has not finished its wave of ${some(wave)}, and the plan replaces workers beyond it, of ` +
            `${some(beyond)}. Go on with \`talos-fleet rollout\`, ${override}`,
        )
      : []),
  ];
}

export async function rolloutProblems({ fleetPath, live }: StackTarget, plan: Plan): Promise<PlanProblem[]> {
  const fleet = plan.totals.pools.rolled > 0 ? readMembers(fleetPath) : undefined;
  if (!fleet) return [];
  // Credentials that cannot list Clusters cannot have run a rollout either.
  const marks = await ifReadable(readMarks(live));
  return heldBack(plan, fleet.members, marks === unreadable ? new Map() : marks);
}
