/** Mirrors the tenant's LoadBalancer Services into its namespace on the management cluster. */
import type { Volume } from "kubernetes-types/core/v1";
import { kinds } from "../../../base/kubernetes/kinds";
import { type Manifest, manifest, toYaml } from "../../../base/kubernetes/manifest";
import { allow, binding, grant, readVerbs } from "../../../base/kubernetes/rbac";
import { unlessEmpty } from "../../../base/values/data";
import {
  account,
  accountOf,
  controllerDeployment,
  kubeconfigFlag,
  kubeconfigMount,
  outsideMetadata,
  ownMetadata,
} from "../../controllers/controller";
import type { Images } from "../../platform/images";
import type { SubstrateCluster } from "../inputs";

const suffix = "kccm";

export const cloudConfigVolume = (cluster: SubstrateCluster): Volume => ({
  name: "cloud-config",
  configMap: { name: ownMetadata(cluster, "cloud-config").name },
});

export function cloudController(cluster: SubstrateCluster, images: Images): Manifest[] {
  const config = manifest(kinds.ConfigMap, ownMetadata(cluster, "cloud-config"), {
    data: {
      "cloud-config": toYaml({
        // The last two make `externalTrafficPolicy: Local` work.
        loadBalancer: {
          creationPollInterval: 5,
          creationPollTimeout: 60,
          enableEPSController: true,
          selectorless: true,
        },
        namespace: cluster.namespace,
        infraLabels: unlessEmpty(cluster.platform.profile.exposedLabels(cluster)),
      }),
    },
  });
  const subjects = [accountOf(cluster, suffix)];
  const readNodes = allow("", ["nodes"], ["get"]);
  return [
    config,
    ...account(cluster, suffix, [
      allow("kubevirt.io", ["virtualmachines"], readVerbs),
      allow("kubevirt.io", ["virtualmachineinstances"], [...readVerbs, "update"]),
      allow("", ["pods"], readVerbs),
      allow("", ["services"], ["*"]),
      allow("discovery.k8s.io", ["endpointslices"], ["*"]),
      readNodes,
    ]),
    ...grant(outsideMetadata(cluster, suffix), [readNodes], subjects),
    binding(outsideMetadata(cluster, suffix, "kube-system"), "extension-apiserver-authentication-reader", subjects),
    controllerDeployment(cluster, images, {
      suffix,
      account: suffix,
      selector: { "k8s-app": `${cluster.name}-${suffix}` },
      volumes: [cloudConfigVolume(cluster)],
      containers: [
        {
          name: "kubevirt-cloud-controller-manager",
          image: images.cloudController,
          imagePullPolicy: "Always",
          command: ["/bin/kubevirt-cloud-controller-manager"],
          args: [
            "--cloud-provider=kubevirt",
            "--cloud-config=/etc/cloud/cloud-config",
            kubeconfigFlag,
            `--cluster-name=${cluster.name}`,
          ],
          volumeMounts: [kubeconfigMount, { name: "cloud-config", mountPath: "/etc/cloud", readOnly: true }],
        },
      ],
    }),
  ];
}
