/**
 * Takes pools back to their earlier templates, and forward again. Pulumi cannot do that, because the files still ask for
 * the new ones, so this edits the MachineDeployments. State keeps the new templates, and so no plan has a step that undoes it.
 */
import { knownKinds } from "../../components/base/kubernetes/kinds";
import { keys, refOf } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { builtFromOf, type Found, recordedGolden, tenantOf } from "../../components/live/objects";
import { type LivePool, poolNameOf } from "../../components/live/tenant";
import { LiveView } from "../../components/live/view";
import { groupBy } from "../common/lists";
import { CannotRun } from "../common/outcome";
import type { FieldChange, TenantChange } from "../plan/model";
import { fieldChanges } from "../plan/rollout";
import { beforeOf, currentTemplates, type Templates, viewsOf, writeBefore } from "./before";
import type { Load } from "./waves";

/** What `--on-halt revert` did to one tenant. */
export interface Reversal {
  readonly tenant: string;
  /** Those that are back on their earlier templates. */
  readonly pools: readonly string[];
  /** What was not taken back, in whole sentences. */
  readonly kept: readonly string[];
}

/** A tenant with pools that a revert has taken back. */
export interface Reverted {
  readonly pools: readonly string[];
  /** By pool, the load of putting it forward again. */
  readonly loads: Readonly<Record<string, Load | undefined>>;
  /** By pool, the causes of the roll that would undo its revert. */
  readonly undoing?: Readonly<Record<string, string>>;
}

/** An entry in the built-from annotation. Pulumi owns that, so whoever next applies the pool also ends its revert. */
const revertedEntry = "reverted";

const isReverted = (deployment: Found<"MachineDeployment">) => builtFromOf(deployment)[revertedEntry] !== undefined;

const targetOf = (causes: readonly FieldChange[]) => JSON.stringify(causes.map(({ field, to }) => [field, to]));

const inputsOf = (deployment: Found<"MachineDeployment">, { annotations }: Templates) =>
  builtFromOf({ ...deployment, metadata: { ...deployment.metadata, annotations } });

/**
 * Whether a change gives one of these pools other templates than those that it was taken back from. A plan gives it the
 * same ones if it differs from the live pool alone, or, after a refresh, if it has the causes in `undoing`.
 */
export const mends = (change: TenantChange | undefined, { pools, undoing }: Reverted): boolean =>
  change?.pools.some(({ pool, action, causes }) => {
    const isSame = causes.every(({ field }) => field.startsWith("live ")) || targetOf(causes) === undoing?.[pool];
    return pools.includes(pool) && (action === "deleted" || !isSame);
  }) ?? false;

/** By `namespace/name`. */
export async function readReverted(live: LiveCluster): Promise<Map<string, Reverted>> {
  const view = new LiveView(live);
  const deployments = (await view.list("MachineDeployment", { labelSelector: keys.pool })).filter(isReverted);
  const found = [...groupBy(deployments, (deployment) => tenantOf(deployment)!)].map(async ([tenant, own]) => {
    const { namespace, name } = refOf(tenant);
    const before = beforeOf(await view.get("Cluster", namespace, name));
    const pools = own.map(poolNameOf);
    const undoing = own.flatMap((deployment) => {
      const tried = before?.pools[poolNameOf(deployment)]?.tried;
      const causes = tried && fieldChanges(builtFromOf(deployment), inputsOf(deployment, tried));
      return causes ? [[poolNameOf(deployment), targetOf(causes)] as const] : [];
    });
    const loads = Object.fromEntries(pools.map((pool) => [pool, before?.pools[pool]?.load]));
    return [tenant, { pools, undoing: Object.fromEntries(undoing), loads }] as const;
  });
  return new Map(await Promise.all(found));
}

/** An annotation that Pulumi does not set now is left out, since no later update would remove it. */
async function point(live: LiveCluster, { deployment }: LivePool, { version, machine, config, ...to }: Templates) {
  const annotations = Object.entries(to.annotations).filter(([key]) => deployment.metadata.annotations?.[key]);
  await live.patch(deployment, deployment.metadata, {
    metadata: { annotations: Object.fromEntries(annotations) },
    spec: {
      template: { spec: { version, infrastructureRef: { name: machine }, bootstrap: { configRef: { name: config } } } },
    },
  });
}

/** What the earlier templates need and the cluster no longer has. */
async function missing(view: LiveView, { deployment, templates }: LivePool, earlier: Templates) {
  const { namespace } = deployment.metadata;
  const golden = recordedGolden({ ...deployment, metadata: { ...deployment.metadata, ...earlier } });
  const needed = [
    { kind: templates.machine?.kind, namespace, name: earlier.machine },
    { kind: templates.config?.kind, namespace, name: earlier.config },
    { kind: "DataVolume", ...golden },
  ];
  for (const { kind = "", namespace, name } of needed) {
    if (!name || !Object.hasOwn(knownKinds, kind)) continue;
    const found = await view.get(kind as keyof typeof knownKinds, namespace, name);
    if (!found || found.metadata.deletionTimestamp) return `${kind} ${namespace}/${name} is gone`;
  }
  return undefined;
}

const sameWorkers = (a: Templates, b: Templates) =>
  a.version === b.version && a.machine === b.machine && a.config === b.config;

async function revertTenant(view: LiveView, id: string): Promise<Reversal> {
  const { live } = view;
  const { cluster, pools } = view.tenant(refOf(id));
  const before = beforeOf(cluster);
  if (!cluster || !before) {
    return { tenant: id, pools: [], kept: ["All of it stays: it is new, or its change was not applied by a wave."] };
  }
  const [back, kept]: [string[], string[]] = [[], []];
  for (const pool of pools) {
    const entry = before.pools[pool.name];
    const tried = currentTemplates(pool.deployment);
    if (isReverted(pool.deployment)) back.push(pool.name);
    if (!entry || sameWorkers(entry.earlier, tried)) continue;
    const obstacle = before.noWayBack ?? (await missing(view, pool, entry.earlier));
    if (obstacle) {
      kept.push(`Pool ${pool.name} keeps its new templates: ${obstacle}.`);
      continue;
    }
    // The way forward is noted first, so that no kill can lose it.
    entry.tried = tried;
    await writeBefore(live, cluster, before);
    const { annotations } = entry.earlier;
    const builtFrom = JSON.stringify({ ...inputsOf(pool.deployment, entry.earlier), [revertedEntry]: "by a rollout" });
    await point(live, pool, { ...entry.earlier, annotations: { ...annotations, [keys.builtFrom]: builtFrom } });
    back.push(pool.name);
  }
  return { tenant: id, pools: [...new Set(back)], kept: [...kept, ...before.kept] };
}

/** It can be repeated. Cluster API then replaces the new workers, and keeps the old ones that it had not reached. */
export function revert(live: LiveCluster, tenants: readonly string[]): Promise<Reversal[]> {
  const viewOf = viewsOf(live);
  return Promise.all(tenants.map(async (id) => revertTenant(await viewOf(id), id)));
}

/** Gives the pools that are still reverted the templates that state has for them. */
export async function putForward(live: LiveCluster, tenants: readonly string[]): Promise<void> {
  const viewOf = viewsOf(live);
  for (const id of tenants) {
    const { cluster, pools } = (await viewOf(id)).tenant(refOf(id));
    for (const pool of pools.filter(({ deployment }) => isReverted(deployment))) {
      const tried = beforeOf(cluster)?.pools[pool.name]?.tried;
      if (tried) await point(live, pool, tried);
      else {
        throw new CannotRun(
          `Pool ${pool.name} of ${id} was reverted, and the note of its new templates is gone from its Cluster. Run ` +
            "`pulumi refresh` in its stack and then `talos-fleet up --ignore-rollout`, which applies them.",
        );
      }
    }
  }
}
