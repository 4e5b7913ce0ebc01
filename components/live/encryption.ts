/** What the management cluster shows of the encryption of a tenant's Secrets. */
import { kinds } from "../base/kubernetes/kinds";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { secretNames } from "../base/kubernetes/names";
import { keyEntry, type LiveEncryption, modeOf } from "../model/control-plane/encryption";
import { type LiveCluster, secretValue } from "./cluster";
import { readControlPlane } from "./endpoint";

export async function readEncryptionKey(live: LiveCluster, tenant: ClusterRef): Promise<string | undefined> {
  const address = { namespace: tenant.namespace, name: secretNames(tenant).atRest };
  return secretValue(await live.get(kinds.Secret, address), keyEntry);
}

/** Undefined if the tenant has no control plane. */
export async function readEncryption(live: LiveCluster, tenant: ClusterRef): Promise<LiveEncryption | undefined> {
  const plane = await readControlPlane(live, tenant);
  if (!plane) return undefined;
  const applied = modeOf(plane.spec?.apiServer?.extraArgs);
  if (applied !== "DecryptOnly") return { applied, isEverywhere: applied === "Encrypt" };
  const { metadata, spec, status } = (await live.get(kinds.Deployment, tenant)) ?? {};
  const server = spec?.template.spec?.containers.find(({ name }) => name === "kube-apiserver");
  const hasNoOldPods =
    status?.observedGeneration === metadata?.generation && (status?.replicas ?? 0) === (status?.updatedReplicas ?? 0);
  return { applied, isEverywhere: modeOf(server?.args) !== undefined && hasNoOldPods };
}
