import type { DataVolume } from "../../base/kubernetes/groups/cdi";
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { keys } from "../../base/kubernetes/names";
import { allow, grant, group } from "../../base/kubernetes/rbac";
import { canonicalJson } from "../../base/values/canonical";
import { formatBytes } from "../../base/values/quantity";
import type { Platform } from "../platform/resolve";
import type { Catalog, Golden } from "./resolve";

export function goldenManifest(golden: Golden, catalog: Catalog, platform: Platform): Manifest<DataVolume> {
  const own = platform.profile.goldenMetadata(golden.flavour);
  return manifest(
    kinds.DataVolume,
    {
      name: golden.name,
      namespace: golden.namespace,
      labels: { ...own.labels, [keys.golden]: "true" },
      annotations: {
        ...own.annotations,
        // Import now, and not when the first worker is scheduled.
        "cdi.kubevirt.io/storage.bind.immediate.requested": "true",
        [keys.usePopulator]: "true",
        [keys.flavour]: canonicalJson(golden.flavour),
        ...(catalog.cloneCompatible.length > 0 && { [keys.cloneCompatible]: canonicalJson(catalog.cloneCompatible) }),
        ...(golden.deprecatedAfter && { [keys.deprecatedAfter]: golden.deprecatedAfter }),
      },
    },
    {
      spec: {
        contentType: "kubevirt",
        source: { http: { url: golden.url, ...golden.http } },
        storage: {
          resources: { requests: { storage: formatBytes(golden.size) } },
          storageClassName: golden.storageClass || undefined,
        },
      },
    },
  );
}

export const cloneGrantName = (golden: string): string => `clone-${golden}`;

/**
 * KubeVirt clones a disk as the `default` ServiceAccount of the VM's namespace. Each golden has a grant of its own,
 * which exposes no other volume in the namespace and outlives the catalog entry as the golden does.
 */
export function cloneGrant(golden: Golden, catalog: Catalog): Manifest[] {
  const accounts = catalog.cloneNamespaces?.map((namespace) => `system:serviceaccounts:${namespace}`);
  return grant(
    { name: cloneGrantName(golden.name), namespace: golden.namespace, labels: { [keys.golden]: "true" } },
    [allow("cdi.kubevirt.io", ["datavolumes/source"], ["create"], [golden.name])],
    [...new Set(accounts ?? ["system:serviceaccounts"])].sort().map(group),
  );
}
