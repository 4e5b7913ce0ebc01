/** One look at the tenants of a wave, judged as `status` judges them. */
import { refOf } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import type { LivePool } from "../../components/live/tenant";
import { LiveView, ours } from "../../components/live/view";
import { groupBy } from "../common/lists";
import { templateChanges } from "../plan/rollout";
import { Clock, type StatusFinding } from "../status/diagnosis";
import type { Inspection } from "../status/inspection";
import { diagnoseMachines } from "../status/machines";
import { poolFacts } from "../status/pools";
import { describeFleet } from "../status/report";
import { type Unready, unreadyAddons } from "./addons";
import { beforeOf } from "./before";

export interface Look {
  /** What is wrong for good, or has taken too long. */
  readonly broken: readonly StatusFinding[];
  /** What is still under way. */
  readonly waiting: readonly string[];
  /** The addons that are not ready, but for those that were not before the wave either. */
  readonly addons: readonly Unready[];
  /** By the UIDs of their Machines, with the time at which each last became ready. */
  readonly workers: Readonly<Record<string, { readonly tenant: string; readonly readySince?: string }>>;
}

/** For a moment after an update, a pool's counters may still take its old workers for current ones. */
export const hasOldWorkers = ({ deployment, sets }: Pick<LivePool, "deployment" | "sets">): boolean =>
  sets.some((set) => templateChanges(set, deployment).length > 0 && (set.spec?.replicas || set.status?.replicas));

async function lookAtTenant(inspection: Inspection, id: string, all: StatusFinding[], proven: ReadonlySet<string>) {
  const tenant = inspection.view.tenant(refOf(id));
  const pools = tenant.pools.flatMap((pool) => {
    const { name, rollout, workers } = poolFacts(pool.deployment);
    if (rollout === "complete" && !hasOldWorkers(pool)) return [];
    return [`${id} pool ${name}: ${workers.upToDate} of ${workers.desired} up to date, ${workers.ready} ready`];
  });
  // Addons are judged against what they were before the wave. Without a note of that, none is the wave's fault.
  const before = beforeOf(tenant.cluster);
  const addons = before ? unreadyAddons(inspection.view, tenant.ref) : [];
  const problems = all.filter((problem) => problem.tenant === id && problem.link !== "addon");
  const machines = tenant.machines.filter(({ leaving }) => !leaving);
  const relapses = tenant.pools.map(async ({ name, machines: own }): Promise<StatusFinding[]> => {
    const watched = own.filter(({ object, leaving }) => !leaving && proven.has(object.metadata.uid));
    const found = await diagnoseMachines({ inspection, tenant: tenant.ref, config: undefined }, watched);
    return found ? [{ tenant: id, pool: name, ...found, severity: "error" }] : [];
  });
  const relapsed = (await Promise.all(relapses)).flat();
  const errors = problems.filter(({ severity }) => severity === "error");
  const slow = problems.filter(({ severity }) => severity === "waiting").map(({ message }) => `${id}: ${message}`);
  return {
    broken: errors.length > 0 ? errors : relapsed,
    waiting: pools.length > 0 ? pools : slow,
    addons: addons
      .filter(({ title }) => !before?.unready.includes(title))
      .map((addon) => ({ ...addon, finding: { tenant: id, ...addon.finding } })),
    workers: machines.map(
      ({ object, node }) =>
        [object.metadata.uid, { tenant: id, readySince: node?.readiness?.lastTransitionTime }] as const,
    ),
  };
}

/**
 * It reads only the wave's namespaces, however large the fleet.
 * @param proven Machines that have been well. They get no patience, or a health check could replace one unnoticed.
 */
export async function lookAtWave(
  live: LiveCluster,
  tenants: readonly string[],
  patience: number,
  proven: ReadonlySet<string>,
): Promise<Look> {
  const cluster = new LiveView(live);
  const clock = new Clock(Date.now(), patience);
  const byNamespace = [...groupBy(tenants, (id) => refOf(id).namespace)].map(async ([namespace, ids]) => {
    const view = cluster.in(namespace);
    const { problems } = await describeFleet(view, clock);
    // `status` can do without the addons, but here one that cannot be read must not pass for ready.
    await view.load({ MachineSet: {}, HelmRelease: ours, Deployment: ours });
    return Promise.all(ids.map((id) => lookAtTenant({ view, clock }, id, problems, proven)));
  });
  const looks = (await Promise.all(byNamespace)).flat();
  return {
    broken: looks.flatMap((look) => look.broken),
    waiting: looks.flatMap((look) => look.waiting),
    addons: looks.flatMap((look) => look.addons),
    workers: Object.fromEntries(looks.flatMap((look) => look.workers)),
  };
}
