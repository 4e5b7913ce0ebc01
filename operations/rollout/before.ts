/** What a tenant was before its wave, which tells what the wave has broken and what to go back to. */
import * as z from "zod";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { keys, refOf } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { conditionOf, type Found, templatesOf, titleOf } from "../../components/live/objects";
import { LiveView, ours } from "../../components/live/view";
import { some } from "../common/lists";
import type { TenantChange } from "../plan/model";
import { annotatedData } from "../plan/rollout";
import { unreadyAddons } from "./addons";
import { beforeKey } from "./marks";
import { loadOf } from "./waves";

const templatesSchema = z.object({
  version: z.string().optional(),
  machine: z.string().optional(),
  config: z.string().optional(),
  /** Those that describe the workers of these templates. */
  annotations: z.record(z.string(), z.string()),
});

export type Templates = z.output<typeof templatesSchema>;

/** A stored format: fields may be added, and must then be optional. */
const beforeSchema = z.object({
  /** The addons that were not ready, each as `Kind namespace/name`. */
  unready: z.array(z.string()),
  /** The pools that the wave rolls, by name. `tried` is what a revert took the pool back from. */
  pools: z.record(
    z.string(),
    z.object({
      earlier: templatesSchema,
      tried: templatesSchema.optional(),
      load: z.object({ replaced: z.number(), inFlight: z.number() }),
    }),
  ),
  /** Why workers of the earlier templates could no longer join. */
  noWayBack: z.string().optional(),
  /** What else the wave changes, in words. */
  kept: z.array(z.string()),
});

export type Before = z.output<typeof beforeSchema>;

export const beforeOf = (cluster: Manifest | undefined): Before | undefined =>
  cluster && beforeSchema.safeParse(annotatedData(cluster, beforeKey)).data;

export async function writeBefore(live: LiveCluster, cluster: Found<"Cluster">, before: Before): Promise<void> {
  await live.patch(cluster, cluster.metadata, { metadata: { annotations: { [beforeKey]: JSON.stringify(before) } } });
}

const describesWorkers = (key: string) =>
  key === keys.builtFrom || key === keys.workerSize || key.startsWith("capacity.cluster-autoscaler.kubernetes.io/");

export function currentTemplates(deployment: Found<"MachineDeployment">): Templates {
  const { machine, config } = templatesOf(deployment);
  const annotations = Object.entries(deployment.metadata.annotations ?? {}).filter(([key]) => describesWorkers(key));
  return {
    version: deployment.spec?.template?.spec?.version,
    machine: machine?.name,
    config: config?.name,
    annotations: Object.fromEntries(annotations),
  };
}

/** Each of these voids a token or an address that the earlier machine configs hold. */
const voiding = ["credentialsGeneration", "tokens.talosGeneration", "tokens.oldestValidBootstrapGeneration"];

/** All of a change but its pools' templates. */
function keptOf({ settings, secrets, objects, pools }: TenantChange): string[] {
  const named = (list: typeof objects) => some(list.map(({ kind, name }) => `${kind} ${name}`));
  return [
    ...settings.map(({ field, from, to }) =>
      field === "version"
        ? `The control plane stays at ${to}, since Kubernetes cannot go back to ${from}.`
        : `${field} stays ${to ?? "unset"}.`,
    ),
    ...(secrets.length > 0 ? [`These secrets stay changed: ${named(secrets)}.`] : []),
    ...(objects.length > 0 ? [`These objects stay changed: ${named(objects)}.`] : []),
    ...pools.flatMap(({ pool, action, settings: bounds, objects: own }) => {
      if (!["rolled", "changed"].includes(action)) return [`Pool ${pool} stays ${action}.`];
      const changed = [...bounds.map(({ field }) => field), ...own.map(({ kind }) => kind)];
      return changed.length > 0 ? [`Pool ${pool} keeps its other changes: ${some([...new Set(changed)])}.`] : [];
    }),
  ];
}

/** Views of the tenants' namespaces, with what a look at a wave's pools and addons needs. */
export function viewsOf(live: LiveCluster): (tenant: string) => Promise<LiveView> {
  const all = new LiveView(live);
  const reads = { Cluster: {}, MachineDeployment: ours, Machine: {} };
  return (tenant) => all.in(refOf(tenant).namespace).load(reads, { HelmRelease: ours, Deployment: ours });
}

/**
 * Notes each tenant's state on its Cluster. A tenant that is new has none.
 * @param remedy The notes of the wave that halted then stay, as they are of the last state that was well.
 */
export async function noteBefore(live: LiveCluster, changes: readonly TenantChange[], remedy: boolean): Promise<void> {
  const viewOf = viewsOf(live);
  const note = async (change: TenantChange) => {
    const view = await viewOf(change.tenant);
    const tenant = view.tenant(refOf(change.tenant));
    if (!tenant.cluster) return;
    const old = remedy ? beforeOf(tenant.cluster) : undefined;
    const pools = tenant.pools.flatMap(({ name, deployment }) => {
      const rolled = change.pools.filter(({ pool, action }) => pool === name && action === "rolled");
      const entry = { earlier: currentTemplates(deployment), load: loadOf({ pools: rolled }) };
      return rolled.length > 0 ? [[name, entry] as const] : [];
    });
    const voided = change.settings.find(({ field }) => voiding.includes(field));
    const failing = view
      .of(tenant.ref, "HelmRelease")
      .filter((addon) => conditionOf(addon, "Ready")?.status !== "True");
    const unready = [...unreadyAddons(view, tenant.ref).map(({ title }) => title), ...failing.map(titleOf)];
    await writeBefore(live, tenant.cluster, {
      unready: old?.unready ?? [...new Set(unready)],
      pools: { ...Object.fromEntries(pools), ...old?.pools },
      noWayBack:
        old?.noWayBack ?? (voided && `${voided.field} was raised, so workers of the earlier ones could not join`),
      kept: [...new Set([...(old?.kept ?? []), ...keptOf(change)])],
    });
  };
  await Promise.all(changes.map(note));
}
