/** Values for the public charts that hold on every profile. */
import { ports, roleLabel, serviceNames, tenantDomain } from "../../base/kubernetes/names";
import type { Data } from "../../base/values/data";
import { dnsAddressOf } from "../../base/values/network";
import { substrateOf } from "../substrate";
import type { AddonContext } from "./addon";

export const ingressRole = "ingress-nginx";
export const ingressNodePorts = { http: 30000, https: 30001 };

export function ciliumValues({ cluster, addons }: AddonContext): Data {
  return {
    // There is no kube-proxy, and the worker's hosts entry resolves this name.
    k8sServiceHost: serviceNames(cluster)[0],
    k8sServicePort: ports.apiServer,
    routingMode: "tunnel",
    MTU: substrateOf(cluster).workersArePods ? cluster.platform.tenantMTU : undefined,
    enableIPv4Masquerade: true,
    ipv4NativeRoutingCIDR: "",
    ...(addons.gatewayAPI.enabled && { gatewayAPI: { enabled: true, enableAlpn: true }, envoy: { enabled: true } }),
  };
}

export const corednsValues = ({ cluster }: AddonContext): Data => ({
  service: { clusterIP: dnsAddressOf(cluster.network.services) },
});

export function certManagerValues({ addons }: AddonContext): Data | undefined {
  if (!addons.gatewayAPI.enabled) return undefined;
  const apiVersion = "controller.config.cert-manager.io/v1alpha1";
  return { config: { apiVersion, kind: "ControllerConfiguration", enableGatewayAPI: true } };
}

/** Behind a load balancer it can run anywhere, so a tenant with no pool for it still gets its pods. */
export const keepsToIngressPools = ({ addons: { ingressNginx }, hasIngressPool }: AddonContext): boolean =>
  !ingressNginx.onEveryNode && (ingressNginx.exposeMethod === "Proxied" || hasIngressPool);

export function ingressNginxValues(context: AddonContext): Data {
  const { addons } = context;
  const proxied = addons.ingressNginx.exposeMethod === "Proxied";
  return {
    fullnameOverride: "ingress-nginx",
    controller: {
      kind: "DaemonSet",
      nodeSelector: keepsToIngressPools(context) ? { [roleLabel(ingressRole)]: "" } : undefined,
      service: proxied ? { enabled: true, type: "NodePort", nodePorts: ingressNodePorts } : undefined,
      admissionWebhooks: addons.certManager.enabled ? undefined : { certManager: { enabled: false } },
    },
  };
}

/** On Talos the driver and the container toolkit are system extensions, and nothing can install them later. */
export const gpuOperatorValues = ({ addons }: AddonContext): Data => ({
  driver: { enabled: false },
  toolkit: { enabled: false },
  hostPaths: { driverInstallDir: "/usr/local" },
  devicePlugin: addons.hami.enabled ? { enabled: false } : undefined,
});

export const ouroborosValues = ({ addons }: AddonContext): Data => ({
  // This mode leaves the Corefile alone.
  controller: {
    mode: "coredns-import",
    clusterDomain: tenantDomain,
    gatewayApi: { enabled: addons.gatewayAPI.enabled },
  },
});
