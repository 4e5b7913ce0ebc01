import { cloneGrant, goldenManifest } from "../catalog/manifests";
import { namespaceManifests } from "../platform/resolve";
import { tenantManifests } from "../tenant/manifests";
import type { Manifest } from "../../base/kubernetes/manifest";
import type { Fleet } from "./load";

/** The objects that a first `up` creates, with placeholders for secrets and for values that exist only at run time. */
export function renderFleet({ platform, catalog, tenants }: Fleet): Manifest[] {
  const managed = catalog?.managed ? [catalog] : [];
  const namespaces = new Set(
    [...managed, ...tenants.map(({ tenant }) => tenant.controlPlane.cluster)].map((o) => o.namespace),
  );
  return [
    ...[...namespaces].flatMap((namespace) => namespaceManifests(platform, namespace)),
    ...managed.flatMap((own) =>
      own.goldens.flatMap((golden) => [goldenManifest(golden, own, platform), ...cloneGrant(golden, own)]),
    ),
    ...tenants.flatMap(({ tenant }) => tenantManifests(tenant)),
  ];
}
