// The sidecar that signs workers' certificates. It reads its token and its files once, when its pod starts.
import { fromBase64, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { PodSpec } from "./kamaji";

/** What a running signer holds. Both certificates are PEM. */
export interface Signer {
  readonly token: string;
  readonly ca: string;
  readonly certificate: string;
}

/** Undefined if the pod has no signer, and `crashes` if the signer lacks its token or one of its four files. */
export function startSigner(pod: PodSpec, namespace: string | undefined, store: Store): Signer | "crashes" | undefined {
  const container = pod.containers.find(({ env }) => env?.some(({ name }) => name === "TALOS_TOKEN"));
  if (!container) return undefined;

  const read = (name = "", key = "") => fromBase64(store.get<Secret>("Secret", namespace, name)?.data?.[key]);
  const certificateAt = (path: string) => {
    const mount = container.volumeMounts?.find(({ mountPath }) => mountPath === path);
    const source = pod.volumes.find(({ name }) => name === mount?.name)?.secret?.secretName;
    return read(source, "tls.key") && read(source, "tls.crt");
  };
  const variable = container.env?.find(({ name }) => name === "TALOS_TOKEN");
  const reference = variable?.valueFrom?.secretKeyRef;
  const signer = {
    token: variable?.value ?? read(reference?.name, reference?.key),
    ca: certificateAt("/etc/talos-ca"),
    certificate: certificateAt("/etc/talos-server-crt"),
  };
  return Object.values(signer).every(Boolean) ? signer : "crashes";
}
