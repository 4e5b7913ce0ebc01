import type { KubeObject } from "../kube/objects";
import type { Simulator } from "./loop";

export type Service = KubeObject<
  { type?: string; clusterIP?: string },
  { loadBalancer?: { ingress?: { ip?: string }[] } }
>;

/** The address under which a Service's clients know it, once it has one. */
export const addressOf = ({ spec, status }: Service): string | undefined =>
  spec?.type === "LoadBalancer" ? status?.loadBalancer?.ingress?.[0]?.ip : spec?.clusterIP;

/** Gives each LoadBalancer Service an address in the range set aside for tests. Nothing listens there. */
export const loadBalancers: Simulator<Service> = {
  kind: "Service",
  async reconcile(service, { store }) {
    if (service.spec?.type !== "LoadBalancer" || addressOf(service)) return;
    // The service range is a /16, so the last two parts of a cluster address are unique.
    const ip = service.spec.clusterIP?.replace(/^\d+\.\d+/, "198.18");
    await store.setStatus(service, { loadBalancer: { ingress: [{ ip }] } });
  },
};
