/** What the public charts need on Talos, and what Cozystack's wrappers would otherwise set. */
import { tenantDomain } from "../../base/kubernetes/names";
import { type Data, deepMerge } from "../../base/values/data";
import { redirectImage, redirectRegistry } from "../platform/air-gap";
import { substrateOf } from "../substrate";
import type { AddonContext } from "./addon";
import { chosenImages } from "./charts";
import {
  certManagerValues,
  ciliumValues,
  corednsValues,
  gpuOperatorValues,
  ingressNginxValues,
  ouroborosValues,
} from "./values";

/** Talos's OOM handler picks pods that have a container with no memory limit. */
const sized = (cpu: string, memory: string, limit: string) => ({
  requests: { cpu, memory },
  limits: { memory: limit },
});

/** The capabilities that the chart asks for, less SYS_MODULE, which Talos grants to no container. */
const cleanerCapabilities = ["NET_ADMIN", "SYS_ADMIN", "SYS_RESOURCE"];
const agentCapabilities =
  "CHOWN KILL NET_ADMIN NET_RAW IPC_LOCK SYS_ADMIN SYS_RESOURCE DAC_OVERRIDE FOWNER SETGID SETUID SYSLOG".split(" ");

export const cilium = (context: AddonContext): Data =>
  deepMerge(
    {
      kubeProxyReplacement: true,
      ipam: { mode: "kubernetes" },
      loadBalancer: { algorithm: "maglev", serviceTopology: true },
      // Talos has mounted it already.
      cgroup: { autoMount: { enabled: false }, hostRoot: "/sys/fs/cgroup" },
      hubble: { enabled: false },
      rollOutCiliumPods: true,
      operator: { replicas: 1, rollOutPods: true },
      securityContext: { capabilities: { ciliumAgent: agentCapabilities, cleanCiliumState: cleanerCapabilities } },
      resources: sized("100m", "256Mi", "4Gi"),
      initResources: sized("10m", "32Mi", "256Mi"),
      envoy: { enabled: true, resources: sized("100m", "512Mi", "1Gi") },
    },
    ciliumValues(context),
  );

/** ouroboros has no right to create a ConfigMap, so it writes its rewrites as another key of CoreDNS's own. */
const rewritesConfigMap = "coredns";

/** The chart's server with one more plugin, which reads the rewrites that ouroboros keeps. */
function importingServer(): Data {
  const folder = "/etc/coredns/custom";
  const reverseZones = "in-addr.arpa ip6.arpa";
  const plugins = [
    ...["errors", "ready", "loop", "reload", "loadbalance"].map((name) => ({ name })),
    { name: "health", configBlock: "lameduck 10s" },
    {
      name: "kubernetes",
      parameters: `${tenantDomain} ${reverseZones}`,
      configBlock: `pods insecure\nfallthrough ${reverseZones}\nttl 30`,
    },
    { name: "prometheus", parameters: "0.0.0.0:9153" },
    { name: "forward", parameters: ". /etc/resolv.conf" },
    { name: "cache", parameters: "30" },
    { name: "import", parameters: `${folder}/*.override` },
  ];
  return {
    servers: [{ zones: [{ zone: ".", use_tcp: true }], port: 53, plugins }],
    extraVolumes: [{ name: "custom", configMap: { name: rewritesConfigMap } }],
    extraVolumeMounts: [{ name: "custom", mountPath: folder, readOnly: true }],
  };
}

export function coredns(context: AddonContext): Data {
  const { repository, tag } = chosenImages.coredns;
  return deepMerge(
    {
      image: { repository: redirectImage(context.cluster.platform.airGap, repository), tag },
      replicaCount: 2,
      k8sAppLabelOverride: "kube-dns",
      service: { name: "kube-dns" },
      serviceAccount: { create: true, name: "kube-dns" },
      ...(context.addons.ouroboros.enabled && importingServer()),
    },
    corednsValues(context),
  );
}

export const ouroboros = (context: AddonContext): Data =>
  deepMerge(ouroborosValues(context), { controller: { corednsImport: { configmap: rewritesConfigMap } } });

/** Only the CRDs and the class are wanted: the controller runs beside the CSI controller, outside the tenant. */
export function snapshots({ cluster }: AddonContext): Data {
  const storage = substrateOf(cluster).storage(cluster);
  const snapshotClass = storage?.snapshotClass && {
    name: storage.snapshotClass,
    driver: storage.driver,
    deletionPolicy: "Delete",
    labels: { "velero.io/csi-volumesnapshot-class": "true" },
  };
  return {
    // The chart leaves the classes out when its controller is off.
    controller: snapshotClass ? { replicaCount: 0, volumeSnapshotClasses: [snapshotClass] } : { enabled: false },
    webhook: { enabled: false },
  };
}

export const metricsServer = (): Data => ({
  // Kubelets sign their own serving certificates.
  args: ["--kubelet-insecure-tls"],
  containerPort: 4443,
  resources: sized("100m", "200Mi", "500Mi"),
});

export const certManager = (context: AddonContext): Data => ({
  crds: { enabled: true, keep: true },
  resources: sized("50m", "128Mi", "512Mi"),
  // The default port is the kubelet's.
  webhook: { securePort: 10260, resources: sized("10m", "32Mi", "128Mi") },
  cainjector: { resources: sized("10m", "128Mi", "512Mi") },
  ...certManagerValues(context),
});

export const ingressNginx = (context: AddonContext): Data =>
  deepMerge(ingressNginxValues(context), {
    controller: {
      extraArgs: { "enable-ssl-passthrough": "true" },
      service: { externalTrafficPolicy: "Local" },
      resources: sized("100m", "90Mi", "2Gi"),
    },
  });

export const gpuOperator = (context: AddonContext): Data => ({
  ...gpuOperatorValues(context),
  ccManager: { enabled: false },
  vgpuDeviceManager: { enabled: false },
});

/** The chart's own choice, /usr/local, is read-only on Talos. */
const hamiFolder = "/var/lib/hami";

export const hami = ({ cluster }: AddonContext): Data => ({
  global: { gpuHookPath: hamiFolder },
  scheduler: {
    kubeScheduler: {
      image: { registry: redirectRegistry(cluster.platform.airGap, "registry.k8s.io"), repository: "kube-scheduler" },
    },
  },
  devicePlugin: {
    libPath: `${hamiFolder}/vgpu`,
    monitor: { ctrPath: `${hamiFolder}/vgpu/containers` },
    runtimeClassName: "nvidia",
    nodeConfiguration: { config: '{"nodeconfig": []}' },
  },
});

export const velero = ({ cluster }: AddonContext): Data => ({
  // Flux replaces the CRDs, so the chart's Job is not needed.
  upgradeCRDs: false,
  initContainers: Object.entries(chosenImages.veleroPlugins).map(([name, image]) => ({
    name: `${name}-plugin`,
    image: redirectImage(cluster.platform.airGap, image),
    volumeMounts: [{ name: "plugins", mountPath: "/target" }],
  })),
  deployNodeAgent: true,
  nodeAgent: { resources: sized("50m", "128Mi", "2Gi") },
  // The chart's own locations are blank, and would be refused.
  configuration: { features: "EnableCSI", backupStorageLocation: [], volumeSnapshotLocation: [] },
});
