/**
 * What changes between two fleets, in a plan's terms. Rendering a tenant takes ten times as long as checking it, and an
 * edit of a class does the same to hundreds. So each pool, and the rest of each tenant, is rendered once for all that
 * have the same settings, under a stand-in's name, and the result is given each tenant's own name.
 */
import { isDeepStrictEqual } from "node:util";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { dig } from "../../components/base/values/data";
import type { Cluster } from "../../components/model/cluster/cluster";
import { clusterSchema } from "../../components/model/cluster/schema";
import type { Fleet } from "../../components/model/fleet/load";
import type { Pool } from "../../components/model/pool/resolve";
import { templateNames } from "../../components/model/pool/templates";
import type { Tenant } from "../../components/model/tenant/resolve";
import { changesOf } from "../plan/changes";
import type { Running } from "../plan/live";
import type { Changes, PoolChange, StepDigest, TenantChange } from "../plan/model";
import type { Step } from "../pulumi/events";
import type { Pair, PoolPair, TenantPair } from "./pairs";
import { poolResources, type Resource, sharedResources, stepsBetween, tenantResources } from "./steps";

export interface Compared extends Changes {
  readonly steps: readonly StepDigest[];
}

/** What a pool, or the rest of a tenant, adds to the tenant's changes. */
interface Part {
  readonly change?: TenantChange;
  readonly steps: readonly StepDigest[];
}

const unchanged: Part = { steps: [] };

/** Characters for private use, which no valid name holds. */
const standIn: ClusterRef = { name: "\ue000", namespace: "\ue001" };

/** A plan counts the pools of a namespace that it cannot read at their maximums. */
const unread = (namespace: string): Running => ({
  pools: new Map(),
  clusters: new Set(),
  unread: new Map([[namespace, ""]]),
});

/** Only the engine has the inputs that a digest is made from. */
const listed = (steps: readonly Step[]): StepDigest[] =>
  steps.filter(({ op }) => op !== "same").map(({ op, urn }) => ({ op, urn, digest: "" }));

function partOf<T>({ old, next }: Pair<T>, resourcesOf: (side: T) => Resource[], { namespace }: ClusterRef): Part {
  const steps = stepsBetween(old ? resourcesOf(old) : [], next ? resourcesOf(next) : []);
  return { change: changesOf(steps, unread(namespace)).tenants[0], steps: listed(steps) };
}

const anonymous = (cluster: Cluster): Cluster => ({ ...cluster, ...standIn });

const anonymousPool = (pool: Pool): Pool => ({ ...pool, cluster: anonymous(pool.cluster) });

const anonymousTenant = ({ controlPlane, addons, ...rest }: Tenant): Tenant => ({
  ...rest,
  controlPlane: { ...controlPlane, cluster: anonymous(controlPlane.cluster) },
  addons: { ...addons, cluster: anonymous(addons.cluster) },
});

/** Labels name the tenant's owner and the like, so they differ among tenants that are otherwise alike. */
const personal = { name: undefined, namespace: undefined, labels: undefined };

/** Only a label that changes bears on the result, and only by its key. */
function changedLabels({ old, next }: Pair<Tenant>): string[] {
  const [was, is] = [old, next].map((tenant) => tenant?.controlPlane.cluster.labels ?? {});
  return Object.keys({ ...was, ...is }).filter((key) => dig(was, key) !== dig(is, key));
}

/** All that a tenant's own objects are made from, beside the platform. */
const tenantKey = ({ controlPlane, pools, addons }: Tenant) =>
  JSON.stringify([
    { ...controlPlane.settings, ...personal, nodeGroups: pools.map(({ name }) => name) },
    { ...addons, cluster: undefined, images: undefined, addons: undefined },
  ]);

const clusterKeys = [...Object.keys(clusterSchema.shape), "platform"].filter((key) => !(key in personal));

/** All that a pool takes from its tenant. */
const clusterKey = ({ controlPlane }: Tenant) =>
  JSON.stringify(clusterKeys.map((key) => dig(controlPlane.settings, key)));

/** A pool that is new to the stack keeps its workers if it names the templates that they were made from. */
function poolAdopted(change: PoolChange, { next }: PoolPair): PoolChange {
  const keepsWorkers = change.action === "created" && next?.settings.templateNames && templateNames(next).inherited;
  return keepsWorkers ? { ...change, action: "adopted" } : change;
}

class Parts {
  private readonly samePlatform: boolean;
  private readonly sameCatalog: boolean;
  /** As JSON, under the stand-in's name. */
  private readonly parts = new Map<string, string>();

  constructor(before: Fleet, after: Fleet) {
    this.samePlatform = isDeepStrictEqual(before.platform, after.platform);
    this.sameCatalog = isDeepStrictEqual(before.catalog, after.catalog);
  }

  /** @param compute Gives the part under the stand-in's name. */
  private shared(key: string, cluster: ClusterRef, compute: () => Part): Part {
    if (!this.parts.has(key)) this.parts.set(key, JSON.stringify(compute()));
    const text = this.parts.get(key)!.replaceAll(standIn.name, cluster.name);
    return JSON.parse(text.replaceAll(standIn.namespace, cluster.namespace)) as Part;
  }

  private own(pair: Pair<Tenant>, labels: readonly string[]): Part {
    const [was, is] = [pair.old, pair.next].map((tenant) => tenant && tenantKey(tenant));
    if (this.samePlatform && was === is && labels.length === 0) return unchanged;
    return this.shared(["tenant", was, is, ...labels].join("\n"), (pair.next ?? pair.old)!.controlPlane.cluster, () =>
      partOf(pair, (tenant) => tenantResources(anonymousTenant(tenant)), standIn),
    );
  }

  /** @param clusters The `clusterKey` of each side. */
  private pool(pair: PoolPair, clusters: readonly (string | undefined)[], labels: readonly string[]): Part {
    const [was, is] = [pair.old, pair.next].map((pool, i) => pool && clusters[i] + JSON.stringify(pool.settings));
    if (this.samePlatform && this.sameCatalog && was === is && labels.length === 0) return unchanged;
    const pool = (pair.next ?? pair.old)!;
    // Whether given template names count depends on a hash that covers the tenant's name.
    if (pair.old?.settings.templateNames ?? pair.next?.settings.templateNames)
      return partOf(pair, poolResources, pool.cluster);

    // A catalog may let only some namespaces clone, so the same settings can give two pools different disks.
    const goldens = [pair.old, pair.next].map((side) => side?.machine.clone?.golden.name);
    // A network that is given with a namespace is its own to one tenant, and another's to the rest.
    const networks = [pair.old, pair.next].map((side) => side?.machine.builtFrom.networks);
    const key = ["pool", pair.name, was, is, JSON.stringify(pair.kept), ...goldens, ...networks, ...labels].join("\n");
    const part = this.shared(key, pool.cluster, () =>
      partOf(pair, (side) => poolResources(anonymousPool(side)), standIn),
    );
    return withTemplateNames(part, pool);
  }

  tenant({ id, old, next, pools }: TenantPair): Part {
    const pair = { old: old?.tenant, next: next?.tenant };
    const labels = changedLabels(pair);
    const clusters = [pair.old, pair.next].map((tenant) => tenant && clusterKey(tenant));
    const own = this.own(pair, labels);
    const parts = pools.map((pool) => this.pool(pool, clusters, labels));
    const steps = [own, ...parts].flatMap((part) => part.steps);
    if (steps.length === 0) return unchanged;

    const { action = "changed", settings = [], secrets = [], objects = [] } = own.change ?? {};
    const isAdopted = action === "created" && next!.tenant.controlPlane.settings.adopted;
    const changed = parts.flatMap(({ change }, i) => change?.pools.map((pool) => poolAdopted(pool, pools[i]!)) ?? []);
    return {
      change: { tenant: id, action: isAdopted ? "adopted" : action, settings, pools: changed, secrets, objects },
      steps,
    };
  }
}

/** A template's name ends in a hash that covers the tenant's name. It is listed only if it changes in place. */
function withTemplateNames(part: Part, pool: Pool): Part {
  const change = part.change?.pools[0];
  if (!change?.objects.some(({ kind }) => kind.endsWith("Template"))) return part;
  const { machine, config } = templateNames(pool);
  const objects = change.objects.map((object) =>
    object.kind.endsWith("Template")
      ? { ...object, name: object.kind === "TalosConfigTemplate" ? config : machine }
      : object,
  );
  return { ...part, change: { ...part.change!, pools: [{ ...change, objects }] } };
}

export function compareFleets(before: Fleet, after: Fleet, pairs: readonly TenantPair[]): Compared {
  const shapes = new Parts(before, after);
  const parts = pairs.map((pair) => shapes.tenant(pair));
  const shared = stepsBetween(sharedResources(before), sharedResources(after)).filter(({ op }) => op !== "same");
  return {
    ...changesOf(shared, unread("")),
    tenants: parts.flatMap(({ change }) => change ?? []),
    steps: [...listed(shared), ...parts.flatMap(({ steps }) => steps)],
  };
}
