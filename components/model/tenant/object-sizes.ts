/** Whether the API server can hold each of a tenant's objects. */
import { isError, type Report } from "../../base/checks/problems";
import type { Manifest } from "../../base/kubernetes/manifest";
import type { Platform } from "../platform/resolve";
import { poolManifests, tenantManifests } from "./manifests";
import type { Tenant } from "./resolve";

/** A Secret's limit. A machine config and a release's values end up in one, and etcd takes little more for any object. */
const mostBytes = 2 ** 20;
const mostAnnotationBytes = 2 ** 18;

/** No setting grows eightfold on its way into an object, so tenants with smaller ones need not be rendered. */
const isHeavy = (value: unknown, limit: number) => JSON.stringify(value).length > limit / 8;

const heavyPlatforms = new WeakMap<Platform["registries"], boolean>();

function hasHeavySettings({ controlPlane: { cluster, settings }, pools }: Tenant): boolean {
  const {
    registries,
    topologySpreadConstraints,
    storageClasses,
    talos,
    proxy,
    timeServers,
    trustedCAs,
    registryCredentials,
  } = cluster.platform;
  if (!heavyPlatforms.has(registries)) {
    const annotated = [registries.mirrors, Object.keys(registries.config), topologySpreadConstraints, storageClasses];
    const isHeavyForWorkers =
      isHeavy([talos, trustedCAs], mostBytes) ||
      isHeavy([proxy, timeServers, registryCredentials], mostAnnotationBytes);
    heavyPlatforms.set(
      registries,
      isHeavy(annotated, mostAnnotationBytes) || isHeavy(registries, 4 * mostBytes) || isHeavyForWorkers,
    );
  }
  return (
    heavyPlatforms.get(registries)! ||
    isHeavy({ ...settings, nodeGroups: undefined }, mostAnnotationBytes) ||
    pools.some((pool) => isHeavy(pool.settings, mostAnnotationBytes))
  );
}

function excessOf(object: Manifest): string | undefined {
  const inKiB = (bytes: number) => `${Math.ceil(bytes / 1024)} KiB`;
  const annotated = Buffer.byteLength(
    Object.entries(object.metadata.annotations ?? {})
      .flat()
      .join(""),
  );
  if (annotated > mostAnnotationBytes)
    return `${inKiB(annotated)} of annotations, which record its settings, and ${inKiB(mostAnnotationBytes)} fit`;
  const size = Buffer.byteLength(JSON.stringify(object));
  return size > mostBytes ? `${inKiB(size)}, and ${inKiB(mostBytes)} fit` : undefined;
}

export function checkObjectSizes(tenant: Tenant, report: Report): void {
  if (!hasHeavySettings(tenant) || report.findings.some(isError)) return;
  // One pool at a time, and only until one is too large: each repeats the platform's settings.
  for (const pool of [undefined, ...tenant.pools]) {
    for (const object of pool ? poolManifests(pool) : tenantManifests({ ...tenant, pools: [] })) {
      const { kind, metadata } = object;
      const excess = excessOf(object);
      if (!excess) continue;
      const message = `${kind} ${metadata.name} would have ${excess}. Shorten the long text or list that goes into it.`;
      return (pool ? report.at("nodeGroups", pool.name) : report).hazard("object-size", message, kind);
    }
  }
}
