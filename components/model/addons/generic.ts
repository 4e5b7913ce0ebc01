/** Addons from their public charts. */
import type { Addon, AddonSet, OwnSpec } from "./addon";
import { type Chart, charts } from "./charts";
import * as values from "./generic-values";

/** Makes Flux apply a JSON patch to each object of that kind that the chart renders. */
const patched = (kind: string, operation: { op: "add" | "remove"; path: string; value?: string }): OwnSpec => ({
  postRenderers: [{ kustomize: { patches: [{ target: { kind }, patch: JSON.stringify([operation]) }] } }],
});

const system = "kube-system";

/** The namespace is the addon's name unless it is given. */
const addons: (Omit<Addon, "namespace"> & { namespace?: string; publicChart: Chart })[] = [
  {
    name: "cilium",
    publicChart: charts.cilium,
    namespace: system,
    overrides: "cilium",
    dependsOn: ["gateway-api-crds"],
    retryInPlace: true,
    values: values.cilium,
  },
  {
    name: "coredns",
    publicChart: charts.coredns,
    namespace: system,
    overrides: "coredns",
    dependsOn: ["cilium"],
    values: values.coredns,
  },
  { name: "vsnap-crd", publicChart: charts.snapshots, namespace: system, values: values.snapshots },
  {
    name: "metrics-server",
    publicChart: charts.metricsServer,
    namespace: system,
    dependsOn: ["cilium"],
    values: values.metricsServer,
  },
  {
    name: "gateway-api-crds",
    publicChart: charts.gatewayApi,
    namespace: system,
    when: "gatewayAPI",
    // Turning the addon off would otherwise delete every Gateway and route.
    spec: () =>
      patched("CustomResourceDefinition", {
        op: "add",
        path: "/metadata/annotations/helm.sh~1resource-policy",
        value: "keep",
      }),
  },
  {
    name: "cert-manager",
    publicChart: charts.certManager,
    when: "certManager",
    overrides: "certManager",
    dependsOn: ["cilium"],
    values: values.certManager,
  },
  {
    name: "ingress-nginx",
    publicChart: charts.ingressNginx,
    when: "ingressNginx",
    overrides: "ingressNginx",
    dependsOn: ["cilium"],
    values: values.ingressNginx,
  },
  {
    name: "ouroboros",
    publicChart: charts.ouroboros,
    when: "ouroboros",
    overrides: "ouroboros",
    dependsOn: ["cilium", "coredns", "ingress-nginx", "gateway-api-crds"],
    values: values.ouroboros,
  },
  {
    name: "gpu-operator",
    publicChart: charts.gpuOperator,
    when: "gpuOperator",
    overrides: "gpuOperator",
    dependsOn: ["cilium"],
    values: values.gpuOperator,
  },
  {
    name: "hami",
    publicChart: charts.hami,
    when: "hami",
    overrides: "hami",
    dependsOn: ["cilium", "gpu-operator"],
    values: values.hami,
  },
  {
    name: "velero",
    publicChart: charts.velero,
    when: "velero",
    overrides: "velero",
    dependsOn: ["cilium", "vsnap-crd"],
    values: values.velero,
  },
  {
    name: "fluxcd-operator",
    publicChart: charts.fluxOperator,
    namespace: "flux-system",
    releaseName: "flux-operator",
    when: "fluxcd",
    dependsOn: ["cilium"],
  },
  {
    name: "fluxcd",
    publicChart: charts.fluxInstance,
    namespace: "flux-system",
    when: "fluxcd",
    overrides: "fluxcd",
    dependsOn: ["cilium", "fluxcd-operator"],
    values: () => ({ instance: { distribution: { version: "2.8.x" } } }),
    // The operator pulls this artifact itself, past the workers' mirrors. Without it, it uses the manifests in its image.
    spec: ({ cluster }) =>
      cluster.platform.airGap ? patched("FluxInstance", { op: "remove", path: "/spec/distribution/artifact" }) : {},
  },
];

export const genericAddons: AddonSet = {
  addons: addons.map((addon) => ({ namespace: addon.name, ...addon })),
  unavailable: {
    monitoringAgents:
      "The agents write to Cozystack's monitoring stack, and their chart exists only there. Turn them off, and " +
      "install agents of your own in the tenant.",
  },
  replacesCrds: true,
  labels: () => ({}),
};
