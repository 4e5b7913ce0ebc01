/** What every controller of a tenant shares. They run on the management cluster, so tenants never hold its credentials. */
import type { Container, PodSpec, ResourceRequirements, Volume, VolumeMount } from "kubernetes-types/core/v1";
import type { Labels } from "../../base/kubernetes/common";
import { kinds } from "../../base/kubernetes/kinds";
import { type ClusterRef, type Manifest, manifest, type Metadata } from "../../base/kubernetes/manifest";
import { clusterScopedName, inClusterKubeconfigKey, secretNames, tenantLabels } from "../../base/kubernetes/names";
import { restrictedContainer } from "../../base/kubernetes/pod-security";
import { grant, type Rule, serviceAccount, type Subject } from "../../base/kubernetes/rbac";
import type { Images } from "../platform/images";
import type { Platform } from "../platform/resolve";

/** The cluster that a controller works for. */
export interface ServedCluster extends ClusterRef {
  readonly platform: Platform;
}

const kubeconfigDirectory = "/etc/kubernetes/kubeconfig";
export const kubeconfigPath = `${kubeconfigDirectory}/${inClusterKubeconfigKey}`;
export const kubeconfigFlag = `--kubeconfig=${kubeconfigPath}`;
export const kubeconfigMount: VolumeMount = { name: "kubeconfig", mountPath: kubeconfigDirectory, readOnly: true };

/** Metadata for `<cluster>-<suffix>` in the tenant's namespace. */
export function ownMetadata(cluster: ServedCluster, suffix: string, labels: Labels = {}): Metadata {
  return {
    name: `${cluster.name}-${suffix}`,
    namespace: cluster.namespace,
    labels: { ...tenantLabels(cluster), ...labels },
  };
}

/** Metadata for an object outside the tenant's namespace. */
export function outsideMetadata(cluster: ServedCluster, suffix: string, namespace?: string): Metadata {
  return { name: clusterScopedName(cluster, suffix), namespace, labels: tenantLabels(cluster) };
}

export const accountOf = (cluster: ServedCluster, suffix: string): Subject =>
  serviceAccount(cluster.namespace, `${cluster.name}-${suffix}`);

/** A ServiceAccount with these rights in the tenant's namespace. */
export function account(cluster: ServedCluster, suffix: string, rules: Rule[]): Manifest[] {
  const metadata = ownMetadata(cluster, suffix);
  return [manifest(kinds.ServiceAccount, metadata), ...grant(metadata, rules, [accountOf(cluster, suffix)])];
}

export interface Controller {
  readonly suffix: string;
  /** The suffix of its ServiceAccount. */
  readonly account: string;
  readonly selector: Labels;
  readonly containers: Container[];
  /** They run once the tenant's kubeconfig exists. */
  readonly initContainers?: Container[];
  readonly volumes?: Volume[];
  /** More fields of the pod's spec. */
  readonly pod?: Partial<PodSpec>;
}

/** Kamaji writes the kubeconfig late. A pod that gives up after ten minutes is restarted, and waits again. */
const waitForKubeconfig = (image: string): Container => ({
  name: "wait-for-kubeconfig",
  image,
  command: [
    "sh",
    "-c",
    'for try in $(seq 120); do test -s "$0" && exit 0; sleep 5; done; echo "$0 has not appeared" >&2; exit 1',
    kubeconfigPath,
  ],
  volumeMounts: [kubeconfigMount],
});

export function controllerDeployment(cluster: ServedCluster, images: Images, controller: Controller): Manifest {
  const { selector, containers, initContainers = [], volumes = [] } = controller;
  const restricted = (container: Container) => ({ ...container, securityContext: restrictedContainer });
  const resources: ResourceRequirements = {
    requests: { cpu: "125m", memory: "128Mi" },
    limits: { cpu: "512m", memory: "512Mi" },
  };
  const kubeconfig: Volume = {
    name: "kubeconfig",
    secret: { secretName: secretNames(cluster).adminKubeconfig, optional: true },
  };
  return manifest(kinds.Deployment, ownMetadata(cluster, controller.suffix, selector), {
    spec: {
      replicas: 1,
      selector: { matchLabels: selector },
      template: {
        metadata: { labels: { ...selector, ...cluster.platform.profile.controllerPodLabels } },
        spec: {
          serviceAccountName: accountOf(cluster, controller.account).name,
          enableServiceLinks: false,
          tolerations: [
            { key: "CriticalAddonsOnly", operator: "Exists" },
            { key: "node-role.kubernetes.io/control-plane", operator: "Exists", effect: "NoSchedule" },
          ],
          initContainers: [waitForKubeconfig(images.waitForKubeconfig), ...initContainers].map(restricted),
          containers: containers.map((container) => restricted({ resources, ...container })),
          volumes: [...volumes, kubeconfig],
          ...controller.pod,
        },
      },
    },
  });
}
