import { groupOf } from "../../base/kubernetes/kind";
import type { Manifest } from "../../base/kubernetes/manifest";
import { allow } from "../../base/kubernetes/rbac";
import type { Cluster } from "../cluster/cluster";
import { account, controllerDeployment, kubeconfigFlag, kubeconfigMount } from "../controllers/controller";
import type { Images } from "../platform/images";
import { substrateOf } from "../substrate";

const suffix = "cluster-autoscaler";

export function autoscaler(cluster: Cluster, images: Images): Manifest[] {
  const template = substrateOf(cluster).machineTemplateKind;
  const verbs = ["get", "list", "update", "watch"];
  const machineKinds = ["machinedeployments", "machinedeployments/scale", "machines", "machinesets", "machinepools"];
  return [
    ...account(cluster, suffix, [
      allow("cluster.x-k8s.io", machineKinds, verbs),
      allow(groupOf(template), [`${template.kind.toLowerCase()}s`], verbs),
      // Up to 1.32 it scales with an update, and from 1.33 with a patch.
      allow("cluster.x-k8s.io", ["machinedeployments/scale"], ["patch"]),
    ]),
    controllerDeployment(cluster, images, {
      suffix,
      account: suffix,
      selector: { app: `${cluster.name}-${suffix}` },
      volumes: substrateOf(cluster).autoscalerVolumes?.(cluster),
      pod: { terminationGracePeriodSeconds: 10 },
      containers: [
        {
          name: suffix,
          image: images.clusterAutoscaler,
          command: ["/cluster-autoscaler"],
          args: [
            "--cloud-provider=clusterapi",
            "--enforce-node-group-min-size=true",
            "--ignore-daemonsets-utilization=true",
            "--ignore-mirror-pods-utilization=true",
            "--scale-down-unneeded-time=30s",
            "--scan-interval=25s",
            kubeconfigFlag,
            // Without this it would look for the Machines in the tenant.
            "--clusterapi-cloud-config-authoritative",
            `--node-group-auto-discovery=clusterapi:namespace=${cluster.namespace},clusterName=${cluster.name}`,
          ],
          volumeMounts: [kubeconfigMount],
        },
      ],
    }),
  ];
}
