import { digText, unlessEmpty } from "../../../base/values/data";
import { kinds } from "../../../values/kinds";
import { manifest } from "../../../base/kubernetes/manifest";
import { tenantLabels } from "../../../base/kubernetes/names";
import type { Substrate } from "../substrate";
import { checkCluster, checkTenant } from "./checks";
import { controllers } from "./controllers";
import { resolveMachine, stampInstaller } from "./machine";
import { checkNeighbours } from "./room";
import { clusterSettings } from "./schema";
import { tenantStorage } from "./storage";

export const proxmox: Substrate = {
  clusterKind: kinds.ProxmoxCluster,
  machineTemplateKind: kinds.ProxmoxMachineTemplate,
  // The VMs are outside the management cluster, and have no route to a ClusterIP.
  serviceType: "LoadBalancer",
  workersArePods: false,
  apiAddress: (service) => digText(service, "status", "loadBalancer", "ingress", 0, "ip"),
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
