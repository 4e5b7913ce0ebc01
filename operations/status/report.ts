/** Puts the fleet's status together from a snapshot. */
import type { LiveObject } from "../../components/live/cluster";
import { stackOf } from "../../components/live/objects";
import type { Pool } from "../../components/model/pool/resolve";
import type { Tenant } from "../../components/model/tenant/resolve";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys, tenantId } from "../../components/base/kubernetes/names";
import { isGolden } from "../images/goldens";
import { matchTenants } from "../common/tenants";
import { diagnoseCertificates } from "./certificates";
import { diagnoseControlPlane, planeOf, versionsOf } from "./control-plane";
import { diagnoseDelivery } from "./credentials";
import { type Diagnosis, first, gravestFirst, type Link, notice } from "./diagnosis";
import { diagnoseGolden } from "./disks";
import { diagnoseEdits } from "./hand-edits";
import { diagnosePool, type PoolFacts, poolFacts } from "./pools";
import { diagnoseAbsent, diagnoseAddons, diagnoseTeardown } from "./services";
import { type Snapshot, tenantOf } from "../../cli/status/snapshot";

export interface Health {
  readonly state: "ok" | Diagnosis["severity"];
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
  readonly pools: (PoolFacts & Health)[];
}

export interface StatusProblem extends Diagnosis {
  /** Neither is set for a golden's own problem. */
  readonly tenant?: string;
  readonly pool?: string;
}

export interface Status {
  readonly tenants: TenantStatus[];
  /** The gravest first. */
  readonly problems: StatusProblem[];
  /** What could not be read, and so was not judged. */
  readonly unchecked: { readonly what: string; readonly reason: string }[];
}

const healthOf = (diagnoses: readonly Diagnosis[]): Health => {
  const found = first(diagnoses);
  return { state: found?.severity ?? "ok", link: found?.link };
};

const defined = <T>(items: readonly (T | undefined)[]): T[] => items.filter((item) => item !== undefined);

const notApplied = (what: string) =>
  notice("not-applied", `The ${what} is in the fleet's files and not on the cluster.`, "Run `talos-fleet up`.");

/** A pool that `up` held back has no object that could tell why. */
async function absentPool(snapshot: Snapshot, pool: Pool, shared: Diagnosis | undefined, isNew: boolean) {
  const golden = pool.machine.clone?.golden;
  const awaited = golden && (!pool.catalog?.managed || snapshot.find("DataVolume", golden));
  const cause = first([awaited ? await diagnoseGolden(snapshot, golden) : undefined, shared]);
  const facts: PoolFacts = {
    name: pool.name,
    version: pool.version,
    talosVersion: pool.machine.flavour.version,
    minReplicas: pool.settings.minReplicas,
    maxReplicas: pool.settings.maxReplicas,
    workers: { desired: pool.settings.minReplicas, current: 0, ready: 0, upToDate: 0 },
    rollout: "absent",
  };
  return { facts, diagnoses: isNew ? [] : [cause ?? notApplied("pool")] };
}

/** What stands between every one of the tenant's workers and its API. */
async function diagnoseShared(snapshot: Snapshot, tenant: ClusterRef, cluster: LiveObject | undefined) {
  if (!cluster || cluster.metadata.deletionTimestamp)
    return { cause: await diagnoseTeardown(snapshot, tenant), rest: [] };
  const certificates = defined(diagnoseCertificates(snapshot, tenant));
  const cause = first([
    ...certificates.filter(({ severity }) => severity !== "warning"),
    (await diagnoseControlPlane(snapshot, cluster)) ??
      (stackOf(cluster) ? diagnoseDelivery(snapshot, tenant, cluster) : undefined),
  ]);
  return { cause, rest: certificates.filter((diagnosis) => diagnosis !== cause) };
}

async function describeTenant(snapshot: Snapshot, id: string, declared: Tenant | undefined) {
  const [namespace = "", name = ""] = id.split("/");
  const tenant = { namespace, name };
  const cluster = snapshot.find("Cluster", tenant);
  const { cause, rest } = await diagnoseShared(snapshot, tenant, cluster);
  const editsOf = (pool: string | undefined) =>
    defined(
      snapshot
        .of(tenant)
        .filter(({ metadata }) => metadata.labels?.[keys.pool] === pool)
        .map(diagnoseEdits),
    );

  const deployments = snapshot.of(tenant, "MachineDeployment");
  const isLive = (pool: Pool) => deployments.some((deployment) => poolFacts(deployment).name === pool.name);
  const pools = await Promise.all([
    ...deployments.map(async (deployment) => {
      const facts = poolFacts(deployment);
      return {
        facts,
        diagnoses: [...(await diagnosePool(snapshot, tenant, deployment, cause)), ...editsOf(facts.name)],
      };
    }),
    ...(declared?.pools ?? [])
      .filter((pool) => !isLive(pool))
      .map((pool) => absentPool(snapshot, pool, cause, !cluster)),
  ]);

  const absent = declared && (cluster ? diagnoseAbsent(snapshot, declared, cluster) : notApplied("tenant"));
  const own = defined([cause, ...rest, diagnoseAddons(snapshot, tenant), ...editsOf(undefined), absent]);
  const problems: StatusProblem[] = [
    ...own.map((diagnosis) => ({ tenant: id, ...diagnosis })),
    ...pools.flatMap(({ facts, diagnoses }) =>
      diagnoses.filter((it) => it !== cause).map((diagnosis) => ({ tenant: id, pool: facts.name, ...diagnosis })),
    ),
  ];
  const { running, wanted } = versionsOf(cluster && planeOf(snapshot, cluster));
  const status: TenantStatus = {
    tenant: id,
    owner: stackOf(cluster) ?? stackOf(deployments[0]),
    version: running,
    wantedVersion: wanted,
    ...healthOf(problems),
    pools: pools.map(({ facts, diagnoses }) => ({
      ...facts,
      ...healthOf(cluster ? diagnoses : [...diagnoses, ...own]),
    })),
  };
  return cluster || problems.length > 0 ? { status, problems } : undefined;
}

export interface StatusRequest {
  /** Each `name` or `namespace/name`. If there are none, every tenant and every golden. */
  readonly only?: readonly string[];
  /** The tenants of a stack's files, so that those which are missing can be told. */
  readonly declared?: readonly Tenant[];
}

export async function describeFleet(snapshot: Snapshot, { only = [], declared = [] }: StatusRequest): Promise<Status> {
  const inFiles = new Map(declared.map((tenant) => [tenantId(tenant.controlPlane.cluster), tenant]));
  const labelled = snapshot.objects.filter(({ metadata }) => metadata.labels?.[keys.tenant]).map(tenantOf);
  const all = [...new Set([...defined(labelled), ...inFiles.keys()])].sort();
  const ids = only.length > 0 ? [...new Set(only.flatMap((given) => matchTenants(all, given)))] : all;

  const goldens = only.length > 0 ? [] : snapshot.objects.filter((it) => it.kind === "DataVolume" && isGolden(it));
  const ofGoldens = goldens.map(async (golden) => [
    golden.metadata.deletionTimestamp ? undefined : await diagnoseGolden(snapshot, golden.metadata),
    diagnoseEdits(golden),
  ]);
  const described = defined(await Promise.all(ids.map((id) => describeTenant(snapshot, id, inFiles.get(id)))));
  return {
    tenants: described.map(({ status }) => status),
    problems: gravestFirst([
      ...defined((await Promise.all(ofGoldens)).flat()),
      ...described.flatMap(({ problems }) => problems),
    ]),
    unchecked: [...snapshot.unread].map(([what, reason]) => ({ what, reason })),
  };
}
