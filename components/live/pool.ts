/** What a pool asks of, or does to, its live MachineDeployment. */
import type { LiveCluster } from "./cluster";
import { ClusterError } from "./errors";
import { dig } from "../base/values/data";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";

/** Why this stack may not create the MachineDeployment. */
export async function clashProblem(
  live: LiveCluster,
  deployment: Manifest,
  owner: string,
): Promise<string | undefined> {
  const found = await live.get(deployment, deployment.metadata);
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
    const found = await live.get(deployment, deployment.metadata);
    const from = dig(found, "spec", "replicas");
    if (!found || typeof from !== "number") return undefined;
    const to = Math.min(Math.max(from, bounds.minReplicas), bounds.maxReplicas);
    if (to === from) return undefined;
    try {
      // The version makes this fail, and not overwrite, if the autoscaler has just acted.
      const metadata = { resourceVersion: found.metadata.resourceVersion };
      await live.patch(deployment, deployment.metadata, { metadata, spec: { replicas: to } }, "scale");
      return { from, to };
    } catch (error) {
      if (!(error instanceof ClusterError && error.status === 409 && attempt < 20)) throw error;
    }
  }
}
