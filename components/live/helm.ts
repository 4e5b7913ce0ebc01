/** Whether Helm and Flux still hold a tenant, by the marks that they leave on its objects. */
import { kinds } from "../base/kubernetes/kinds";
import type { ClusterRef, Manifest } from "../base/kubernetes/manifest";
import { tenantId } from "../base/kubernetes/names";
import type { LiveCluster } from "./cluster";

export const helmKeys = { name: "meta.helm.sh/release-name", namespace: "meta.helm.sh/release-namespace" } as const;

export const fluxKeys = { name: "helm.toolkit.fluxcd.io/name", namespace: "helm.toolkit.fluxcd.io/namespace" } as const;

/** The Helm release that made an object. */
export function releaseOf(object: Manifest | undefined): ClusterRef | undefined {
  const { [helmKeys.name]: name, [helmKeys.namespace]: namespace } = object?.metadata.annotations ?? {};
  return name && namespace ? { name, namespace } : undefined;
}

/** The HelmRelease that drives that release, if there is one. It need not have the release's name. */
export function helmReleaseOf(object: Manifest | undefined): ClusterRef | undefined {
  const release = releaseOf(object);
  const { [fluxKeys.name]: name, [fluxKeys.namespace]: namespace } = object?.metadata.labels ?? {};
  return release && { name: name ?? release.name, namespace: namespace ?? release.namespace };
}

/** Why the tenant's objects may not be written yet: Flux would write them back. */
export async function activeReleaseProblem(live: LiveCluster, cluster: ClusterRef): Promise<string | undefined> {
  // Of the objects that every version of the chart makes, this one has a single API version.
  const holder = helmReleaseOf(await live.get(kinds.KubevirtCluster, cluster));
  const release = holder && (await live.get(kinds.HelmRelease, holder));
  if (!release || release.spec?.suspend === true) return undefined;
  return (
    `HelmRelease ${tenantId(holder)} still manages this tenant. Hand it over with: talos-fleet adopt ` +
    `${tenantId(cluster)} --stack <stack>`
  );
}
