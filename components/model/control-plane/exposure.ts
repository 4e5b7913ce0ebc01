/**
 * How a tenant's API is reached from outside. Kamaji's own Service also has the ports of the signer and of Konnectivity,
 * and workers hold its address, so no choice here changes its type. A load balancer gets a Service of its own.
 * Kamaji's own Gateway support is not used either: it makes the Konnectivity agents dial the Gateway.
 */
import { type Report, show } from "../../base/checks/problems";
import { kinds } from "../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { ports, tenantLabels } from "../../base/kubernetes/names";
import { unlessEmpty } from "../../base/values/data";
import { isAddress } from "../../base/values/network";
import type { Cluster } from "../cluster/cluster";
import { substrateOf } from "../substrate";
import { addressSpan, countAddresses } from "../substrate/proxmox/addresses";
import { reportFor } from "./inherited";
import { podSelector } from "./placement";
import type { ControlPlaneSettings } from "./schema";

type Written = NonNullable<ControlPlaneSettings["controlPlane"]["exposure"]>;

export interface Exposure extends Readonly<Written> {
  readonly type: NonNullable<Written["type"]>;
  readonly extraNames: string[];
}

/** Client certificates must reach the API server. */
export const passthrough = { "nginx.ingress.kubernetes.io/ssl-passthrough": "true" };

export function resolveExposure(settings: ControlPlaneSettings, cluster: Cluster): Exposure {
  const own = settings.controlPlane.exposure;
  const merged = { ...cluster.platform.controlPlane?.exposure, ...own };
  return {
    ...merged,
    type: merged.type ?? "Ingress",
    extraNames: [...new Set(own?.extraNames)],
    workerRanges: substrateOf(cluster).serviceType === "LoadBalancer" ? unlessEmpty(merged.workerRanges) : undefined,
  };
}

/** The extra names that lead to the API as its host does. An address is only in the certificate. */
export const routedNames = ({ extraNames }: Exposure, host: string | undefined): string[] =>
  host ? extraNames.filter((name) => name !== host && !isAddress(name)) : [];

/** The first of the workers' addresses, as they are written, that the ranges do not hold in full. */
function shutOut({ proxmox }: Cluster, ranges: readonly string[]): string | undefined {
  const allowed = ranges.map((range) => addressSpan(range)!);
  return proxmox?.ipv4Config?.addresses?.find((text) => {
    const span = addressSpan(text);
    return span && countAddresses([...allowed, span]) > countAddresses(allowed);
  });
}

const keysOfOneType = [
  ["gateway", "Gateway"],
  ["serviceAnnotations", "LoadBalancer"],
  ["nodePorts", "LoadBalancer"],
] as const;

export function checkExposure(
  settings: ControlPlaneSettings,
  { cluster, exposure, host }: { cluster: Cluster; exposure: Exposure; host?: string },
  report: Report,
): void {
  const { type, gateway, sourceRanges = [], workerRanges } = exposure;
  const refuse = (key: keyof Written, message: string) =>
    reportFor(settings, report, "controlPlane", "exposure", key).error("exposure", message);
  if (!host && (type === "Gateway" || type === "LoadBalancer"))
    refuse("type", `${show(type)} needs a name for the API's certificate. Set host or platform.host.`);
  if (type === "Gateway" && !gateway)
    refuse("type", '"Gateway" needs a Gateway to attach to. Give its name and namespace under exposure.gateway.');
  const own = settings.controlPlane.exposure;
  // Beside a type of the tenant's own, such a key may be left over from a class.
  for (const [key, needed] of own?.type ? [] : keysOfOneType) {
    const value = own?.[key];
    if (!value || (value !== true && !unlessEmpty(value)) || type === needed) continue;
    refuse(
      key,
      `This is read only with the type ${needed}, and the tenant has the type ${type}. Set type: ${needed}, or remove this.`,
    );
  }
  if (sourceRanges.length > 0 && host && type !== "LoadBalancer") {
    refuse(
      "sourceRanges",
      `The type ${type} passes TLS through for any address, so these ranges would keep nobody out. Set the type ` +
        "LoadBalancer, or give the tenant sourceRanges: [].",
    );
  } else if (sourceRanges.length > 0 && substrateOf(cluster).serviceType === "LoadBalancer" && !workerRanges) {
    refuse(
      "sourceRanges",
      `On ${substrateOf(cluster).title} the API is also on the workers' load balancer, which these ranges leave open. ` +
        "Set exposure.workerRanges too.",
    );
  }
  const stranded = workerRanges && shutOut(cluster, workerRanges);
  if (stranded) refuse("workerRanges", `Workers at ${show(stranded)} could not reach the API. Add a range for them.`);
}

/** What is made beside Kamaji's own Service and Ingress. Each object leads to the API server's port alone. */
export function exposureManifests(cluster: Cluster, exposure: Exposure, host: string | undefined): Manifest[] {
  if (!host) return [];
  const { name, namespace, platform } = cluster;
  const metadata = { name: `${name}-api`, namespace, labels: tenantLabels(cluster) };
  const others = routedNames(exposure, host);
  if (exposure.type === "LoadBalancer") {
    const spec = {
      type: "LoadBalancer",
      selector: podSelector(cluster),
      ports: [{ name: "kube-apiserver", protocol: "TCP", port: ports.public, targetPort: ports.apiServer }],
      loadBalancerSourceRanges: unlessEmpty(exposure.sourceRanges),
      // Otherwise the API would also be on a port of every node, where the ranges do not apply.
      allocateLoadBalancerNodePorts: exposure.nodePorts ?? false,
    };
    return [manifest(kinds.Service, { ...metadata, annotations: exposure.serviceAnnotations }, { spec })];
  }
  if (exposure.type === "Gateway") {
    const spec = {
      parentRefs: [{ group: "gateway.networking.k8s.io", kind: "Gateway", ...exposure.gateway! }],
      hostnames: [host, ...others],
      rules: [{ backendRefs: [{ group: "", kind: "Service", name, port: ports.apiServer, weight: 1 }] }],
    };
    return [manifest(kinds.TLSRoute, metadata, { spec })];
  }
  if (others.length === 0) return [];
  // Kamaji's Ingress takes one host.
  const path = { path: "/", pathType: "Prefix", backend: { service: { name, port: { number: ports.apiServer } } } };
  const spec = {
    ingressClassName: platform.ingressClass || undefined,
    rules: others.map((other) => ({ host: other, http: { paths: [path] } })),
  };
  return [manifest(kinds.Ingress, { ...metadata, annotations: passthrough }, { spec })];
}
