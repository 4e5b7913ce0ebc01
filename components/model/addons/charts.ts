/** The public charts of the `generic` profile. */

export interface Chart {
  readonly repository: string;
  readonly name: string;
  readonly version: string;
  /** What it runs with our values. One without a tag gets it only at install time. */
  readonly images: readonly string[];
}

const chart = (repository: string, name: string, version: string, ...images: string[]): Chart => ({
  repository,
  name,
  version,
  images,
});

const under = (path: string, ...images: string[]) => images.map((image) => `${path}/${image}`);

/** The images that our values name, in place of the charts' own choice. */
export const chosenImages = {
  coredns: { repository: "registry.k8s.io/coredns/coredns", tag: "v1.13.1" },
  veleroPlugins: {
    aws: "docker.io/velero/velero-plugin-for-aws:v1.14.1",
    kubevirt: "quay.io/kubevirt/kubevirt-velero-plugin:v0.9.0",
  },
};

const fluxCharts = "oci://ghcr.io/controlplaneio-fluxcd/charts";

export const charts = {
  cilium: chart(
    "https://helm.cilium.io",
    "cilium",
    "1.19.5",
    ...under(
      "quay.io/cilium",
      "cilium:v1.19.5",
      "operator-generic:v1.19.5",
      "cilium-envoy:v1.36.8-1781157951-a7f42a3390781539911b5b9107881b35ecc4e752",
    ),
  ),
  coredns: chart(
    "https://coredns.github.io/helm",
    "coredns",
    "1.46.0",
    `${chosenImages.coredns.repository}:${chosenImages.coredns.tag}`,
  ),
  snapshots: chart("https://piraeus.io/helm-charts", "snapshot-controller", "3.0.5"),
  metricsServer: chart(
    "https://kubernetes-sigs.github.io/metrics-server",
    "metrics-server",
    "3.12.2",
    "registry.k8s.io/metrics-server/metrics-server:v0.7.2",
  ),
  // The Gateway API publishes no chart. This one holds its experimental channel and nothing else.
  gatewayApi: chart("https://wiremind.github.io/wiremind-helm-charts", "gateway-api-crds", "1.5.1"),
  certManager: chart(
    "https://charts.jetstack.io",
    "cert-manager",
    "v1.20.2",
    ...["controller", "cainjector", "webhook", "startupapicheck"].map(
      (part) => `quay.io/jetstack/cert-manager-${part}:v1.20.2`,
    ),
  ),
  // The project's last release. Charts before 4.11.5 have CVE-2025-1974.
  ingressNginx: chart(
    "https://kubernetes.github.io/ingress-nginx",
    "ingress-nginx",
    "4.15.1",
    "registry.k8s.io/ingress-nginx/controller:v1.15.1",
    "registry.k8s.io/ingress-nginx/kube-webhook-certgen:v1.6.9",
  ),
  ouroboros: chart(
    "oci://ghcr.io/lexfrei/charts",
    "ouroboros",
    "0.8.1",
    "ghcr.io/lexfrei/ouroboros:0.8.1",
    "mirror.gcr.io/alpine/kubectl:1.36.1",
  ),
  gpuOperator: chart(
    "https://helm.ngc.nvidia.com/nvidia",
    "gpu-operator",
    "v26.3.1",
    "registry.k8s.io/nfd/node-feature-discovery:v0.18.3",
    ...under(
      "nvcr.io/nvidia",
      "gpu-operator:v26.3.1",
      "k8s-device-plugin:v0.19.0",
      "k8s/dcgm-exporter:4.5.1-4.8.0-distroless",
      "cloud-native/k8s-mig-manager:v0.14.0",
    ),
  ),
  // It also runs the tenant's own version of kube-scheduler.
  hami: chart(
    "https://project-hami.github.io/HAMi",
    "hami",
    "2.9.0",
    "docker.io/projecthami/hami:v2.9.0",
    "docker.io/liangjw/kube-webhook-certgen:v1.1.1",
  ),
  velero: chart(
    "https://vmware-tanzu.github.io/helm-charts",
    "velero",
    "12.0.3",
    "docker.io/velero/velero:v1.18.1",
    ...Object.values(chosenImages.veleroPlugins),
  ),
  fluxOperator: chart(fluxCharts, "flux-operator", "0.50.0", "ghcr.io/controlplaneio-fluxcd/flux-operator:v0.50.0"),
  fluxInstance: chart(
    fluxCharts,
    "flux-instance",
    "0.50.0",
    ...["source", "kustomize", "helm", "notification"].map((part) => `ghcr.io/fluxcd/${part}-controller`),
  ),
};
