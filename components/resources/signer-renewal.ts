import type { Named } from "../base/kubernetes/kinds";
import type { Manifest } from "../base/kubernetes/manifest";
import { keys, tenantId } from "../base/kubernetes/names";
import { ifReadable, unreadable } from "../live/errors";
import { readSignerRevision } from "../live/identity";
import type { Cluster } from "../model/cluster/cluster";
import type { ObjectOptions, Scope } from "../runtime/scope";

type Kamaji = Manifest<Named<"KamajiControlPlane">>;

/** The signer reads its certificate once, so each renewal must restart the control plane's pods. No worker rolls. */
export function withSignerRevision(controlPlane: Kamaji, revision: number): Kamaji {
  const { spec } = controlPlane;
  if (!spec || !(revision > 1)) return controlPlane;
  const { deployment } = spec;
  const pods = deployment?.podAdditionalMetadata;
  const annotations = { ...pods?.annotations, [keys.signerRevision]: String(revision) };
  return {
    ...controlPlane,
    spec: { ...spec, deployment: { ...deployment, podAdditionalMetadata: { ...pods, annotations } } },
  };
}

/** The options that make a KamajiControlPlane follow the live revision of the signer's certificate. */
export function servingRenewedCertificate(scope: Scope, cluster: Cluster, controlPlane: Kamaji): ObjectOptions {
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
