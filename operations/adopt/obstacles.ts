/** Why a tenant cannot be adopted as it runs, and what to do about it. */
import { tenantId } from "../../components/base/kubernetes/names";
import { minorsAhead } from "../../components/base/values/version";
import { helmReleaseOf, releaseOf } from "../../components/live/helm";
import { builtInPatches } from "../../components/model/platform/versions";
import { isSuspended, keeperOf, type Release } from "./release";
import type { Running } from "./running";

const oldestMinor = Object.keys(builtInPatches)[0]!;

function releaseProblem(release: Release): string | undefined {
  const keeper = keeperOf(release);
  if (keeper) {
    return (
      `Its HelmRelease has ${keeper}, so something would create it again, and deleting it there would destroy the ` +
      "cluster. Turn pruning off for it, take it out of its source, remove that mark, and run again."
    );
  }
  if (release.helmRelease?.metadata.deletionTimestamp && !isSuspended(release.helmRelease)) {
    return "Its HelmRelease is being deleted, and Flux is uninstalling it.";
  }
  const status = release.history.at(-1)?.status ?? "";
  return /^pending|^uninstalling/.test(status)
    ? `Helm is at work on it (${status}). Run again once it has ended.`
    : undefined;
}

/** @param declared Whether the fleet has the tenant. */
export function obstacle(running: Running, declared: boolean): string | undefined {
  const { cluster, controlPlane, release, tokens } = running;
  if (cluster?.metadata.deletionTimestamp) return "Its Cluster is being deleted.";
  const other = [releaseOf(cluster), helmReleaseOf(cluster)].find((of) => of && tenantId(of) !== tenantId(running));
  if (other) {
    return (
      `Its Cluster belongs to the release ${tenantId(other)}, and Cozystack's would have the Cluster's own name. Remove ` +
      "that release without an uninstall, take Helm's annotations off the Cluster, and run again."
    );
  }
  if (release && !controlPlane) {
    return "Its release has no control plane, as when no DataStore is offered yet. Delete the release, and declare the tenant anew.";
  }
  if (!cluster && !tokens)
    return "No Cluster of this name runs there. Cozystack puts kubernetes- before the name that its dashboard shows.";
  if (!release && !declared) {
    return "The fleet does not have it, and there is no Helm release to write it from. Restore its fleet file, and run again.";
  }
  const version = controlPlane?.spec?.version;
  if (version && minorsAhead(version, oldestMinor) < 0) {
    return (
      `It runs Kubernetes ${version}, and Talos workers need ${oldestMinor} or later. Raise its version in Cozystack ` +
      `one minor at a time to ${oldestMinor}, let each upgrade and its roll finish, and adopt it then.`
    );
  }
  return release && releaseProblem(release);
}
