import { ApiError } from "../kube/client";
import { childOf, type KubeObject } from "../kube/objects";
import type { Simulator } from "./loop";

type KamajiControlPlane = KubeObject<{ network?: { ingress?: { hostname?: string; className?: string } } }>;

const RETRY_MILLISECONDS = 2000;

/** The Ingress that Kamaji makes for a tenant's host. A refusal is logged, and the control plane is ready all the same. */
export function apiIngresses(): Simulator<KamajiControlPlane> {
  const refusals = new Map<string | undefined, { message: string; retryAt: number }>();
  return {
    kind: "KamajiControlPlane",
    async reconcile({ metadata: { namespace, name, uid }, spec }, { store, lookAgain }) {
      const plane = store.get("TenantControlPlane", namespace, name);
      if (!plane || plane.metadata.deletionTimestamp) return;
      const { hostname, className } = spec?.network?.ingress ?? {};
      if (!hostname) {
        const stale = store.get("Ingress", namespace, name);
        if (stale?.metadata.ownerReferences?.[0]?.uid === plane.metadata.uid && stale) await store.client.remove(stale);
        return;
      }
      const last = refusals.get(uid);
      if (last && Date.now() < last.retryAt) return lookAgain(last.retryAt - Date.now());

      const path = { path: "/", pathType: "Prefix", backend: { service: { name, port: { number: 6443 } } } };
      const rules = [{ host: hostname.replace(/:\d+$/, ""), http: { paths: [path] } }];
      const ingress = { apiVersion: "networking.k8s.io/v1", kind: "Ingress", metadata: childOf(plane, name) };
      try {
        await store.ensure({ ...ingress, spec: { ingressClassName: className, rules } });
      } catch (error) {
        if (!(error instanceof ApiError && error.code === 422)) throw error;
        if (error.message !== last?.message) console.log(new Date(), `Ingress ${namespace}/${name}: ${error.message}`);
        refusals.set(uid, { message: error.message, retryAt: Date.now() + RETRY_MILLISECONDS });
        lookAgain(RETRY_MILLISECONDS);
      }
    },
  };
}
