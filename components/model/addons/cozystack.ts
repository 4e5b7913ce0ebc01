/** Cozystack builds each addon's chart from its own bundle. They wrap the public ones, so values sit one level down. */
import { exactly } from "../../base/kubernetes/exact";
import { secretNames } from "../../base/kubernetes/names";
import { deepMerge } from "../../base/values/data";
import { kubevirtDriver, tenantStorageClasses } from "../substrate/kubevirt/storage";
import type { Addon, AddonSet, ChartSpec, OwnSpec } from "./addon";
import { monitoringAgentValues, verticalPodAutoscalerValues } from "./cozystack-monitoring";
import {
  certManagerValues,
  ciliumValues,
  corednsValues,
  gpuOperatorValues,
  ingressNginxValues,
  ouroborosValues,
} from "./values";

/** Cozystack replaces its value with the name of the helm-controller that serves the namespace. */
export const shardLabel = "sharding.fluxcd.io/key";

const noTimeout = (): OwnSpec => ({ timeout: undefined });

/** The namespace is `cozy-<name>` unless it is given. */
const addons: (Omit<Addon, "namespace"> & { namespace?: string })[] = [
  {
    name: "cilium",
    overrides: "cilium",
    dependsOn: ["gateway-api-crds"],
    retryInPlace: true,
    values: (context) => ({ cilium: ciliumValues(context) }),
  },
  {
    name: "coredns",
    namespace: "kube-system",
    overrides: "coredns",
    dependsOn: ["cilium"],
    values: (context) => ({ coredns: corednsValues(context) }),
  },
  { name: "vsnap-crd", chart: "volumesnapshot-crd" },
  {
    name: "csi",
    chart: "kubevirt-csi-node",
    dependsOn: ["vsnap-crd", "cilium"],
    retryInPlace: true,
    installsDriver: kubevirtDriver,
    values: ({ cluster }) => ({ storageClasses: tenantStorageClasses(cluster) }),
  },
  { name: "prometheus-operator-crds", namespace: "cozy-victoria-metrics-operator", spec: noTimeout },
  { name: "metrics-server", namespace: "cozy-monitoring", dependsOn: ["cilium", "prometheus-operator-crds"] },
  { name: "gateway-api-crds", namespace: "kube-system", when: "gatewayAPI" },
  { name: "cert-manager-crds", when: "certManager" },
  {
    name: "cert-manager",
    when: "certManager",
    overrides: "certManager",
    dependsOn: ["cilium", "cert-manager-crds"],
    values: (context) => (certManagerValues(context) ? { "cert-manager": certManagerValues(context) } : {}),
  },
  {
    name: "ingress-nginx",
    when: "ingressNginx",
    overrides: "ingressNginx",
    dependsOn: ["cilium"],
    values: (context) => ({ "ingress-nginx": ingressNginxValues(context) }),
  },
  {
    name: "ouroboros",
    when: "ouroboros",
    overrides: "ouroboros",
    dependsOn: ["cilium", "coredns", "ingress-nginx", "gateway-api-crds"],
    values: (context) => ({ ouroboros: ouroborosValues(context) }),
  },
  {
    name: "gpu-operator",
    when: "gpuOperator",
    overrides: "gpuOperator",
    dependsOn: ["cilium"],
    values: (context) => ({
      kernelModuleConfig: { create: true },
      "gpu-operator": deepMerge(gpuOperatorValues(context), {
        driver: { kernelModuleConfig: { name: "nvidia-kernel-module-params" } },
      }),
    }),
  },
  { name: "hami", when: "hami", overrides: "hami", dependsOn: ["cilium", "gpu-operator"] },
  { name: "velero", when: "velero", overrides: "velero", dependsOn: ["cilium"] },
  {
    name: "fluxcd-operator",
    namespace: "cozy-fluxcd",
    when: "fluxcd",
    dependsOn: ["cilium"],
    values: () => ({ "flux-operator": { fullnameOverride: "flux-operator", hostNetwork: false, tolerations: [] } }),
  },
  {
    name: "fluxcd",
    when: "fluxcd",
    overrides: "fluxcd",
    dependsOn: ["cilium", "fluxcd-operator"],
    spec: ({ cluster }): OwnSpec => ({
      ...noTimeout(),
      kubeConfig: { secretRef: { name: secretNames(cluster).clusterApiKubeconfig } },
    }),
  },
  {
    name: "cozy-victoria-metrics-operator",
    chart: "victoria-metrics-operator",
    namespace: "cozy-victoria-metrics-operator",
    when: "monitoringAgents",
    dependsOn: ["cilium", "cert-manager-crds"],
  },
  { name: "vertical-pod-autoscaler-crds", when: "monitoringAgents", spec: noTimeout },
  {
    name: "monitoring-agents",
    releaseName: "cozy-monitoring-agents",
    namespace: "cozy-monitoring",
    when: "monitoringAgents",
    overrides: "monitoringAgents",
    dependsOn: [
      "cozy-victoria-metrics-operator",
      "vertical-pod-autoscaler-crds",
      "prometheus-operator-crds",
      "metrics-server",
    ],
    values: monitoringAgentValues,
  },
  {
    name: "vertical-pod-autoscaler",
    when: "monitoringAgents",
    overrides: "verticalPodAutoscaler",
    dependsOn: ["monitoring-agents"],
    values: verticalPodAutoscalerValues,
  },
];

export const cozystackAddons: AddonSet = {
  addons: addons.map((addon) => ({ namespace: `cozy-${addon.name}`, ...addon })),
  ingressTakesSnippets: true,
  labels: (cluster) => ({
    "cozystack.io/repository": "system",
    "cozystack.io/target-cluster-name": cluster.name,
    [shardLabel]: "tenants",
  }),
  source: ({ name, chart = name }) => ({
    spec: exactly<ChartSpec>()({
      chartRef: {
        kind: "ExternalArtifact",
        namespace: "cozy-system",
        name: `cozystack-kubernetes-application-kubevirt-kubernetes-${chart}`,
      },
    }),
  }),
};
