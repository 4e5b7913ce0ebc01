/** Fleets that between them use every feature, and Cozystack's resources as people paste them. */
import { deepMerge } from "../../../../components/base/values/data";
import { fleetOf, golden } from "../../../support/fleets";
import { airGap, generic, portableAddons, proxmoxTenant } from "../substrate/samples";

export const head = "platform: {dataStore: tenant-root}\n";

const items = [{ key: "key", path: "path" }];
const mirrors = { "docker.io": { endpoints: ["https://mirror.example.test/v2"] } };

const maintenance = { freezes: [{ from: "2027-01-01", reason: "holiday" }] };

const chart = { repository: "https://charts.example.test", version: "1.0.0", values: { setting: "value" } };
const charts = { custom: { own: chart } };

const everywhere = {
  maintenance,
  version: "v1.35",
  network: { pods: "10.1.0.0/16" },
  talos: { registryMirrors: mirrors },
  adopted: { oidcUsers: [{ email: "former@example.test", role: "view" }] },
  controlPlane: {
    apiServer: {
      extraArgs: ["--v=2"],
      extraVolumes: [
        { name: "secret", secret: { secretName: "secret", items } },
        { name: "settings", configMap: { name: "settings", items } },
      ],
      extraVolumeMounts: [{ name: "secret", mountPath: "/etc/secret" }],
      resources: { cpu: 1 },
    },
  },
  oidc: {
    mode: "CustomConfig",
    customConfig: { config: "kind: AuthenticationConfiguration\n# " },
    users: [{ email: "someone@example.test", role: "admin" }],
  },
  addons: deepMerge(portableAddons, { cilium: { valuesOverride: { setting: "value" } }, ...charts }),
  nodeGroups: {
    md0: {
      resources: { cpu: 2, memory: "4Gi" },
      kubelet: { evictionHardMemory: "5%" },
      roles: ["ingress-nginx"],
      labels: { "example.org/tier": "gold" },
      taints: [{ key: "spot", value: "yes", effect: "PreferNoSchedule" }],
      sysctls: { "vm.max_map_count": "262144" },
      kernelModules: [{ name: "zfs", parameters: ["a=1"] }],
    },
  },
};

const onKubevirt = deepMerge(everywhere, {
  addons: { ingressNginx: { hosts: ["shop.example.test"] } },
  nodeGroups: {
    md0: {
      podCpuLimit: 2,
      gpus: [{ name: "nvidia.com/L40S" }],
      disks: [{ name: "data", size: "10Gi", mountPoint: "/var/mnt/data" }],
      networks: [{ name: "storage", subnet: "192.168.50.0/24" }],
      placement: {
        zone: "east",
        nodeSelector: { rack: "a" },
        tolerations: [{ key: "a", value: "b" }],
        spread: ["rack"],
      },
    },
  },
});
const onProxmox = proxmoxTenant(deepMerge(everywhere, { addons: { ingressNginx: { exposeMethod: "LoadBalancer" } } }));

const platform = {
  addons: { custom: { shared: chart } },
  maintenance,
  versions: { "v1.35": "v1.35.9" },
  instanceTypes: { own: { cpu: 1, memory: "1Gi" } },
  storageClasses: ["fast"],
  registries: { mirrors, config: { "mirror.example.test": { tls: { insecureSkipVerify: true } } } },
  topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "ScheduleAnyway" }],
};
const catalog = { images: [golden(), { schematic: { extensions: ["siderolabs/zfs"] }, version: "v1.13.6" }] };
const withCozystack = {
  addons: { monitoringAgents: { enabled: true } },
  oidc: { mode: "System", customConfig: { config: "" } },
};

/** As JSON, so that each use parses a copy in which nothing is shared. */
export const fullFleets = Object.fromEntries(
  Object.entries({
    "KubeVirt on cozystack": fleetOf(deepMerge(onKubevirt, withCozystack), {
      platform: { ...platform, oidc: { rootHost: "example.test" } },
      catalog,
    }),
    "KubeVirt on generic": fleetOf(onKubevirt, { platform: { ...platform, ...generic, airGap } }),
    "Proxmox on cozystack": fleetOf(deepMerge(onProxmox, { talos: { version: "v1.12.6" } }), { platform }),
    "Proxmox on generic": fleetOf(deepMerge(onProxmox, { version: "v1.34", talos: { version: "v1.11.5" } }), {
      platform: { ...platform, ...generic },
    }),
  }).map(([name, fleet]) => [name, JSON.stringify(fleet)]),
);

export const pastedCluster = (spec = "  version: v1.35\n") => `---
apiVersion: apps.cozystack.io/v1alpha1
kind: Kubernetes
metadata:
  name: shop
  namespace: tenant-shop
spec:
${spec}`;

export const pastedPool = (spec = "", name = "shop-gpu") => `---
apiVersion: apps.cozystack.io/v1alpha1
kind: KubernetesNodes
metadata:
  name: ${name}
  namespace: tenant-shop
spec:
  cluster: shop
${spec}`;

/** What `kubectl get -o yaml` prints for several: sorted keys, the chart's defaults, and the server's own fields. */
export const kubectlList = `---
apiVersion: v1
items:
- apiVersion: apps.cozystack.io/v1alpha1
  appVersion: 1.6.0
  kind: Kubernetes
  metadata:
    annotations:
      kubectl.kubernetes.io/last-applied-configuration: |
        {"apiVersion":"apps.cozystack.io/v1alpha1","kind":"Kubernetes"}
    creationTimestamp: "2026-08-21T09:57:22Z"
    name: shop
    namespace: tenant-shop
    resourceVersion: "48213"
    uid: 0b9c1c1e-6f0e-4a53-9d2b-3c1f5a7e8d90
  spec:
    addons:
      certManager:
        enabled: false
        valuesOverride: {}
    host: ""
    images:
      kubectl: ""
    nodeGroups:
      web:
        diskSize: 20Gi
        gpus: []
        instanceType: u1.large
        resources: {}
        roles:
        - ingress-nginx
    storageClass: replicated
    version: v1.35
  status:
    conditions:
    - lastTransitionTime: "2026-08-21T10:02:11Z"
      reason: InstallSucceeded
      status: "True"
      type: Ready
    version: 1.6.0
- apiVersion: apps.cozystack.io/v1alpha1
  kind: KubernetesNodes
  metadata:
    creationTimestamp: null
    name: shop-batch
    namespace: tenant-shop
  spec:
    cluster: shop
    diskSize: 40Gi
    images:
      kubectl: ""
    kubelet: {}
    maxUnhealthy: 50%
    nodeStartupTimeout: 20m
    version: v1.34
  status: {}
kind: List
metadata:
  resourceVersion: ""
`;
