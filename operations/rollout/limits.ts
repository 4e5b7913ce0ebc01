/** The limits that keep a plain `up` from going past a pause, a ring, an unfinished rollout or a closed window. */
import { ifReadable, unreadable } from "../../components/live/errors";
import { nextWindow, openingText } from "../../components/model/maintenance/calendar";
import type { Member } from "../../components/model/rollout/member";
import type { WindowOptions } from "../change/window";
import { some } from "../common/lists";
import { refusal } from "../plan/limits";
import { type Plan, type PlanFinding, poolsOf } from "../plan/model";
import type { Planned } from "../plan/planner";
import type { StackTarget } from "../pulumi/target";
import { disturbedBy } from "./disturbance";
import { readMarks } from "./marks";
import { membersOf } from "./members";
import { mends, readReverted } from "./revert";
import { declaredRings } from "./rings";
import type { Leftovers } from "./schedule";

export interface Overrides extends WindowOptions {
  /** Replaces workers of paused or reverted tenants, of several rings at once, or during an unfinished rollout. */
  readonly ignoreRollout?: boolean;
}

export function heldBack(plan: Plan, members: readonly Member[], { marks, reverted }: Leftovers): PlanFinding[] {
  const rolled = new Set(poolsOf(plan).flatMap(({ tenant, action }) => (action === "rolled" ? [tenant] : [])));
  const those = (wanted: (member: Member) => boolean) => members.filter(wanted).map(({ tenant }) => tenant);
  const paused = those((member) => member.paused && rolled.has(member.tenant));
  const wave = those((member) => !member.paused && marks.has(member.tenant));
  const beyond = those(({ tenant }) => rolled.has(tenant) && !marks.has(tenant));
  const undone = plan.tenants.flatMap((change) => {
    const back = reverted.get(change.tenant);
    const touched = change.pools.some(({ pool, action }) => action === "rolled" && back?.pools.includes(pool));
    return back && touched && !mends(change, back) ? change.tenant : [];
  });
  const disturbed = disturbedBy(plan);
  const rings = new Set(members.filter(({ tenant }) => disturbed.has(tenant)).map(({ ring }) => ring ?? "(none)"));

  const override = "or pass --ignore-rollout.";
  const limits: [string, boolean, string][] = [
    [
      "paused",
      paused.length > 0,
      `The plan replaces workers of paused tenants: ${some(paused)}. Apply the rest with \`talos-fleet rollout\`, ` +
        `remove \`paused\`, ${override}`,
    ],
    [
      "rollout",
      wave.length > 0 && beyond.length > 0,
      `A rollout has not finished its wave of ${some(wave)}, and the plan replaces workers beyond it, of ` +
        `${some(beyond)}. Go on with \`talos-fleet rollout\`, ${override}`,
    ],
    [
      "reverted",
      undone.length > 0,
      `The plan gives ${some(undone)} the templates again that a rollout has taken back. Mend or take back that ` +
        `change in the same edit, run \`talos-fleet rollout --retry\`, ${override}`,
    ],
    [
      "rings",
      rings.size > 1 && declaredRings(members).length > 0,
      `The plan disturbs tenants of several rings at once: ${some([...rings])}. Apply it ring by ring with ` +
        `\`talos-fleet rollout\`, ${override}`,
    ],
  ];
  return limits.flatMap(([rule, holds, message]) => (holds ? refusal(rule, message) : []));
}

export function outsideWindows(plan: Plan, members: readonly Member[], now: number): PlanFinding[] {
  const disturbed = disturbedBy(plan);
  const closed = members
    .filter(({ tenant }) => disturbed.has(tenant))
    .flatMap(({ tenant, maintenance }) => {
      const next = nextWindow(maintenance, now);
      return next.open ? [] : `${tenant}: its window opens on ${openingText(next, maintenance?.timeZone)}.`;
    });
  const lines = [
    "The plan disturbs tenants outside their maintenance windows. Leave them to `talos-fleet rollout`, which waits " +
      "for each window, or pass --ignore-windows.",
    ...closed.slice(0, 10),
    ...(closed.length > 10 ? [`And ${closed.length - 10} more.`] : []),
  ];
  return closed.length > 0 ? refusal("window", lines.join("\n")) : [];
}

export async function rolloutProblems(
  { live }: StackTarget,
  planned: Planned,
  { ignoreRollout, ignoreWindows }: Overrides,
): Promise<PlanFinding[]> {
  const { plan } = planned;
  if (plan.tenants.length === 0) return [];
  const members = membersOf(planned);
  const reads = !ignoreRollout && plan.totals.pools.rolled > 0;
  // Credentials that cannot list Clusters cannot have run a rollout either.
  const found = reads ? await ifReadable(Promise.all([readMarks(live), readReverted(live)])) : unreadable;
  const leftovers: Leftovers =
    found === unreadable ? { marks: new Map(), reverted: new Map() } : { marks: found[0], reverted: found[1] };
  return [
    ...(ignoreRollout ? [] : heldBack(plan, members, leftovers)),
    ...(ignoreWindows ? [] : outsideWindows(plan, members, Date.now())),
  ];
}
