import type { KubeObject } from "../kube/objects";

/** Whether Cluster API's providers leave an object alone. */
export const isPaused = (cluster: KubeObject, object: KubeObject): boolean =>
  (cluster.spec as { paused?: boolean } | undefined)?.paused === true ||
  object.metadata.annotations?.["cluster.x-k8s.io/paused"] !== undefined;
