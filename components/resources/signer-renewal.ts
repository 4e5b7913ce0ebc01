import type { Cluster } from "../model/cluster/cluster";
import { readSignerRevision } from "../live/identity";
import { ifReadable, unreadable } from "../live/errors";
import { deepMerge } from "../base/values/data";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys, tenantId } from "../base/kubernetes/names";
import type { ObjectOptions, Scope } from "../runtime/scope";

/** The signer reads its certificate once, so each renewal must restart the control plane's pods. No worker rolls. */
export function withSignerRevision(controlPlane: Manifest, revision: number): Manifest {
  if (!(revision > 1)) return controlPlane;
  const annotations = { [keys.signerRevision]: String(revision) };
  return deepMerge(controlPlane, { spec: { deployment: { podAdditionalMetadata: { annotations } } } }) as Manifest;
}

/** The options that make a KamajiControlPlane follow the live revision of the signer's certificate. */
export function servingRenewedCertificate(scope: Scope, cluster: Cluster, controlPlane: Manifest): ObjectOptions {
  const revision = ifReadable(readSignerRevision(scope.live, cluster));
  const known = scope.hook(
    "signer-revision",
    async () => {
      // Applying without the annotation would restart the pods now, and again on the next run.
      if ((await revision) === unreadable)
        throw new Error(`The signer's certificate of ${tenantId(cluster)} cannot be read from the cluster. Run again.`);
    },
    { inPreview: false },
  );
  return {
    content: revision.then((found) => withSignerRevision(controlPlane, found === unreadable ? 0 : found)),
    hooks: { beforeUpdate: [known] },
  };
}
