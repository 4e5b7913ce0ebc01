/** Registers a tenant's controllers and addons. */
import type * as pulumi from "@pulumi/pulumi";
import { kinds, type Named } from "../base/kubernetes/kinds";
import { isKind } from "../base/kubernetes/live-object";
import type { Manifest } from "../base/kubernetes/manifest";
import { shardLabel } from "../model/addons/cozystack";
import type { Scope } from "../runtime/scope";
import type { HazardWatch } from "./hazards";

type Release = Manifest<Named<"HelmRelease">>;

const isRelease = (manifest: Manifest): manifest is Release => isKind(manifest, kinds.HelmRelease);

export const releaseNames = (manifests: readonly Manifest[]): string[] =>
  manifests.filter(isRelease).map(({ metadata }) => metadata.name);

/**
 * @param cluster The tenant's Cluster.
 * @param after What must be updated before any of them is.
 * @returns The HelmReleases by name.
 */
export function registerServices(
  scope: Scope,
  manifests: readonly Manifest[],
  cluster: pulumi.Resource,
  watch: HazardWatch,
  after: readonly pulumi.Resource[] = [],
): Record<string, pulumi.CustomResource> {
  const releases = new Map(manifests.filter(isRelease).map((release) => [release.metadata.name, release]));
  const registered = new Map<string, pulumi.CustomResource>();

  function register(release: Release): pulumi.Resource {
    // Flux heeds `dependsOn` only when it installs, and would uninstall an operator together with what it must remove.
    const needed = (release.spec?.dependsOn ?? []).flatMap((other) => releases.get(other.name) ?? []);
    const resource =
      registered.get(release.metadata.name) ??
      scope.object(release, {
        dependsOn: [cluster, ...after, ...needed.map(register)],
        // Deleting a release makes Flux uninstall it, which cannot finish once the tenant is going. Teardown removes them.
        deletedWith: cluster,
        hooks: watch.hooks(scope, release),
        ignoreChanges: release.metadata.labels?.[shardLabel] ? [`metadata.labels["${shardLabel}"]`] : undefined,
      });
    registered.set(release.metadata.name, resource);
    return resource;
  }

  for (const manifest of manifests) {
    if (isRelease(manifest)) register(manifest);
    else scope.object(manifest, { dependsOn: [cluster, ...after], hooks: watch.hooks(scope, manifest) });
  }
  return Object.fromEntries(registered);
}
