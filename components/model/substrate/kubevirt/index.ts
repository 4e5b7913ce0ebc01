import { kinds } from "../../../base/kubernetes/kinds";
import { manifest } from "../../../base/kubernetes/manifest";
import { tenantLabels } from "../../../base/kubernetes/names";
import type { Substrate } from "../substrate";
import { vmProblem } from "./admission";
import { stampDefaults } from "./boot-disk";
import { cloudConfigVolume, cloudController } from "./cloud-controller";
import { csiController } from "./csi-controller";
import { disks } from "./disks";
import { resolveMachine } from "./machine";
import { tenantStorage } from "./storage";

export const kubevirt: Substrate = {
  title: "KubeVirt",
  clusterKind: kinds.KubevirtCluster,
  machineTemplateKind: kinds.KubevirtMachineTemplate,
  machineKind: kinds.KubevirtMachine,
  providerImage: "capk-manager",
  disks,
  insecureTls: undefined,
  serviceType: "ClusterIP",
  workersArePods: true,
  pinsEndpoint: false,
  apiAddress: (service) => service.spec?.clusterIP,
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
  vmProblem,
  autoscalerVolumes: (cluster) => [cloudConfigVolume(cluster)],
  controllers: (cluster, images) => [...cloudController(cluster, images), ...csiController(cluster, images)],
  storage: tenantStorage,
};
