/** Puts a preview's steps in the terms that the impact statement needs. */
import { keys } from "../../components/base/kubernetes/names";
import { parseDuration } from "../../components/base/values/duration";
import { referenceIn } from "../../components/live/objects";
import type { Fleet } from "../../components/model/fleet/load";
import { nextWindow } from "../../components/model/maintenance/calendar";
import type { Member } from "../../components/model/rollout/member";
import { groupBy } from "../common/lists";
import type { NextWindow } from "../impact/model";
import type { Edit, PoolSubject, Subject } from "../impact/subject";
import { type Step, unknown } from "../pulumi/events";
import { type Changes, changesSpecOf, type PoolChange, shrinks } from "./model";
import { deploymentOf, isClusterApi, objectOf, ownersOf } from "./owners";
import { limitsOf } from "./pools";

const bearsOnImpact = ({ op, type }: Step) =>
  op !== "same" && /:(MachineDeployment|KamajiControlPlane|Deployment|KubevirtMachineTemplate)(Patch)?$/.test(type);

/** The tenant that a step gives a new template, which is the first sign of new workers. */
export function expectedTenant(step: Step): string | undefined {
  const isTemplate = step.op !== "same" && step.after && /(Machine|Config)Template(Patch)?$/.test(step.type);
  return isTemplate ? ownersOf([])(step)?.tenant : undefined;
}

function poolSubject(change: PoolChange, steps: readonly Step[]): PoolSubject[] {
  const { pool, action, scale, vms } = change;
  const step = steps.find(({ op }) => op === "delete") ?? steps[0];
  if (!step || ((action === "changed" || action === "adopted") && !scale)) return [];
  const deployment = deploymentOf(step);
  const { metadata, spec } = deployment;
  const machine = spec?.template?.spec;
  const atFirst = Number(spec?.replicas ?? metadata.annotations?.[keys.minSize] ?? 1) || 0;
  const kept = action === "changed" || action === "adopted" ? "scaled" : action;
  const subject: PoolSubject = {
    pool,
    address: { namespace: metadata.namespace, name: metadata.name },
    action: step.op === "replace" ? "recreated" : kept,
    outdated: vms?.names,
    size: action === "created" || step.op === "replace" ? atFirst : scale?.to,
    shrinks: action === "deleted" || shrinks(change),
    limits: limitsOf(deployment),
    // To Cluster API, zero is no limit.
    drainSeconds:
      Number(machine?.deletion?.nodeDrainTimeoutSeconds ?? parseDuration(machine?.nodeDrainTimeout ?? "")) || undefined,
    template: referenceIn(deployment, machine?.infrastructureRef),
  };
  return [subject];
}

function windowOf(member: Member | undefined, now: number): NextWindow {
  if (!member?.maintenance) return { state: member ? "any" : "unknown" };
  const { open, start, end } = nextWindow(member.maintenance, now);
  const time = (at: number | undefined) => (at === undefined ? undefined : new Date(at).toISOString());
  const { timeZone } = member.maintenance;
  return { state: open ? "open" : "later", opens: time(open ? undefined : start), closes: time(end), timeZone };
}

const editOf = (step: Step): Edit => ({
  before: step.before && objectOf(step, "before"),
  after: step.after && objectOf(step, "after"),
  replaced: step.op === "replace",
});

/** A program may give a component the output of a resource that does not exist yet. */
function hasUnknowns(step: Step): boolean {
  const { metadata, spec } = objectOf(step);
  return JSON.stringify([metadata.namespace, metadata.annotations?.[keys.minSize], spec]).includes(unknown);
}

interface Setting {
  /** The tenants that the program declares. */
  readonly members: readonly Member[];
  readonly fleet?: Fleet;
  readonly now?: number;
}

export function subjectsOf(
  steps: readonly Step[],
  changes: Changes,
  { members, fleet, now = Date.now() }: Setting,
): Subject[] {
  const ownerOf = ownersOf([]);
  const byTenant = groupBy(steps.filter(bearsOnImpact), (step) => ownerOf(step)?.tenant);
  const declared = new Map(members.map((member) => [member.tenant, member]));
  return changes.tenants.map((change) => {
    const { tenant, action, pools } = change;
    const own: readonly Step[] = byTenant.get(tenant) ?? [];
    const deployments = groupBy(
      own.filter((step) => isClusterApi(step, "MachineDeployment")),
      (step) => ownerOf(step)?.pool,
    );
    const member = declared.get(tenant);
    return {
      tenant,
      action,
      pools: pools.flatMap((pool) => poolSubject(pool, deployments.get(pool.pool) ?? [])),
      edits: own.filter((step) => !isClusterApi(step, "MachineDeployment")).map(editOf),
      changesAddons: changesSpecOf(change, "HelmRelease"),
      incomplete: own.some(hasUnknowns),
      ring: member?.ring,
      paused: member?.paused,
      window: windowOf(member, now),
      cpuRatio: fleet?.platform?.allocationRatios.cpu,
    };
  });
}
