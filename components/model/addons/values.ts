/** Values for the public charts that hold on every profile. */
import { substrateOf } from "../substrate";
import { roleLabel, ports, serviceNames, tenantDomain } from "../../base/kubernetes/names";
import type { Data } from "../../base/values/data";
import { dnsAddressOf } from "../../base/values/network";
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

export function ingressNginxValues({ addons, hasIngressPool }: AddonContext): Data {
  const proxied = addons.ingressNginx.exposeMethod === "Proxied";
  return {
    fullnameOverride: "ingress-nginx",
    controller: {
      kind: "DaemonSet",
      // Behind a load balancer it can run anywhere, so a tenant with no pool for it still gets its pods.
      nodeSelector: proxied || hasIngressPool ? { [roleLabel(ingressRole)]: "" } : undefined,
      service: proxied ? { enabled: true, type: "NodePort", nodePorts: ingressNodePorts } : undefined,
      admissionWebhooks: addons.certManager.enabled ? undefined : { certManager: { enabled: false } },
    },
  };
}

export const ouroborosValues = ({ addons }: AddonContext): Data => ({
  // This mode leaves the Corefile alone.
  controller: {
    mode: "coredns-import",
    clusterDomain: tenantDomain,
    gatewayApi: { enabled: addons.gatewayAPI.enabled },
  },
});
