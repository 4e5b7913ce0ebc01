import type { Manifest } from "../../base/kubernetes/manifest";
import { cloneGrant, goldenManifest } from "../catalog/manifests";
import { namespaceManifests } from "../platform/resolve";
import { tenantManifests } from "../tenant/manifests";
import type { Fleet } from "./load";

/** The objects that belong to no tenant: the namespaces, and the catalog's. */
export function* renderShared({ platform, catalog, tenants }: Fleet): Generator<Manifest> {
  const managed = catalog?.managed ? [catalog] : [];
  const namespaces = new Set(
    [...managed, ...tenants.map(({ tenant }) => tenant.controlPlane.cluster)].map((o) => o.namespace),
  );
  for (const namespace of namespaces) yield* namespaceManifests(platform, namespace);
  for (const own of managed) {
    for (const golden of own.goldens) yield* [goldenManifest(golden, own, platform), ...cloneGrant(golden, own)];
  }
}

/** The objects of `renderFleet`, made a tenant at a time, as those of a large fleet take gigabytes. */
export function* renderEach(fleet: Fleet): Generator<Manifest> {
  yield* renderShared(fleet);
  for (const { tenant } of fleet.tenants) yield* tenantManifests(tenant);
}

/** The objects that a first `up` creates, with placeholders for secrets and for values that exist only at run time. */
export const renderFleet = (fleet: Fleet): Manifest[] => [...renderEach(fleet)];
