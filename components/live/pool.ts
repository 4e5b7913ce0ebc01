/** What a pool asks of, or does to, its live MachineDeployment. */
import { knownKinds } from "../base/kubernetes/kinds";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import type { LiveCluster } from "./cluster";
import { ClusterError } from "./errors";
import { atVersion } from "./objects";

/** At the manifest's own API version. */
export const readDeployment = (live: LiveCluster, { apiVersion, metadata }: Manifest) =>
  live.get(atVersion(knownKinds.MachineDeployment, apiVersion), metadata);

/** Why this stack may not create the MachineDeployment. */
export async function clashProblem(
  live: LiveCluster,
  deployment: Manifest,
  owner: string,
): Promise<string | undefined> {
  const found = await readDeployment(live, deployment);
  if (!found) return undefined;
  const { annotations = {}, namespace, name } = found.metadata;
  const holder = annotations[keys.owner] ?? annotations["meta.helm.sh/release-name"] ?? "something else";
  if (holder === owner) return undefined;
  return `MachineDeployment ${namespace}/${name} exists and belongs to ${holder}. Give the pool another name.`;
}

/**
 * Brings the replica count inside new bounds. Under server-side apply Cluster API never does, and the autoscaler only
 * raises it. Returns the change, if one was needed.
 */
export async function clampReplicas(
  live: LiveCluster,
  deployment: Manifest,
  bounds: { readonly minReplicas: number; readonly maxReplicas: number },
): Promise<{ from: number; to: number } | undefined> {
  for (let attempt = 1; ; attempt++) {
    const found = await readDeployment(live, deployment);
    const from = found?.spec?.replicas;
    if (!found || typeof from !== "number") return undefined;
    const to = Math.min(Math.max(from, bounds.minReplicas), bounds.maxReplicas);
    if (to === from) return undefined;
    try {
      // The version makes this fail, and not overwrite, if the autoscaler has just acted.
      const metadata = { resourceVersion: found.metadata.resourceVersion };
      await live.patch(found, deployment.metadata, { metadata, spec: { replicas: to } }, "scale");
      return { from, to };
    } catch (error) {
      if (!(error instanceof ClusterError && error.status === 409 && attempt < 20)) throw error;
    }
  }
}
