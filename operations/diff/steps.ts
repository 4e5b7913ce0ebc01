/** The steps that a preview would have, worked out from what two fleets declare. */
import { isDeepStrictEqual } from "node:util";
import type { Labels } from "../../components/base/kubernetes/common";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { type Data, isData } from "../../components/base/values/data";
import { seconds } from "../../components/base/values/duration";
import type { Cluster } from "../../components/model/cluster/cluster";
import type { Fleet } from "../../components/model/fleet/load";
import { renderShared } from "../../components/model/fleet/render";
import { tokenPlaceholders, type Tokens } from "../../components/model/identity/tokens";
import { namespaceManifests } from "../../components/model/platform/resolve";
import { savedLoginsName } from "../../components/model/pool/logins";
import type { Pool } from "../../components/model/pool/resolve";
import { tenantFacts } from "../../components/model/tenant/change-rules";
import { controlPlaneManifests, poolManifests, serviceManifests } from "../../components/model/tenant/manifests";
import type { Tenant } from "../../components/model/tenant/resolve";
import type { Step } from "../pulumi/events";

/** A resource as one side declares it. */
export interface Resource {
  readonly type: string;
  /** With its kind, this is what makes it the same resource on both sides. */
  readonly name: string;
  readonly parent?: string;
  readonly inputs: Data;
  readonly protect?: boolean;
}

const stashType = "pulumi:index:Stash";

/** A real URN starts with the stack and the project, which the files do not name. */
const urnOf = (type: string, name: string) => `diff::files::${type}::${name}`;

function object(manifest: Manifest, name = [manifest.metadata.namespace, manifest.metadata.name].join("/")): Resource {
  return { type: `kubernetes:${manifest.apiVersion}:${manifest.kind}`, name, inputs: manifest as unknown as Data };
}

/** The catalog's objects, with its namespace. Each tenant declares its own. */
export const sharedResources = (fleet: Fleet): Resource[] =>
  [...renderShared({ ...fleet, tenants: [] })].map((manifest) => object(manifest));

/** A template keeps its resource when its name changes, and a stamp has a resource for each generation. */
export function poolResources(pool: Pool): Resource[] {
  const id = `${tenantId(pool.cluster)}/${pool.name}`;
  const saved = [`defaults-${pool.settings.defaultsGeneration}`, savedLoginsName(pool.cluster)];
  const stashes = saved.flatMap((name) => (name ? [{ type: stashType, name: `${id}/${name}`, inputs: {} }] : []));
  const objects = poolManifests(pool).map((manifest) =>
    object(manifest, manifest.kind.endsWith("Template") ? id : undefined),
  );
  return [...stashes, ...objects].map((resource) => ({
    ...resource,
    parent: urnOf("talos-fleet:index:WorkerPool", id),
  }));
}

/** The components tell the provider what to wait for in annotations, so an edit of that changes the object too. */
function steered(manifest: Manifest, { platform: { timeouts, kamaji }, hibernated }: Cluster): Manifest {
  const steering: Partial<Record<string, Labels>> = {
    Cluster: { "pulumi.com/timeoutSeconds": String(seconds(timeouts.teardown)) },
    KamajiControlPlane: {
      "pulumi.com/timeoutSeconds": String(seconds(timeouts.controlPlane)),
      ...(!hibernated && { "pulumi.com/waitFor": kamaji.initialized }),
    },
  };
  const annotations = { ...manifest.metadata.annotations, ...steering[manifest.kind] };
  return { ...manifest, metadata: { ...manifest.metadata, annotations } };
}

/** All of a tenant but its pools, with those of its Stashes that a plan speaks of. */
export function tenantResources(tenant: Tenant): Resource[] {
  const { cluster, settings } = tenant.controlPlane;
  const { talosGeneration, bootstrapGeneration } = cluster.tokens;
  const id = tenantId(cluster);
  const parent = (component: string) => urnOf(`talos-fleet:index:${component}`, id);
  const stash = (component: string, name: string, input: unknown, protect?: boolean): Resource => ({
    type: stashType,
    name: `${id}/${name}`,
    parent: parent(component),
    inputs: { input },
    protect,
  });
  const saved = (name: string, last: number) =>
    Array.from({ length: last }, (_, i) => stash("TalosSecrets", `${name}-${i + 1}`, name));

  // Each generation has other values, which is what changes the Secrets that hold them.
  const tokens: Tokens = {
    ...tokenPlaceholders,
    token: `${tokenPlaceholders.token}${talosGeneration}`,
    bootstrapToken: `${tokenPlaceholders.bootstrapToken}${bootstrapGeneration}`,
  };
  const [secret, ...others] = [
    ...controlPlaneManifests(tenant.controlPlane, tokens),
    ...serviceManifests(tenant),
    ...namespaceManifests(cluster.platform, cluster.namespace),
  ];
  return [
    stash("TenantCluster", "facts", tenantFacts(tenant.controlPlane)),
    stash("TenantCluster", "deletion-protection", id, settings.deletionProtection),
    ...saved("talos-token", talosGeneration),
    ...saved("bootstrap-token", bootstrapGeneration),
    { ...object(secret!), parent: parent("TalosSecrets") },
    // An object outside any namespace is known as the tenant's only by its parent.
    ...others.map((manifest) => ({ ...object(steered(manifest, cluster)), parent: parent("TenantCluster") })),
  ];
}

/** The paths of the values that differ, as the Kubernetes provider writes them. */
function changedPaths(before: unknown, after: unknown, path = ""): string[] {
  if (Array.isArray(before) && Array.isArray(after)) {
    const longer: unknown[] = before.length > after.length ? before : after;
    return longer.flatMap((_, i) => changedPaths(before[i], after[i], `${path}[${i}]`));
  }
  if (!isData(before) || !isData(after)) return before === after ? [] : [path];
  return Object.keys({ ...before, ...after }).flatMap((key) => {
    const step = /[."[\]]/.test(key) ? `[${JSON.stringify(key)}]` : path ? `.${key}` : key;
    return changedPaths(before[key], after[key], path + step);
  });
}

function stepOf(was: Resource | undefined, is: Resource | undefined): Step {
  const { type, name, parent = "" } = (is ?? was)!;
  const [before, after] = [was, is].map((side) => side && { inputs: side.inputs, protect: side.protect ?? false });
  const step = { urn: urnOf(type, name), type, parent, before, after };
  if (!before || !after) return { ...step, op: before ? "delete" : "create", paths: [] };
  if (isDeepStrictEqual(before, after)) return { ...step, op: "same", paths: [] };
  const paths = changedPaths(before.inputs, after.inputs).sort();
  return { ...step, op: paths.includes("metadata.name") ? "replace" : "update", paths };
}

/** An object keeps its resource when its API version changes, as it does under an alias. */
export function stepsBetween(before: readonly Resource[], after: readonly Resource[]): Step[] {
  const byAddress = (resources: readonly Resource[]) =>
    new Map(resources.map((resource) => [`${resource.type.split(":").at(-1)} ${resource.name}`, resource]));
  const [old, next] = [byAddress(before), byAddress(after)];
  return [...new Set([...old.keys(), ...next.keys()])].map((address) => stepOf(old.get(address), next.get(address)));
}
