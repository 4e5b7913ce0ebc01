import { kinds } from "../../../base/kubernetes/kinds";
import { manifest } from "../../../base/kubernetes/manifest";
import { tenantLabels } from "../../../base/kubernetes/names";
import { unlessEmpty } from "../../../base/values/data";
import type { Substrate } from "../substrate";
import { checkCluster, checkTenant } from "./checks";
import { controllers, insecureTls } from "./controllers";
import { resolveMachine, stampInstaller } from "./machine";
import { checkNeighbours } from "./room";
import { clusterSettings } from "./schema";
import { tenantStorage } from "./storage";

export const proxmox: Substrate = {
  title: "Proxmox",
  clusterKind: kinds.ProxmoxCluster,
  machineTemplateKind: kinds.ProxmoxMachineTemplate,
  machineKind: kinds.ProxmoxMachine,
  providerImage: "cluster-api-provider-proxmox",
  disks: undefined,
  insecureTls,
  // The VMs are outside the management cluster, and have no route to a ClusterIP.
  serviceType: "LoadBalancer",
  workersArePods: false,
  // The Kamaji provider sets the ProxmoxCluster's endpoint only while it is empty, and stops reconciling if it later
  // differs from the control plane's.
  pinsEndpoint: true,
  apiAddress: (service) => service.status?.loadBalancer?.ingress?.[0]?.ip,
  checkCluster,
  checkTenant,
  checkNeighbours,
  infrastructureCluster(cluster) {
    const { dnsServers, ipv4Config, allowedNodes } = clusterSettings(cluster);
    // With a `managed-by` annotation the provider would never build the address pool.
    const metadata = { name: cluster.name, namespace: cluster.namespace, labels: tenantLabels(cluster) };
    return manifest(kinds.ProxmoxCluster, metadata, {
      spec: { externalManagedControlPlane: true, dnsServers, ipv4Config, allowedNodes: unlessEmpty(allowedNodes) },
    });
  },
  stamp: stampInstaller,
  resolveMachine,
  controllers,
  storage: tenantStorage,
};
