// The two trust chains that a Talos worker must pass before it has a Node.
import { X509Certificate } from "node:crypto";
import { loadAll } from "js-yaml";
import { ApiError, Client } from "../kube/client";
import { fromBase64, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { TenantControlPlane } from "./kamaji";

export interface MachineConfig {
  machine?: { token?: string; ca?: { crt?: string }; kubelet?: { image?: string } };
  cluster?: { token?: string; ca?: { crt?: string } };
}

/** The only group whose certificate requests Kamaji has approved. */
const BOOTSTRAP_GROUP = "system:bootstrappers:kubeadm:default-node-token";

export function parseMachineConfig(text: string): MachineConfig {
  return (loadAll(text) as (MachineConfig | null)[]).find((document) => document?.machine) ?? {};
}

/** Why the signer beside the control plane and this worker would not trust each other, if so. */
export function signerRefusal(config: MachineConfig, plane: TenantControlPlane, store: Store): string | undefined {
  const { additionalContainers = [], additionalVolumes = [] } = plane.spec.controlPlane.deployment;
  const read = (name = "", key = "") =>
    fromBase64(store.get<Secret>("Secret", plane.metadata.namespace, name)?.data?.[key]);
  const tokenOf = (container: (typeof additionalContainers)[number]) =>
    container.env?.find(({ name }) => name === "TALOS_TOKEN");
  const signer = additionalContainers.find(tokenOf);
  if (!signer) return "The control plane has no Talos signer";

  const variable = tokenOf(signer);
  const reference = variable?.valueFrom?.secretKeyRef;
  if (config.machine?.token !== (variable?.value ?? read(reference?.name, reference?.key))) {
    return "The Talos signer refused machine.token";
  }
  const mount = signer.volumeMounts?.find(({ mountPath }) => mountPath === "/etc/talos-ca");
  const liveCa = read(additionalVolumes.find(({ name }) => name === mount?.name)?.secret?.secretName, "tls.crt");
  return sameKey(fromBase64(config.machine.ca?.crt), liveCa) ? undefined : "machine.ca is not the Talos signer's CA";
}

/** Logs in to the real API server with the worker's token, trusting only the worker's CA, and says why that failed. */
export async function apiRefusal(config: MachineConfig, server: string, liveCa: string): Promise<string | undefined> {
  const ca = fromBase64(config.cluster?.ca?.crt);
  if (!sameKey(ca, liveCa)) return "cluster.ca is not the API server's CA";
  const client = new Client({ server, ca, token: config.cluster?.token });
  try {
    const path = "/apis/authentication.k8s.io/v1/selfsubjectreviews";
    const review = await client.call<{ status: { userInfo: { groups?: string[] } } }>("POST", path, {});
    return review.status.userInfo.groups?.includes(BOOTSTRAP_GROUP)
      ? undefined
      : `cluster.token is not in ${BOOTSTRAP_GROUP}`;
  } catch (error) {
    return error instanceof ApiError
      ? `The API server refused cluster.token (${error.code})`
      : "The API server does not answer";
  } finally {
    client.close();
  }
}

/** A CA that was issued again with its old key is still the same authority. */
function sameKey(one: string, other: string): boolean {
  try {
    return new X509Certificate(one).publicKey.equals(new X509Certificate(other).publicKey);
  } catch {
    return false;
  }
}
