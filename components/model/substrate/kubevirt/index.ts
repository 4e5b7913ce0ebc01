import { digText } from "../../../base/values/data";
import { kinds } from "../../../values/kinds";
import { manifest } from "../../../base/kubernetes/manifest";
import { tenantLabels } from "../../../base/kubernetes/names";
import type { Substrate } from "../substrate";
import { stampDefaults } from "./boot-disk";
import { cloudConfigVolume, cloudController } from "./cloud-controller";
import { csiController } from "./csi-controller";
import { resolveMachine } from "./machine";
import { tenantStorage } from "./storage";

export const kubevirt: Substrate = {
  clusterKind: kinds.KubevirtCluster,
  machineTemplateKind: kinds.KubevirtMachineTemplate,
  serviceType: "ClusterIP",
  workersArePods: true,
  apiAddress: (service) => digText(service, "spec", "clusterIP"),
  infrastructureCluster: (cluster) =>
    manifest(kinds.KubevirtCluster, {
      name: cluster.name,
      namespace: cluster.namespace,
      labels: tenantLabels(cluster),
      // Stops the KubeVirt provider from making an API Service and SSH keys of its own.
      annotations: { "cluster.x-k8s.io/managed-by": "kamaji" },
    }),
  stamp: stampDefaults,
  resolveMachine,
  autoscalerVolumes: (cluster) => [cloudConfigVolume(cluster)],
  controllers: (cluster, images) => [...cloudController(cluster, images), ...csiController(cluster, images)],
  storage: tenantStorage,
};
