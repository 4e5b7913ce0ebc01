/** Puts the fleet's status together from a live view. */
import { keys, refOf, tenantId } from "../../components/base/kubernetes/names";
import { idOf, stackOf, tenantOf } from "../../components/live/objects";
import type { LiveTenant } from "../../components/live/tenant";
import type { LiveView } from "../../components/live/view";
import { isHibernated, whileAwake } from "../../components/model/cluster/hibernation";
import type { Pool } from "../../components/model/pool/resolve";
import type { Tenant } from "../../components/model/tenant/resolve";
import { bySelector, type Selecting } from "../common/selector";
import { matchTenants } from "../common/tenants";
import { isGolden } from "../images/goldens";
import { diagnoseCertificates } from "./certificates";
import { diagnoseControlPlane, versionsOf } from "./control-plane";
import { diagnoseDelivery } from "./credentials";
import { type Clock, type StatusFinding, first, gravestFirst, type Link, notice } from "./diagnosis";
import { diagnoseGolden } from "./disks";
import { diagnoseEdits } from "./hand-edits";
import { diagnoseAsleep, diagnoseTransition, diagnoseUnapplied } from "./hibernation";
import { type Inspection, loadForStatus } from "./inspection";
import { diagnosePool, poolFacts, type PoolFacts } from "./pools";
import { diagnoseAbsent, diagnoseAddons, diagnoseTeardown } from "./services";

export interface Health {
  readonly state: "ok" | StatusFinding["severity"];
  /** The first broken link. */
  readonly link?: Link;
}

export interface TenantStatus extends Health {
  /** `namespace/name`. */
  readonly tenant: string;
  /** The `project/stack` that last applied it. */
  readonly owner?: string;
  /** What the control plane runs. */
  readonly version?: string;
  readonly wantedVersion?: string;
  /** These two come from the fleet's files. */
  readonly ring?: string;
  readonly paused?: true;
  /** Present if its control plane is. */
  readonly hibernated?: true;
  readonly pools: (PoolFacts & Health)[];
}

export interface Status {
  readonly tenants: TenantStatus[];
  /** The gravest first. */
  readonly problems: StatusFinding[];
  /** What could not be read, and so was not judged. */
  readonly unchecked: { readonly what: string; readonly reason: string }[];
}

const healthOf = (diagnoses: readonly StatusFinding[]): Health => {
  const found = first(diagnoses);
  return { state: found?.severity ?? "ok", link: found?.link };
};

const defined = <T>(items: readonly (T | undefined)[]): T[] => items.filter((item) => item !== undefined);

const notApplied = (what: string) =>
  notice("not-applied", `The ${what} is in the fleet's files and not on the cluster.`, "Run `talos-fleet up`.");

/** A pool that `up` held back has no object that could tell why. */
async function absentPool(inspection: Inspection, pool: Pool, shared: StatusFinding | undefined, isNew: boolean) {
  const golden = pool.machine.clone?.golden;
  const awaited = golden && (!pool.catalog?.managed || inspection.view.find("DataVolume", golden));
  const cause = first([awaited ? await diagnoseGolden(inspection, golden) : undefined, shared]);
  const facts: PoolFacts = {
    name: pool.name,
    version: pool.version,
    talosVersion: pool.machine.flavour.version,
    minReplicas: pool.settings.minReplicas,
    maxReplicas: pool.settings.maxReplicas,
    workers: { desired: whileAwake(pool.cluster, pool.settings.minReplicas), current: 0, ready: 0, upToDate: 0 },
    rollout: "absent",
  };
  return { facts, diagnoses: isNew ? [] : [cause ?? notApplied("pool")] };
}

/** What stands between every one of the tenant's workers and its API. */
async function diagnoseShared(inspection: Inspection, running: LiveTenant) {
  const { ref: tenant, cluster } = running;
  if (!cluster || cluster.metadata.deletionTimestamp)
    return { cause: await diagnoseTeardown(inspection, tenant), rest: [] };
  const certificates = defined(diagnoseCertificates(inspection, tenant));
  const ofApi = isHibernated(running.controlPlane)
    ? await diagnoseAsleep(inspection, running)
    : (diagnoseTransition(inspection, running) ??
      (await diagnoseControlPlane(inspection, running)) ??
      (stackOf(cluster) ? diagnoseDelivery(inspection, tenant, cluster) : undefined));
  const cause = first([...certificates.filter(({ severity }) => severity !== "warning"), ofApi]);
  return { cause, rest: certificates.filter((diagnosis) => diagnosis !== cause) };
}

async function describeTenant(inspection: Inspection, id: string, declared: Tenant | undefined) {
  const tenant = refOf(id);
  const live = inspection.view.tenant(tenant);
  const { cluster, pools: livePools } = live;
  const { cause, rest } = await diagnoseShared(inspection, live);
  const editsOf = (pool: string | undefined) =>
    defined(
      inspection.view
        .everything(tenant)
        .filter(({ metadata }) => metadata.labels?.[keys.pool] === pool)
        .map(diagnoseEdits),
    );

  const isLive = (pool: Pool) => livePools.some(({ name }) => name === pool.name);
  const pools = await Promise.all([
    ...livePools.map(async (pool) => {
      const facts = poolFacts(pool.deployment);
      return {
        facts,
        diagnoses: [...(await diagnosePool(inspection, tenant, pool, cause)), ...editsOf(facts.name)],
      };
    }),
    ...(declared?.pools ?? [])
      .filter((pool) => !isLive(pool))
      .map((pool) => absentPool(inspection, pool, cause, !cluster)),
  ]);

  const absent = declared && (cluster ? diagnoseAbsent(inspection, declared, cluster) : notApplied("tenant"));
  const hibernated = isHibernated(live.controlPlane);
  const own = defined([
    cause,
    ...rest,
    hibernated ? undefined : diagnoseAddons(inspection, tenant),
    ...editsOf(undefined),
    absent,
    declared && diagnoseUnapplied(declared, live),
  ]);
  const problems: StatusFinding[] = [
    ...own.map((diagnosis) => ({ tenant: id, ...diagnosis })),
    ...pools.flatMap(({ facts, diagnoses }) =>
      diagnoses.filter((it) => it !== cause).map((diagnosis) => ({ tenant: id, pool: facts.name, ...diagnosis })),
    ),
  ];
  const { running, wanted } = versionsOf(live.controlPlane);
  const status: TenantStatus = {
    tenant: id,
    owner: stackOf(cluster) ?? stackOf(livePools[0]?.deployment),
    version: running,
    wantedVersion: wanted,
    ...(declared?.ring && { ring: declared.ring }),
    ...(declared?.paused && { paused: true }),
    ...(hibernated && { hibernated }),
    ...healthOf(problems),
    pools: pools.map(({ facts, diagnoses }) => ({
      ...facts,
      ...healthOf(cluster ? diagnoses : [...diagnoses, ...own]),
    })),
  };
  return cluster || problems.length > 0 ? { status, problems } : undefined;
}

export interface StatusRequest extends Selecting {
  /** Each `name` or `namespace/name`. If there are none, every tenant and every golden. */
  readonly only?: readonly string[];
  /** The tenants of a stack's files, so that those which are missing can be told. */
  readonly declared?: readonly Tenant[];
}

/** It loads what it needs into the view, which the caller may go on to use. */
export async function describeFleet(
  view: LiveView,
  clock: Clock,
  { only = [], selector, declared = [] }: StatusRequest = {},
): Promise<Status> {
  await loadForStatus(view);
  const inspection = { view, clock };
  const inFiles = new Map(declared.map((tenant) => [tenantId(tenant.controlPlane.cluster), tenant]));
  const labelled = view
    .everything()
    .filter(({ metadata }) => metadata.labels?.[keys.tenant])
    .map(tenantOf);
  const all = [...new Set([...defined(labelled), ...inFiles.keys()])].sort();
  const named = only.length > 0 ? [...new Set(only.flatMap((given) => matchTenants(all, given)))] : all;
  const clusters = new Map(view.all("Cluster").map((cluster) => [idOf(cluster), cluster.metadata]));
  // What runs counts, as it does for kubectl. The files speak for a tenant that is not there yet.
  const ids = bySelector(
    named,
    { selector },
    (id) => (clusters.get(id) ?? inFiles.get(id)?.controlPlane.cluster)?.labels,
  );

  const goldens = only.length > 0 || selector !== undefined ? [] : view.all("DataVolume").filter(isGolden);
  const ofGoldens = goldens.map(async (golden) => [
    golden.metadata.deletionTimestamp ? undefined : await diagnoseGolden(inspection, golden.metadata),
    diagnoseEdits(golden),
  ]);
  const described = defined(await Promise.all(ids.map((id) => describeTenant(inspection, id, inFiles.get(id)))));
  return {
    tenants: described.map(({ status }) => status),
    problems: gravestFirst([
      ...defined((await Promise.all(ofGoldens)).flat()),
      ...described.flatMap(({ problems }) => problems),
    ]),
    unchecked: [...view.unread].map(([what, reason]) => ({ what, reason })),
  };
}
