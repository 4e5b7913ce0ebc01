// Generated from the schemas by `npm run generate`. Do not edit.

/** The keys of `platform.oidc`. */
export type PlatformOidcArgs = {
  /** The domain under which Keycloak runs. */
  rootHost: string;
};

/** The keys of `platform.topologySpreadConstraints`. */
export type PlatformTopologySpreadConstraintArgs = {
  /** The largest difference in workers between two domains. */
  maxSkew: number;
  /** The node label that names a domain. */
  topologyKey: string;
  /** What to do when the skew cannot be kept. */
  whenUnsatisfiable: "DoNotSchedule" | "ScheduleAnyway";
  /**
   * The least number of domains to spread over. It needs `whenUnsatisfiable: DoNotSchedule`.
   * @default not set
   */
  minDomains?: number | undefined;
  /**
   * The keys of pod labels. Only the VMs that have the same values for them are counted together.
   * @default not set
   */
  matchLabelKeys?: string[] | undefined;
  /**
   * With `Honor`, only the nodes that match a VM's node selector and affinity are counted.
   * @default not set
   */
  nodeAffinityPolicy?: "Honor" | "Ignore" | undefined;
  /**
   * With `Honor`, the nodes that have a taint which a VM does not tolerate are not counted.
   * @default not set
   */
  nodeTaintsPolicy?: "Honor" | "Ignore" | undefined;
};

/** The keys of `platform.allocationRatios`. */
export type PlatformAllocationRatiosArgs = {
  /**
   * A CPU limit is divided by this to give the request.
   * @default 10
   */
  cpu?: number | undefined;
  /**
   * A memory limit is divided by this to give the request.
   * @default 1
   */
  memory?: number | undefined;
  /**
   * A storage limit is divided by this to give the request.
   * @default 40
   */
  ephemeralStorage?: number | undefined;
};

/** The keys of `platform.instanceTypes`. */
export type PlatformInstanceTypeArgs = {
  /** The number of guest CPUs. */
  cpu: number;
  /** The guest memory. */
  memory: string | number;
};

/** The keys of `platform.endDates`. */
export type PlatformEndDatesArgs = {
  /**
   * The last day of support for each Kubernetes minor, over the built-in dates.
   * @default {}
   */
  kubernetes?: Record<string, string> | undefined;
  /**
   * The last day of support for each Talos minor, over the built-in dates.
   * @default {}
   */
  talos?: Record<string, string> | undefined;
  /**
   * How many days ahead a version's or a golden's end is reported.
   * @default 90
   */
  warnDays?: number | undefined;
};

/** The keys of `platform.workerDefaults`. */
export type PlatformWorkerDefaultsArgs = {
  /**
   * Clone a golden image of the catalog, if one fits the pool. By default true if there is a catalog.
   * @default true if there is a catalog
   */
  clone?: boolean | undefined;
  /**
   * The Image Factory from which a new pool imports its boot disks.
   * @default not set
   */
  imageFactoryURL?: string | undefined;
  /**
   * The repository from which a new pool pulls Talos's installer image.
   * @default not set
   */
  installerRepository?: string | undefined;
};

/** The keys of `platform.registries.mirrors`. */
export type RegistryMirrorArgs = {
  /** Mirror URLs, in the order in which they are tried. */
  endpoints: string[];
  /**
   * Never fall back on the registry itself.
   * @default false
   */
  skipFallback?: boolean | undefined;
  /**
   * Use each URL's path as it is, without adding /v2.
   * @default false
   */
  overridePath?: boolean | undefined;
};

/** The keys of `platform.registries.config.tls`. */
export type RegistryConfigTlsArgs = {
  /**
   * CA certificates as PEM, or as base64 of PEM.
   * @default not set
   */
  ca?: string | undefined;
  /**
   * Accept any certificate.
   * @default false
   */
  insecureSkipVerify?: boolean | undefined;
};

/** The keys of `platform.registries.config`. */
export type RegistryConfigArgs = {
  /**
   * How workers check this host's certificate.
   * @default {}
   */
  tls?: RegistryConfigTlsArgs | undefined;
};

/** The keys of `platform.registries`. */
export type PlatformRegistriesArgs = {
  /**
   * The mirrors of each registry, under that registry's host. The key `*` stands for every registry.
   * @default {}
   */
  mirrors?: Record<string, RegistryMirrorArgs> | undefined;
  /**
   * The TLS settings of each mirror or registry, under its host. They apply even where a tenant or pool has its own
   * mirrors.
   * @default {}
   */
  config?: Record<string, RegistryConfigArgs> | undefined;
};

/** The keys of `platform.proxy.credentials`. */
export type LoginSecretArgs = {
  /** A Secret with the keys `username` and `password`, or an image pull Secret. An empty name means no login. */
  secretName: string;
  /**
   * The Secret's namespace. By default the tenant's.
   * @default the tenant's
   */
  namespace?: string | undefined;
  /**
   * Raise it to read the Secret again, which replaces the workers.
   * @default 1
   */
  generation?: number | undefined;
};

/** The keys of `platform.proxy`. */
export type ProxyArgs = {
  /**
   * The URL of the proxy for plain HTTP. An empty value means no proxy.
   * @default not set
   */
  http?: string | undefined;
  /**
   * The URL of the proxy for HTTPS, which image pulls use. An empty value means no proxy.
   * @default not set
   */
  https?: string | undefined;
  /**
   * Hosts, domains and ranges that are reached directly. The cluster's own always are.
   * @default not set
   */
  noProxy?: string[] | undefined;
  /**
   * The Secret that holds the login for the proxy.
   * @default not set
   */
  credentials?: LoginSecretArgs | undefined;
};

/** The keys of `platform.talos`. */
export type PlatformTalosArgs = {
  /**
   * Talos's strategic merge patches and extra documents, each written out or as `{file: PATH}`. Those of the
   * platform, the classes, the tenant and the pool add up in that order.
   * @default not set
   */
  patches?: Record<string, unknown>[] | undefined;
};

/** The keys of `platform.airGap`. */
export type PlatformAirGapArgs = {
  /** An HTTPS registry, with an optional path. It holds `<origin host>/<path>` and `charts/<name>`. */
  registry: string;
  /** An Image Factory, or a file server with its layout, that holds the disk images. */
  imageFactoryURL: string;
  /**
   * NTP servers for the workers. With none, workers do not synchronise and keep their VM's clock.
   * @default []
   */
  timeServers?: string[] | undefined;
};

/** The keys of `platform.controlPlane.placement.tolerations`. */
export type TolerationArgs = {
  /**
   * The taint's key. Without one, `Exists` tolerates every taint.
   * @default not set
   */
  key?: string | undefined;
  /**
   * `Exists` tolerates any value. By default Equal.
   * @default Equal
   */
  operator?: "Equal" | "Exists" | undefined;
  /**
   * The value that the taint must have, with the operator `Equal`.
   * @default not set
   */
  value?: string | undefined;
  /**
   * The effect that is tolerated. By default every effect is.
   * @default every effect is
   */
  effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute" | undefined;
  /**
   * How long a NoExecute taint is tolerated. By default always.
   * @default always
   */
  tolerationSeconds?: number | undefined;
};

/** The keys of `platform.controlPlane.placement.disruptionBudget`. */
export type ControlPlanePlacementDisruptionBudgetArgs = {
  /** How many pods, or what share, may be down at once. */
  maxUnavailable: string | number;
};

/** The keys of `platform.controlPlane.placement`. */
export type ControlPlanePlacementArgs = {
  /**
   * Labels that a node of the management cluster must have.
   * @default not set
   */
  nodeSelector?: Record<string, string> | undefined;
  /**
   * Taints of those nodes that are tolerated, as on a pod.
   * @default not set
   */
  tolerations?: TolerationArgs[] | undefined;
  /**
   * The node labels, such as `kubernetes.io/hostname`, over whose values the replicas are spread.
   * @default not set
   */
  spread?: string[] | undefined;
  /**
   * Leave a pod pending rather than spread unevenly. By default false.
   * @default false
   */
  spreadRequired?: boolean | undefined;
  /**
   * Limits how many of the pods a drain of the management cluster's nodes evicts.
   * @default not set
   */
  disruptionBudget?: ControlPlanePlacementDisruptionBudgetArgs | undefined;
};

/** The keys of `platform.controlPlane.audit`. */
export type AuditArgs = {
  /**
   * How much of each request is logged. Secrets, ConfigMaps and tokens never get more than Metadata.
   * @default not set
   */
  level?: "None" | "Metadata" | "Request" | "RequestResponse" | undefined;
  /**
   * A whole `audit.k8s.io/v1` Policy, in place of `level`.
   * @default not set
   */
  policy?: Record<string, unknown> | undefined;
};

/** The keys of `platform.controlPlane.exposure.gateway`. */
export type GatewayArgs = {
  /** The Gateway's name. */
  name: string;
  /**
   * Its namespace. By default the tenant's.
   * @default the tenant's
   */
  namespace?: string | undefined;
  /**
   * Its listener. By default each that fits.
   * @default each that fits
   */
  sectionName?: string | undefined;
};

/** The keys of `platform.controlPlane.exposure`. */
export type PlatformControlPlaneExposureArgs = {
  /**
   * What serves the API at the tenant's `host`. By default Ingress.
   * @default Ingress
   */
  type?: "Ingress" | "Gateway" | "LoadBalancer" | "None" | undefined;
  /**
   * For the type Gateway: a Gateway that passes TLS through on port 443.
   * @default not set
   */
  gateway?: GatewayArgs | undefined;
  /**
   * For the type LoadBalancer: the only addresses that may connect. By default any.
   * @default any
   */
  sourceRanges?: string[] | undefined;
  /**
   * For the type LoadBalancer: annotations of its Service, such as one that picks an address.
   * @default not set
   */
  serviceAnnotations?: Record<string, string> | undefined;
  /**
   * For the type LoadBalancer: open a port on every node, as some load balancers need. By default false.
   * @default false
   */
  nodePorts?: boolean | undefined;
  /**
   * On Proxmox: the only addresses that may reach the workers' load balancer, which has the signer's port.
   * @default not set
   */
  workerRanges?: string[] | undefined;
};

/** The keys of `platform.controlPlane.controllerManager`. */
export type ProgramFlagsArgs = {
  /**
   * More flags, each as `--name=value`. A tenant's join the platform's, and win where both name a flag.
   * @default not set
   */
  extraArgs?: string[] | undefined;
};

/** The keys of `platform.controlPlane`. */
export type PlatformControlPlaneArgs = {
  /**
   * Where on the management cluster the control plane's pods run. Each key replaces the platform's.
   * @default not set
   */
  placement?: ControlPlanePlacementArgs | undefined;
  /**
   * The API server's audit log, which goes to its standard output. A tenant's replaces the platform's.
   * @default not set
   */
  audit?: AuditArgs | undefined;
  /**
   * How tenants' APIs are reached from outside.
   * @default not set
   */
  exposure?: PlatformControlPlaneExposureArgs | undefined;
  /**
   * Flags for the controller manager of every tenant.
   * @default not set
   */
  controllerManager?: ProgramFlagsArgs | undefined;
  /**
   * Flags for the scheduler of every tenant.
   * @default not set
   */
  scheduler?: ProgramFlagsArgs | undefined;
};

/** The keys of `platform.encryption`. */
export type EncryptionArgs = {
  /**
   * With `DecryptOnly` the API servers hold the key, and write in clear. A tenant that runs gets to `Encrypt` through
   * it, and never goes back to `None`.
   */
  mode: "None" | "DecryptOnly" | "Encrypt";
};

/** The keys of `platform.images`. */
export type ImagesArgs = {
  /**
   * The image to run in place of `ghcr.io/cozystack/cozystack/talos-csr-signer:v1.6.0`.
   * @default not set
   */
  talosCsrSigner?: string | undefined;
  /**
   * The image to run in place of `docker.io/library/busybox:1.37.0`.
   * @default not set
   */
  waitForKubeconfig?: string | undefined;
  /**
   * The image to run in place of `ghcr.io/cozystack/cozystack/cluster-autoscaler:v1.6.0`.
   * @default not set
   */
  clusterAutoscaler?: string | undefined;
  /**
   * The image to run in place of `ghcr.io/cozystack/cozystack/kubevirt-cloud-provider:v1.6.0`.
   * @default not set
   */
  cloudController?: string | undefined;
  /**
   * The image to run in place of `ghcr.io/cozystack/cozystack/kubevirt-csi-driver:v1.6.0`.
   * @default not set
   */
  csiDriver?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-provisioner:v5.3.0`.
   * @default not set
   */
  csiProvisioner?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-attacher:v4.9.0`.
   * @default not set
   */
  csiAttacher?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/livenessprobe:v2.16.0`.
   * @default not set
   */
  csiLivenessProbe?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-snapshotter:v8.3.0`.
   * @default not set
   */
  csiSnapshotter?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/snapshot-controller:v8.3.0`.
   * @default not set
   */
  snapshotController?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-resizer:v1.13.1`.
   * @default not set
   */
  csiResizer?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.15.0`.
   * @default not set
   */
  csiNodeRegistrar?: string | undefined;
  /**
   * The image to run in place of `ghcr.io/sergelogvinov/proxmox-cloud-controller-manager:v0.13.1`.
   * @default not set
   */
  proxmoxCloudController?: string | undefined;
  /**
   * The image to run in place of `ghcr.io/sergelogvinov/proxmox-csi-controller:v0.20.0`.
   * @default not set
   */
  proxmoxCsiController?: string | undefined;
  /**
   * The image to run in place of `ghcr.io/sergelogvinov/proxmox-csi-node:v0.20.0`.
   * @default not set
   */
  proxmoxCsiNode?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-attacher:v4.12.0`.
   * @default not set
   */
  proxmoxCsiAttacher?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-provisioner:v6.3.0`.
   * @default not set
   */
  proxmoxCsiProvisioner?: string | undefined;
  /**
   * The image to run in place of `registry.k8s.io/sig-storage/csi-resizer:v2.2.1`.
   * @default not set
   */
  proxmoxCsiResizer?: string | undefined;
  /**
   * Accepted so that Cozystack's values can be pasted in. Nothing here runs kubectl.
   * @default not set
   */
  kubectl?: string | undefined;
};

/** The keys of `platform.addons.custom`. */
export type PlatformAddonsCustomArgs = {
  /**
   * Install it. By default true.
   * @default true
   */
  enabled?: boolean | undefined;
  /**
   * Required. The chart's repository, as an `https://` or `oci://` address.
   * @default none, so it must be given
   */
  repository?: string | undefined;
  /**
   * The chart's name. By default the addon's.
   * @default the addon's
   */
  chart?: string | undefined;
  /**
   * Required. The chart's exact version.
   * @default none, so it must be given
   */
  version?: string | undefined;
  /**
   * The namespace inside the tenant, which is created. By default the addon's name.
   * @default the addon's name
   */
  namespace?: string | undefined;
  /**
   * Helm values.
   * @default not set
   */
  values?: Record<string, unknown> | undefined;
  /**
   * A Secret in the tenant's namespace whose key values.yaml holds more values. Those of `values` win.
   * @default not set
   */
  valuesSecret?: string | undefined;
  /**
   * A Secret in the tenant's namespace with which Flux logs in to the repository.
   * @default not set
   */
  repositorySecret?: string | undefined;
  /**
   * The addons to install first, each by its key under `addons` or `addons.custom`. Cilium always is.
   * @default not set
   */
  dependsOn?: string[] | undefined;
  /**
   * The images that the chart runs, for `mirror-list`. It changes no object.
   * @default not set
   */
  images?: string[] | undefined;
};

/** The keys of `platform.addons`. */
export type PlatformAddonsArgs = {
  /**
   * Your own Helm charts, each under a name that you choose.
   * @default not set
   */
  custom?: Record<string, PlatformAddonsCustomArgs> | undefined;
};

/** The keys of `platform.rings`. */
export type PlatformRingArgs = {
  /** What its tenants give as their `ring`. */
  name: string;
  /**
   * How long each of its waves must stay healthy. By default 10m.
   * @default 10m
   */
  soak?: string | undefined;
  /**
   * The most tenants in one of its waves. By default 10.
   * @default 10
   */
  maxTenants?: number | undefined;
  /**
   * The most VMs that one of its waves replaces at one time. By default 20.
   * @default 20
   */
  maxInFlight?: number | undefined;
};

/** The keys of `platform.maintenance.windows`. */
export type PlatformMaintenanceWindowArgs = {
  /**
   * The days on which it opens, such as `[sat, sun]`. By default every day.
   * @default every day
   */
  days?: string[] | undefined;
  /** The time of day at which it opens, such as `22:00`. */
  start: string;
  /** The time of day at which it closes. One before `start` is on the next day. */
  end: string;
};

/** The keys of `platform.maintenance.freezes`. */
export type PlatformMaintenanceFreezeArgs = {
  /** Its first day, such as `2026-12-24`. */
  from: string;
  /**
   * Its last day. By default the first.
   * @default the first
   */
  to?: string | undefined;
  /**
   * Shown to whoever it holds back.
   * @default not set
   */
  reason?: string | undefined;
};

/** The keys of `platform.maintenance`. */
export type PlatformMaintenanceArgs = {
  /**
   * The zone of these times and dates, such as `Europe/Berlin`. By default the platform's, or else UTC.
   * @default the platform's, or else UTC
   */
  timeZone?: string | undefined;
  /**
   * The weekly times at which a disturbance may begin. By default the platform's; `[]` is any time.
   * @default the platform's
   */
  windows?: PlatformMaintenanceWindowArgs[] | undefined;
  /**
   * Days on which no window opens. The platform's hold for every tenant, beside the tenant's own.
   * @default not set
   */
  freezes?: PlatformMaintenanceFreezeArgs[] | undefined;
};

/** The keys of `platform.shards`. */
export type PlatformShardsArgs = {
  /**
   * The number of shards for the tenants that name no `shard`. With 0, those stay in the fleet's own stack.
   * @default 0
   */
  count?: number | undefined;
  /**
   * Where `up` keeps the ConfigMap that tells `plan` which stacks are up to date.
   * @default "default"
   */
  namespace?: string | undefined;
};

/** The keys of `platform.timeouts`. */
export type PlatformTimeoutsArgs = {
  /**
   * How long a pool waits for the import of a golden image that it is about to use.
   * @default "30m"
   */
  goldenImport?: string | undefined;
  /**
   * How long a new control plane, or its certificates, may take.
   * @default "15m"
   */
  controlPlane?: string | undefined;
  /**
   * How long each step of a tenant's teardown waits.
   * @default "2m"
   */
  teardown?: string | undefined;
  /**
   * How long hibernation lets workers drain before it stops them anyway.
   * @default "5m"
   */
  hibernationDrain?: string | undefined;
};

/** The management cluster, and the defaults of its tenants. */
export type PlatformArgs = {
  /**
   * The kind of management cluster. With `generic`, nothing is created that only Cozystack understands.
   * @default "cozystack"
   */
  profile?: "cozystack" | "generic" | undefined;
  /**
   * The Cluster API version to write. By default v1beta1 on `cozystack` and v1beta2 on `generic`.
   * @default v1beta1 on `cozystack` and v1beta2 on `generic`
   */
  clusterApiVersion?: "v1beta1" | "v1beta2" | undefined;
  /**
   * The KamajiControlPlane version to write. By default v1alpha1 on `cozystack` and v1alpha2 on `generic`.
   * @default v1alpha1 on `cozystack` and v1alpha2 on `generic`
   */
  kamajiApiVersion?: "v1alpha1" | "v1alpha2" | undefined;
  /**
   * The Kamaji DataStore that holds the tenant's data. It must be given here or on each tenant.
   * @default not set
   */
  dataStore?: string | undefined;
  /**
   * The parent domain of tenants' API host names. Without a host, a tenant's API has no ingress.
   * @default not set
   */
  host?: string | undefined;
  /**
   * The IngressClass for tenants' APIs and proxied hosts. It must allow SSL passthrough.
   * @default not set
   */
  ingressClass?: string | undefined;
  /**
   * The namespace of the monitoring stack that the monitoring agents write to.
   * @default not set
   */
  monitoringNamespace?: string | undefined;
  /**
   * The class of every tenant that names none.
   * @default not set
   */
  defaultClass?: string | undefined;
  /**
   * The management cluster's DNS domain. By default cozy.local on `cozystack`, else cluster.local.
   * @default cozy.local on `cozystack`, else cluster.local
   */
  clusterDomain?: string | undefined;
  /**
   * The DNS server of workers. By default the address of the Service kube-system/kube-dns.
   * @default the address of the Service kube-system/kube-dns
   */
  resolver?: string | undefined;
  /**
   * Cilium's MTU in tenants whose VMs are on the management cluster's pod network. Give 50 less than that network's
   * MTU. By default 1350 on `cozystack`; otherwise Cilium detects one.
   * @default 1350 on `cozystack`; otherwise Cilium detects one
   */
  tenantMTU?: number | undefined;
  /**
   * Create missing namespaces. They are never deleted.
   * @default false
   */
  createNamespaces?: boolean | undefined;
  /**
   * Refuse to delete a pool that has workers. To delete one, first apply `maxReplicas: 0` to empty it.
   * @default false
   */
  protectPools?: boolean | undefined;
  /**
   * The management cluster's StorageClasses that are offered inside tenants.
   * @default []
   */
  storageClasses?: string[] | undefined;
  /**
   * Set this if the platform has Cozystack's Keycloak. A tenant's `oidc.mode: System` needs it.
   * @default not set
   */
  oidc?: PlatformOidcArgs | undefined;
  /**
   * How each tenant's worker VMs are spread over the management cluster's nodes.
   * @default []
   */
  topologySpreadConstraints?: PlatformTopologySpreadConstraintArgs[] | undefined;
  /**
   * How far resources are overcommitted, as the ratio of a container's limit to its request.
   * @default {}
   */
  allocationRatios?: PlatformAllocationRatiosArgs | undefined;
  /**
   * The sizes of KubeVirt instance types, by name. They add to the built-in table, and override it.
   * @default {}
   */
  instanceTypes?: Record<string, PlatformInstanceTypeArgs> | undefined;
  /**
   * The patch version for each Kubernetes minor. It adds to the built-in table, and overrides it.
   * @default {}
   */
  versions?: Record<string, string> | undefined;
  /**
   * When versions lose support. Only `status` and `plan` read it.
   * @default {}
   */
  endDates?: PlatformEndDatesArgs | undefined;
  /**
   * The defaults for new pools. A pool keeps the copy that it was created with, which is called its stamp.
   * @default {}
   */
  workerDefaults?: PlatformWorkerDefaultsArgs | undefined;
  /**
   * Registry mirrors and their TLS settings, for every worker.
   * @default {}
   */
  registries?: PlatformRegistriesArgs | undefined;
  /**
   * The proxy of the workers' own programs, and not of pods. A tenant's keys replace the platform's.
   * @default not set
   */
  proxy?: ProxyArgs | undefined;
  /**
   * The workers' NTP servers. A tenant's replace the platform's, and both those of `airGap`.
   * @default not set
   */
  timeServers?: string[] | undefined;
  /**
   * CA certificates that workers trust, as PEM or base64 of PEM. A tenant's replace the platform's.
   * @default not set
   */
  trustedCAs?: string[] | undefined;
  /**
   * The Secret that holds the workers' login for each registry or mirror, by host. A tenant's entry replaces the
   * platform's for the same host.
   * @default not set
   */
  registryCredentials?: Record<string, LoginSecretArgs> | undefined;
  /**
   * Changes to the Talos machine config of every worker in the fleet.
   * @default not set
   */
  talos?: PlatformTalosArgs | undefined;
  /**
   * Takes every image, chart and disk image from your own servers. Setting it replaces every worker.
   * @default not set
   */
  airGap?: PlatformAirGapArgs | undefined;
  /**
   * Defaults for every tenant's `controlPlane`.
   * @default not set
   */
  controlPlane?: PlatformControlPlaneArgs | undefined;
  /**
   * Encrypts the tenant's Secrets in its DataStore, with a key that is made once and kept in state.
   * @default not set
   */
  encryption?: EncryptionArgs | undefined;
  /**
   * Kubernetes feature gates for the API server, controller manager, scheduler and kubelets. A tenant's join the
   * platform's. A change replaces every worker.
   * @default not set
   */
  featureGates?: Record<string, boolean> | undefined;
  /**
   * Replacements for the built-in images, for every tenant.
   * @default {}
   */
  images?: ImagesArgs | undefined;
  /**
   * What is installed inside every tenant, unless the tenant turns it off.
   * @default not set
   */
  addons?: PlatformAddonsArgs | undefined;
  /**
   * The rings, in the order in which `rollout` takes them. A tenant may then name no other.
   * @default not set
   */
  rings?: PlatformRingArgs[] | undefined;
  /**
   * When `up` and `rollout` may disturb tenants. It changes no object.
   * @default not set
   */
  maintenance?: PlatformMaintenanceArgs | undefined;
  /**
   * Spreads the tenants of a fleet over many stacks, which are called shards. It changes no object.
   * @default {}
   */
  shards?: PlatformShardsArgs | undefined;
  /**
   * How long an update waits for imports, control planes, teardowns and drains.
   * @default {}
   */
  timeouts?: PlatformTimeoutsArgs | undefined;
};

/** The keys of `catalog.images.schematic.meta`. */
export type GoldenSchematicMetaArgs = {
  /**
   * The entry's key in the META partition, such as 0x0a.
   * @default 0
   */
  key?: number | undefined;
  /**
   * The value that is stored under that key.
   * @default ""
   */
  value?: string | undefined;
};

/** The keys of `catalog.images.schematic.secureboot`. */
export type GoldenSchematicSecurebootArgs = {
  /**
   * Whether and when the Secure Boot keys are enrolled in the firmware.
   * @default not set
   */
  enrollKeys?: "" | "off" | "manual" | "if-safe" | "force" | undefined;
  /**
   * Enrol the well-known UEFI certificates too.
   * @default not set
   */
  includeWellKnownCertificates?: boolean | undefined;
};

/** The keys of `catalog.images.schematic.diskImage`. */
export type GoldenSchematicDiskImageArgs = {
  /**
   * The size of the disk's sectors, in bytes.
   * @default not set
   */
  sectorSize?: number | undefined;
};

/** The keys of `catalog.images.schematic.overlay`. */
export type GoldenSchematicOverlayArgs = {
  /**
   * The overlay's image, such as siderolabs/sbc-raspberrypi.
   * @default ""
   */
  image?: string | undefined;
  /**
   * The name of the overlay in that image.
   * @default ""
   */
  name?: string | undefined;
  /**
   * Its options, each a text, a whole number or a switch.
   * @default not set
   */
  options?: Record<string, unknown> | undefined;
};

/** The keys of `catalog.images.schematic`. */
export type GoldenSchematicArgs = {
  /**
   * Official extensions, such as siderolabs/qemu-guest-agent. Their order is part of the ID.
   * @default []
   */
  extensions?: string[] | undefined;
  /**
   * Extra kernel arguments, in order.
   * @default []
   */
  kernelArguments?: string[] | undefined;
  /**
   * The first contents of the META partition.
   * @default not set
   */
  meta?: GoldenSchematicMetaArgs[] | undefined;
  /**
   * The bootloader that the image is built with.
   * @default not set
   */
  bootloader?: "none" | "dual-boot" | "sd-boot" | "grub" | undefined;
  /**
   * The settings for a Secure Boot image.
   * @default not set
   */
  secureboot?: GoldenSchematicSecurebootArgs | undefined;
  /**
   * The settings for the layout of the disk image.
   * @default not set
   */
  diskImage?: GoldenSchematicDiskImageArgs | undefined;
  /**
   * A machine config that the factory builds into the image. talos-fleet uses it only to compute the ID.
   * @default not set
   */
  embeddedMachineConfiguration?: string | undefined;
  /**
   * An overlay, which adds the firmware and bootloader of a single-board computer.
   * @default not set
   */
  overlay?: GoldenSchematicOverlayArgs | undefined;
  /**
   * The user that an enterprise factory records in the schematic.
   * @default not set
   */
  owner?: string | undefined;
};

/** The keys of `catalog.images`. */
export type GoldenArgs = {
  /**
   * A name, or a list of names, by which `talos.alias` picks this golden.
   * @default not set
   */
  alias?: string | string[] | undefined;
  /**
   * The Image Factory's ID of the schematic, which is the image's list of extensions and kernel arguments.
   * @default not set
   */
  schematicID?: string | undefined;
  /**
   * The image's extensions and kernel arguments. Give this instead of `schematicID`, which is then computed from it.
   * @default not set
   */
  schematic?: GoldenSchematicArgs | undefined;
  /** The Talos version, such as v1.13.6. */
  version: string;
  /**
   * The CPU architecture that the image is built for.
   * @default "amd64"
   */
  arch?: "amd64" | "arm64" | undefined;
  /**
   * A golden cannot be edited. To grow or move one, list it again with a higher revision.
   * @default 1
   */
  revision?: number | undefined;
  /**
   * The Image Factory that this golden is imported from. It overrides the catalog's.
   * @default not set
   */
  imageFactoryURL?: string | undefined;
  /**
   * The StorageClass of this golden. It overrides the catalog's.
   * @default not set
   */
  storageClass?: string | undefined;
  /**
   * The size of this golden. It overrides the catalog's.
   * @default not set
   */
  storage?: string | number | undefined;
  /**
   * The hash of the compressed download, as `sha256:<hex>`. It needs CDI v1.65 or later.
   * @default not set
   */
  checksum?: string | undefined;
  /**
   * The ConfigMap with the CA bundle for this golden's import. It overrides the catalog's.
   * @default not set
   */
  certConfigMap?: string | undefined;
  /**
   * The Secret with the login for this golden's import. It overrides the catalog's.
   * @default not set
   */
  secretRef?: string | undefined;
  /**
   * The last day on which the policy pack `production` accepts this image.
   * @default not set
   */
  deprecatedAfter?: string | undefined;
};

/** The goldens: Talos disk images that are imported once and cloned by workers. */
export type CatalogArgs = {
  /**
   * Create the golden images. With false, the catalog only describes images that something else owns.
   * @default true
   */
  managed?: boolean | undefined;
  /**
   * Where the goldens live. By default cozy-public on `cozystack`, else talos-images.
   * @default cozy-public on `cozystack`, else talos-images
   */
  namespace?: string | undefined;
  /**
   * Where goldens are imported from. By default https://factory.talos.dev.
   * @default https://factory.talos.dev
   */
  imageFactoryURL?: string | undefined;
  /**
   * The goldens' StorageClass. By default replicated on `cozystack`. Empty means the cluster's default class.
   * @default replicated on `cozystack`
   */
  storageClass?: string | undefined;
  /**
   * The size of each golden. By default 6Gi.
   * @default 6Gi
   */
  storage?: string | number | undefined;
  /**
   * A ConfigMap in `namespace` with the CA bundle of a private mirror.
   * @default not set
   */
  certConfigMap?: string | undefined;
  /**
   * A Secret in `namespace` with a private mirror's accessKeyId and secretKey.
   * @default not set
   */
  secretRef?: string | undefined;
  /**
   * Groups of StorageClasses whose driver can clone from one to another.
   * @default []
   */
  cloneCompatible?: string[][] | undefined;
  /**
   * The namespaces that may clone the goldens. By default all.
   * @default all
   */
  cloneNamespaces?: string[] | undefined;
  /**
   * The golden images. By default one, with the default Talos version and extensions.
   * @default one, with the default Talos version and extensions
   */
  images?: GoldenArgs[] | undefined;
};

/** Which cluster this is. */
export type ClusterRefArgs = {
  /** The name of the cluster's objects, verbatim. */
  name: string;
  /** The management cluster's namespace that holds them. */
  namespace: string;
};

/** The keys of `cluster.proxmox.ipv4Config`. */
export type ClusterProxmoxIpv4ConfigArgs = {
  /**
   * Required. Ranges or CIDRs for the workers, outside any DHCP range.
   * @default []
   */
  addresses?: string[] | undefined;
  /**
   * Required. The workers' gateway.
   * @default none, so it must be given
   */
  gateway?: string | undefined;
  /**
   * The prefix length of their network.
   * @default 24
   */
  prefix?: number | undefined;
};

/** The keys of `cluster.proxmox.ccm`. */
export type ClusterProxmoxCcmArgs = {
  /**
   * Required. A Secret in the tenant's namespace with the keys url, token_id, token_secret and region.
   * @default none, so it must be given
   */
  credentialsSecretName?: string | undefined;
};

/** The keys of `cluster.proxmox.csi.storageClasses`. */
export type ClusterProxmoxCsiStorageClassArgs = {
  /** The name of the StorageClass. */
  name: string;
  /** The Proxmox storage that holds its volumes. */
  storage: string;
  /**
   * The file system that its volumes get.
   * @default "ext4"
   */
  fstype?: "ext4" | "xfs" | undefined;
  /**
   * Present the disks as SSDs, with discard.
   * @default false
   */
  ssd?: boolean | undefined;
  /**
   * What becomes of a released volume.
   * @default "Delete"
   */
  reclaimPolicy?: "Delete" | "Retain" | undefined;
};

/** The keys of `cluster.proxmox.csi`. */
export type ClusterProxmoxCsiArgs = {
  /**
   * Offer Proxmox volumes inside the tenant.
   * @default true
   */
  enabled?: boolean | undefined;
  /**
   * Required. A Secret in the tenant's namespace with the keys url, token_id, token_secret and region.
   * @default none, so it must be given
   */
  credentialsSecretName?: string | undefined;
  /**
   * The StorageClasses inside the tenant. The default one is that which the tenant's `storageClass` names, or else
   * the first.
   * @default []
   */
  storageClasses?: ClusterProxmoxCsiStorageClassArgs[] | undefined;
};

/** The keys of `cluster.proxmox`. */
export type ClusterProxmoxArgs = {
  /**
   * The workers' addresses. The provider has no DHCP mode.
   * @default {}
   */
  ipv4Config?: ClusterProxmoxIpv4ConfigArgs | undefined;
  /**
   * Required. The workers' DNS servers, as addresses.
   * @default []
   */
  dnsServers?: string[] | undefined;
  /**
   * The hypervisor nodes that may run workers. By default all.
   * @default []
   */
  allowedNodes?: string[] | undefined;
  /**
   * Let the cloud controller and the CSI driver accept any certificate from Proxmox.
   * @default false
   */
  insecure?: boolean | undefined;
  /**
   * The settings of the cloud controller, which tells Kubernetes about each VM.
   * @default {}
   */
  ccm?: ClusterProxmoxCcmArgs | undefined;
  /**
   * The settings of the CSI driver, which makes volumes on Proxmox storage.
   * @default {}
   */
  csi?: ClusterProxmoxCsiArgs | undefined;
};

/** The keys of `cluster.network`. */
export type ClusterNetworkArgs = {
  /**
   * The range of pod addresses.
   * @default "10.243.0.0/16"
   */
  pods?: string | undefined;
  /**
   * The range of Service addresses.
   * @default "10.95.0.0/16"
   */
  services?: string | undefined;
};

/** The keys of `cluster.tokens`. */
export type ClusterTokensArgs = {
  /**
   * Raise by one to make a new bootstrap token and move the workers to it.
   * @default 1
   */
  bootstrapGeneration?: number | undefined;
  /**
   * Bootstrap tokens of earlier generations are revoked.
   * @default 1
   */
  oldestValidBootstrapGeneration?: number | undefined;
  /**
   * Raise by one to make a new Talos token, which restarts the control plane's pods.
   * @default 1
   */
  talosGeneration?: number | undefined;
};

/** The keys of `cluster.talos`. */
export type TalosArgs = {
  /**
   * The `alias` of a golden in the catalog, in place of `version` and `schematicID`.
   * @default not set
   */
  alias?: string | undefined;
  /**
   * The Talos version. By default v1.13.6.
   * @default v1.13.6
   */
  version?: string | undefined;
  /**
   * The Image Factory schematic. By default the one with the QEMU guest agent alone.
   * @default the one with the QEMU guest agent alone
   */
  schematicID?: string | undefined;
  /**
   * The Image Factory that boot disks are imported from. An empty value means https://factory.talos.dev. By default
   * the platform's default when the pool was created.
   * @default the platform's default when the pool was created
   */
  imageFactoryURL?: string | undefined;
  /**
   * The repository of the installer image. An empty value means factory.talos.dev/installer. By default the
   * platform's default when the pool was created.
   * @default the platform's default when the pool was created
   */
  installerRepository?: string | undefined;
  /**
   * The workers' registry mirrors, which replace all of the platform's. `{}` means no mirrors.
   * @default not set
   */
  registryMirrors?: Record<string, RegistryMirrorArgs> | undefined;
  /**
   * Talos's strategic merge patches and extra documents, each written out or as `{file: PATH}`. Those of the
   * platform, the classes, the tenant and the pool add up in that order.
   * @default not set
   */
  patches?: Record<string, unknown>[] | undefined;
};

/** The keys of `cluster.nodeHealthCheck`. */
export type ClusterNodeHealthCheckArgs = {
  /**
   * Healing stops while more workers than this are unhealthy.
   * @default "50%"
   */
  maxUnhealthy?: string | number | undefined;
  /**
   * How long a new worker may take to become a Node.
   * @default "20m"
   */
  nodeStartupTimeout?: string | number | undefined;
  /**
   * How long a Node may stay silent before it is replaced.
   * @default "5m"
   */
  readyUnknownTimeout?: string | number | undefined;
  /**
   * How long a Node may stay unready before it is replaced.
   * @default "10m"
   */
  readyFalseTimeout?: string | number | undefined;
};

/** What a control plane and its pools must agree on. */
export type ClusterArgs = {
  /** The name of the cluster's objects, verbatim. */
  name: string;
  /** The management cluster's namespace that holds them. */
  namespace: string;
  /**
   * Labels for the tenant's objects on the management cluster, by which `--selector` picks tenants.
   * @default not set
   */
  labels?: Record<string, string> | undefined;
  /**
   * The Kubernetes minor, or an exact patch.
   * @default "v1.35"
   */
  version?: string | undefined;
  /**
   * Kubernetes feature gates for the API server, controller manager, scheduler and kubelets. A tenant's join the
   * platform's. A change replaces every worker.
   * @default not set
   */
  featureGates?: Record<string, boolean> | undefined;
  /**
   * What runs the worker VMs. It cannot change.
   * @default "kubevirt"
   */
  substrate?: "kubevirt" | "proxmox" | undefined;
  /**
   * With `substrate: proxmox`: the network, tokens and storage.
   * @default not set
   */
  proxmox?: ClusterProxmoxArgs | undefined;
  /**
   * The default class inside the tenant and for worker disks. By default replicated on `cozystack`. It cannot change.
   * @default replicated on `cozystack`
   */
  storageClass?: string | undefined;
  /**
   * Ranges inside the tenant. They must avoid the management cluster's, and cannot change.
   * @default {}
   */
  network?: ClusterNetworkArgs | undefined;
  /**
   * Stop the workers, the control plane and the controllers. The tenant keeps its data and its secrets.
   * @default false
   */
  hibernated?: boolean | undefined;
  /**
   * Raise it to read the API address, the resolver and both CAs again.
   * @default 1
   */
  credentialsGeneration?: number | undefined;
  /**
   * The generations of the tokens with which workers join. `rotate` raises them.
   * @default {}
   */
  tokens?: ClusterTokensArgs | undefined;
  /**
   * The workers' operating system.
   * @default {}
   */
  talos?: TalosArgs | undefined;
  /**
   * The proxy of the workers' own programs, and not of pods. A tenant's keys replace the platform's.
   * @default not set
   */
  proxy?: ProxyArgs | undefined;
  /**
   * The workers' NTP servers. A tenant's replace the platform's, and both those of `airGap`.
   * @default not set
   */
  timeServers?: string[] | undefined;
  /**
   * CA certificates that workers trust, as PEM or base64 of PEM. A tenant's replace the platform's.
   * @default not set
   */
  trustedCAs?: string[] | undefined;
  /**
   * The Secret that holds the workers' login for each registry or mirror, by host. A tenant's entry replaces the
   * platform's for the same host.
   * @default not set
   */
  registryCredentials?: Record<string, LoginSecretArgs> | undefined;
  /**
   * When workers are replaced for being unhealthy.
   * @default {}
   */
  nodeHealthCheck?: ClusterNodeHealthCheckArgs | undefined;
  /**
   * How long the autoscaler waits for a worker before it orders another.
   * @default "30m"
   */
  maxNodeProvisionTime?: string | number | undefined;
  /**
   * The rules about settings that cannot work to switch off for this tenant. Each finding ends with its rule's name.
   * @default not set
   */
  ignoreRules?: string[] | undefined;
};

/** The keys of `pool.proxmox.network`. */
export type PoolProxmoxNetworkArgs = {
  /**
   * Required. The bridge of the VM's network device.
   * @default none, so it must be given
   */
  bridge?: string | undefined;
  /**
   * The VLAN that the device is tagged with.
   * @default not set
   */
  vlan?: number | undefined;
  /**
   * The device's MTU. Give 1280 or more, or 1 for the bridge's.
   * @default not set
   */
  mtu?: number | undefined;
};

/** The keys of `pool.proxmox`. */
export type PoolProxmoxArgs = {
  /**
   * Required. Every tag of the VM template, and no other.
   * @default []
   */
  templateTags?: string[] | undefined;
  /**
   * The size of the VM template's disk, for the checks and the autoscaler. It resizes nothing.
   * @default not set
   */
  templateDiskSize?: string | number | undefined;
  /**
   * The VM's network device.
   * @default {}
   */
  network?: PoolProxmoxNetworkArgs | undefined;
  /**
   * The DNS servers of this pool's workers. They replace the tenant's.
   * @default []
   */
  dnsServers?: string[] | undefined;
  /**
   * The hypervisor nodes that may run this pool's workers. They replace the tenant's.
   * @default []
   */
  allowedNodes?: string[] | undefined;
  /**
   * Give each worker a full copy of the template. Otherwise it gets a linked clone, which takes almost no space but
   * keeps the template from being deleted.
   * @default false
   */
  full?: boolean | undefined;
  /**
   * Where a full clone goes. By default the template's.
   * @default the template's
   */
  storage?: string | undefined;
  /**
   * An existing Proxmox resource pool for the VMs.
   * @default not set
   */
  pool?: string | undefined;
};

/** The keys of `pool.resources`. */
export type PoolResourcesArgs = {
  /**
   * The number of CPUs that the worker has.
   * @default not set
   */
  cpu?: string | number | undefined;
  /**
   * The memory that the worker has.
   * @default not set
   */
  memory?: string | number | undefined;
};

/** The keys of `pool.osImage.builtin`. */
export type PoolOsImageBuiltinArgs = {
  /**
   * The Talos version of the boot disk. It takes the place of `talos.version`.
   * @default not set
   */
  version?: string | undefined;
  /**
   * The schematic of the boot disk. It takes the place of `talos.schematicID`.
   * @default not set
   */
  schematicID?: string | undefined;
  /**
   * The CPU architecture. By default amd64.
   * @default amd64
   */
  arch?: "amd64" | "arm64" | undefined;
  /**
   * The golden's revision. By default 1.
   * @default 1
   */
  revision?: number | undefined;
};

/** The keys of `pool.osImage.factory`. */
export type PoolOsImageFactoryArgs = {
  /**
   * The Talos version of the boot disk. It takes the place of `talos.version`.
   * @default not set
   */
  version?: string | undefined;
  /**
   * The schematic of the boot disk. It takes the place of `talos.schematicID`.
   * @default not set
   */
  schematicID?: string | undefined;
  /**
   * The CPU architecture. By default amd64.
   * @default amd64
   */
  arch?: "amd64" | "arm64" | undefined;
  /**
   * The Image Factory that the disk is imported from. It takes the place of `talos.imageFactoryURL`.
   * @default not set
   */
  imageFactoryURL?: string | undefined;
};

/** The keys of `pool.osImage`. */
export type PoolOsImageArgs = {
  /**
   * Clone a golden of the catalog. `{}` takes the flavour from `talos`.
   * @default not set
   */
  builtin?: PoolOsImageBuiltinArgs | undefined;
  /**
   * Import each worker's disk over HTTP. `{}` takes the flavour from `talos`.
   * @default not set
   */
  factory?: PoolOsImageFactoryArgs | undefined;
};

/** The keys of `pool.placement`. */
export type PoolPlacementArgs = {
  /**
   * Labels that a node of the management cluster must have.
   * @default {}
   */
  nodeSelector?: Record<string, string> | undefined;
  /**
   * Taints of those nodes that are tolerated, as on a pod.
   * @default []
   */
  tolerations?: TolerationArgs[] | undefined;
  /**
   * The node labels, such as `kubernetes.io/hostname`, over whose values the replicas are spread.
   * @default []
   */
  spread?: string[] | undefined;
  /**
   * The zone that the VMs run in, and that their Nodes are labelled with. On Proxmox, a node's name.
   * @default not set
   */
  zone?: string | undefined;
};

/** The keys of `pool.taints`. */
export type PoolTaintArgs = {
  /** The taint's key, which has the form of a label's. */
  key: string;
  /**
   * The taint's value. By default it has none.
   * @default it has none
   */
  value?: string | undefined;
  /** What happens to pods that do not tolerate the taint: NoSchedule, PreferNoSchedule or NoExecute. */
  effect: "NoSchedule" | "PreferNoSchedule" | "NoExecute";
};

/** The keys of `pool.disks`. */
export type PoolDiskArgs = {
  /**
   * The disk's name and serial number. By default its folder's name.
   * @default its folder's name
   */
  name?: string | undefined;
  /** The size of the disk, at least 1Gi. */
  size: string | number;
  /**
   * The disk's StorageClass. By default the boot disk's.
   * @default the boot disk's
   */
  storageClass?: string | undefined;
  /**
   * Where Talos mounts it as XFS, such as /var/mnt/data. Without one, the disk is left raw.
   * @default not set
   */
  mountPoint?: string | undefined;
};

/** The keys of `pool.networks.addressPool`. */
export type PoolNetworkAddressPoolArgs = {
  /** The pool's name. */
  name: string;
  /**
   * Whether it is in the tenant's namespace or belongs to the whole cluster.
   * @default "InClusterIPPool"
   */
  kind?: "InClusterIPPool" | "GlobalInClusterIPPool" | undefined;
};

/** The keys of `pool.networks`. */
export type PoolNetworkArgs = {
  /**
   * On KubeVirt: a NetworkAttachmentDefinition of the tenant's namespace, or `namespace/name`.
   * @default not set
   */
  name?: string | undefined;
  /**
   * On KubeVirt: the range from which its DHCP gives addresses. Without one, the worker takes none.
   * @default not set
   */
  subnet?: string | undefined;
  /**
   * On Proxmox: the bridge to attach the VM to.
   * @default not set
   */
  bridge?: string | undefined;
  /**
   * On Proxmox: the VLAN that the link is tagged with.
   * @default not set
   */
  vlan?: number | undefined;
  /**
   * On Proxmox: the link's MTU. Give 1280 or more, or 1 for the bridge's.
   * @default not set
   */
  mtu?: number | undefined;
  /**
   * On Proxmox: the existing IPAM pool that gives each worker its address there.
   * @default not set
   */
  addressPool?: PoolNetworkAddressPoolArgs | undefined;
};

/** The keys of `pool.gpus`. */
export type PoolGpuArgs = {
  /** The device's resource name on the management cluster. */
  name: string;
};

/** The keys of `pool.kernelModules`. */
export type PoolKernelModuleArgs = {
  /** The module's name. */
  name: string;
  /**
   * The module's parameters, each written as `key=value`.
   * @default not set
   */
  parameters?: string[] | undefined;
};

/** The keys of `pool.kubelet`. */
export type PoolKubeletArgs = {
  /**
   * The memory that is kept free for Talos. By default 5%, held within 256Mi to 1Gi.
   * @default 5%, held within 256Mi to 1Gi
   */
  systemReservedMemory?: string | number | undefined;
  /**
   * The memory that is kept free for the kubelet. By default 5%, held within 256Mi to 1Gi.
   * @default 5%, held within 256Mi to 1Gi
   */
  kubeReservedMemory?: string | number | undefined;
  /**
   * The CPU that is kept free for Talos. By default 5%, held within 50m to 500m.
   * @default 5%, held within 50m to 500m
   */
  systemReservedCpu?: string | number | undefined;
  /**
   * The CPU that is kept free for the kubelet. By default 5%, held within 50m to 500m.
   * @default 5%, held within 50m to 500m
   */
  kubeReservedCpu?: string | number | undefined;
  /**
   * Pods are evicted at once below this much free memory. By default 7%.
   * @default 7%
   */
  evictionHardMemory?: string | number | undefined;
  /**
   * Pods are evicted after 90 seconds with less free memory than this. By default 10%.
   * @default 10%
   */
  evictionSoftMemory?: string | number | undefined;
  /**
   * How many pods a worker may run, up to 250. By default 110.
   * @default 110
   */
  maxPods?: number | undefined;
  /**
   * Other fields of the kubelet's KubeletConfiguration, which are merged into those that talos-fleet sets.
   * @default {}
   */
  extraConfig?: Record<string, unknown> | undefined;
};

/** The keys of `pool.stamp`. */
export type PoolStampArgs = {
  /**
   * Whether the pool clones a golden when it sets no `osImage`.
   * @default false
   */
  clone?: boolean | undefined;
  /**
   * The golden that it was created on.
   * @default not set
   */
  golden?: string | undefined;
  /**
   * The default for `talos.imageFactoryURL`.
   * @default not set
   */
  imageFactoryURL?: string | undefined;
  /**
   * The default for `talos.installerRepository`.
   * @default not set
   */
  installerRepository?: string | undefined;
};

/** The keys of `pool.templateNames`. */
export type PoolTemplateNamesArgs = {
  /** The name of the machine template that is in use. */
  machine: string;
  /** The name of the TalosConfigTemplate that is in use. */
  config: string;
  /** The pool's fingerprint when it was taken over. */
  fingerprint: string;
};

/** A pool of workers. */
export type PoolArgs = {
  /**
   * The fewest workers that the autoscaler keeps in the pool.
   * @default 0
   */
  minReplicas?: number | undefined;
  /**
   * The most workers that the autoscaler gives the pool.
   * @default 10
   */
  maxReplicas?: number | undefined;
  /**
   * The Kubernetes version of the pool's kubelets, as a minor or an exact patch. By default the tenant's.
   * @default the tenant's
   */
  version?: string | undefined;
  /**
   * What runs the pool's VMs. It must be the same as the tenant's, which is the default.
   * @default not set
   */
  substrate?: "kubevirt" | "proxmox" | undefined;
  /**
   * With `substrate: proxmox`: the VM template and the network.
   * @default not set
   */
  proxmox?: PoolProxmoxArgs | undefined;
  /**
   * The KubeVirt instance type. By default u1.medium.
   * @default u1.medium
   */
  instanceType?: string | undefined;
  /**
   * The VM's size. If both keys are set, they take the place of `instanceType`.
   * @default {}
   */
  resources?: PoolResourcesArgs | undefined;
  /**
   * The CPU limit of the pod that runs the VM.
   * @default not set
   */
  podCpuLimit?: string | number | undefined;
  /**
   * The CPU request of the pod that runs the VM.
   * @default not set
   */
  podCpuRequest?: string | number | undefined;
  /**
   * The size of the boot disk.
   * @default "20Gi"
   */
  diskSize?: string | number | undefined;
  /**
   * The boot disk's StorageClass. By default the cluster's.
   * @default the cluster's
   */
  storageClass?: string | undefined;
  /**
   * Where the boot disk comes from. By default what was stamped on the pool.
   * @default what was stamped on the pool
   */
  osImage?: PoolOsImageArgs | undefined;
  /**
   * Another name for `osImage`.
   * @default not set
   */
  image?: PoolOsImageArgs | undefined;
  /**
   * Which nodes of the management cluster, or of Proxmox, run the VMs.
   * @default {}
   */
  placement?: PoolPlacementArgs | undefined;
  /**
   * The pool's own Talos settings. Each key replaces the tenant's, except that `patches` add to the tenant's.
   * @default {}
   */
  talos?: TalosArgs | undefined;
  /**
   * The roles of the pool's Nodes. Each becomes the label `node-role.kubernetes.io/<role>`.
   * @default []
   */
  roles?: string[] | undefined;
  /**
   * The labels of the pool's Nodes. Changing one replaces the workers, unless Cluster API copies its domain to Nodes.
   * @default {}
   */
  labels?: Record<string, string> | undefined;
  /**
   * The taints that each Node has from the moment it registers.
   * @default []
   */
  taints?: PoolTaintArgs[] | undefined;
  /**
   * The workers' kernel parameters by name, such as `vm.max_map_count`.
   * @default {}
   */
  sysctls?: Record<string, string | number> | undefined;
  /**
   * Blank disks that each worker gets beside its boot disk. They are deleted with the worker.
   * @default []
   */
  disks?: PoolDiskArgs[] | undefined;
  /**
   * More networks that each worker joins. In order, they become eth1, eth2 and so on.
   * @default []
   */
  networks?: PoolNetworkArgs[] | undefined;
  /**
   * The GPUs passed to each worker.
   * @default []
   */
  gpus?: PoolGpuArgs[] | undefined;
  /**
   * The kernel modules that workers load, in order. `[]` loads none. By default NVIDIA's, on a pool that has NVIDIA
   * GPUs.
   * @default NVIDIA's, on a pool that has NVIDIA GPUs
   */
  kernelModules?: PoolKernelModuleArgs[] | undefined;
  /**
   * Keep a log of the VM's serial console, which is the only place where a stalled boot shows.
   * @default false
   */
  logSerialConsole?: boolean | undefined;
  /**
   * The kubelet's settings. A reservation that is left out is 5% of the VM.
   * @default {}
   */
  kubelet?: PoolKubeletArgs | undefined;
  /**
   * How many extra workers a roll may add, as a count or a percentage. By default `maxReplicas`.
   * @default `maxReplicas`
   */
  maxSurge?: string | number | undefined;
  /**
   * How many workers a roll may take away before their replacements are ready. By default 1.
   * @default 1
   */
  maxUnavailable?: string | number | undefined;
  /**
   * How long a worker is drained before it is deleted anyway. By default without limit.
   * @default without limit
   */
  drainTimeout?: string | undefined;
  /**
   * Healing stops while more workers than this are unhealthy. By default the tenant's value.
   * @default the tenant's value
   */
  maxUnhealthy?: string | number | undefined;
  /**
   * How long a new worker may take to become a Node. By default the tenant's value.
   * @default the tenant's value
   */
  nodeStartupTimeout?: string | number | undefined;
  /**
   * How long a Node may stay silent before it is replaced. By default the tenant's value.
   * @default the tenant's value
   */
  readyUnknownTimeout?: string | number | undefined;
  /**
   * How long a Node may stay unready before it is replaced. By default the tenant's value.
   * @default the tenant's value
   */
  readyFalseTimeout?: string | number | undefined;
  /**
   * How long the autoscaler waits for a worker before it orders another. By default the tenant's value.
   * @default the tenant's value
   */
  maxNodeProvisionTime?: string | number | undefined;
  /**
   * Raise it to have the pool take up the present `platform.workerDefaults`, in place of those it was created with.
   * @default 1
   */
  defaultsGeneration?: number | undefined;
  /**
   * The defaults that a pool from elsewhere was created with. They take the place of the platform's.
   * @default not set
   */
  stamp?: PoolStampArgs | undefined;
  /**
   * Templates made by something else. They stay in use until an edit changes the pool's fingerprint.
   * @default not set
   */
  templateNames?: PoolTemplateNamesArgs | undefined;
};

/** The keys of `tenant.controlPlane.apiServer.resources`. */
export type ContainerResourcesArgs = {
  /**
   * The CPU limit.
   * @default the preset's
   */
  cpu?: string | number | undefined;
  /**
   * The memory limit.
   * @default the preset's
   */
  memory?: string | number | undefined;
  /**
   * The storage limit.
   * @default the preset's
   */
  "ephemeral-storage"?: string | number | undefined;
};

/** The keys of `tenant.controlPlane.apiServer.extraVolumes.configMap.items`. */
export type VolumeItemArgs = {
  /** The key that becomes a file. */
  key: string;
  /** The file's path inside the volume. */
  path: string;
  /**
   * The file's permissions.
   * @default not set
   */
  mode?: number | undefined;
};

/** The keys of `tenant.controlPlane.apiServer.extraVolumes.configMap`. */
export type ApiServerExtraVolumeConfigMapArgs = {
  /** The ConfigMap's name. */
  name: string;
  /**
   * The keys that appear in the volume. By default all of them.
   * @default all of them
   */
  items?: VolumeItemArgs[] | undefined;
  /**
   * The permissions of each file that has no `mode` of its own.
   * @default not set
   */
  defaultMode?: number | undefined;
  /**
   * Let the pods start even if the source or a key is missing.
   * @default not set
   */
  optional?: boolean | undefined;
};

/** The keys of `tenant.controlPlane.apiServer.extraVolumes.secret`. */
export type ApiServerExtraVolumeSecretArgs = {
  /** The Secret's name. */
  secretName: string;
  /**
   * The keys that appear in the volume. By default all of them.
   * @default all of them
   */
  items?: VolumeItemArgs[] | undefined;
  /**
   * The permissions of each file that has no `mode` of its own.
   * @default not set
   */
  defaultMode?: number | undefined;
  /**
   * Let the pods start even if the source or a key is missing.
   * @default not set
   */
  optional?: boolean | undefined;
};

/** The keys of `tenant.controlPlane.apiServer.extraVolumes`. */
export type ApiServerExtraVolumeArgs = {
  /** The name that mounts refer to. */
  name: string;
  /**
   * A ConfigMap in the tenant's namespace.
   * @default not set
   */
  configMap?: ApiServerExtraVolumeConfigMapArgs | undefined;
  /**
   * A Secret in the tenant's namespace, other than those that hold the keys of any tenant there.
   * @default not set
   */
  secret?: ApiServerExtraVolumeSecretArgs | undefined;
  [key: string]: unknown;
};

/** The keys of `tenant.controlPlane.apiServer.extraVolumeMounts`. */
export type ApiServerExtraVolumeMountArgs = {
  /** The name of one of `extraVolumes`. */
  name: string;
  /** The path at which the volume appears in the API server. */
  mountPath: string;
  /**
   * The path inside the volume to mount, in place of the whole.
   * @default not set
   */
  subPath?: string | undefined;
  /**
   * Mount the volume read-only.
   * @default not set
   */
  readOnly?: boolean | undefined;
};

/** The keys of `tenant.controlPlane.apiServer`. */
export type ApiServerArgs = {
  /**
   * The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to
   * 4xlarge.
   * @default "c1.medium"
   */
  resourcesPreset?:
    | "t1.nano"
    | "t1.micro"
    | "t1.small"
    | "t1.medium"
    | "t1.large"
    | "t1.xlarge"
    | "t1.2xlarge"
    | "t1.4xlarge"
    | "c1.nano"
    | "c1.micro"
    | "c1.small"
    | "c1.medium"
    | "c1.large"
    | "c1.xlarge"
    | "c1.2xlarge"
    | "c1.4xlarge"
    | "s1.nano"
    | "s1.micro"
    | "s1.small"
    | "s1.medium"
    | "s1.large"
    | "s1.xlarge"
    | "s1.2xlarge"
    | "s1.4xlarge"
    | "u1.nano"
    | "u1.micro"
    | "u1.small"
    | "u1.medium"
    | "u1.large"
    | "u1.xlarge"
    | "u1.2xlarge"
    | "u1.4xlarge"
    | "m1.nano"
    | "m1.micro"
    | "m1.small"
    | "m1.medium"
    | "m1.large"
    | "m1.xlarge"
    | "m1.2xlarge"
    | "m1.4xlarge"
    | "nano"
    | "micro"
    | "small"
    | "medium"
    | "large"
    | "xlarge"
    | "2xlarge"
    | (string & {})
    | undefined;
  /**
   * The container's limits. Each one that is set replaces the preset's.
   * @default {}
   */
  resources?: ContainerResourcesArgs | undefined;
  /**
   * More flags, each as `--name=value`.
   * @default []
   */
  extraArgs?: string[] | undefined;
  /**
   * More volumes, each from a ConfigMap or a Secret.
   * @default []
   */
  extraVolumes?: ApiServerExtraVolumeArgs[] | undefined;
  /**
   * Where those volumes appear in the API server.
   * @default []
   */
  extraVolumeMounts?: ApiServerExtraVolumeMountArgs[] | undefined;
};

/** The keys of `tenant.controlPlane.controllerManager`. */
export type ControlPlaneProgramArgs = {
  /**
   * The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to
   * 4xlarge.
   * @default "t1.micro"
   */
  resourcesPreset?:
    | "t1.nano"
    | "t1.micro"
    | "t1.small"
    | "t1.medium"
    | "t1.large"
    | "t1.xlarge"
    | "t1.2xlarge"
    | "t1.4xlarge"
    | "c1.nano"
    | "c1.micro"
    | "c1.small"
    | "c1.medium"
    | "c1.large"
    | "c1.xlarge"
    | "c1.2xlarge"
    | "c1.4xlarge"
    | "s1.nano"
    | "s1.micro"
    | "s1.small"
    | "s1.medium"
    | "s1.large"
    | "s1.xlarge"
    | "s1.2xlarge"
    | "s1.4xlarge"
    | "u1.nano"
    | "u1.micro"
    | "u1.small"
    | "u1.medium"
    | "u1.large"
    | "u1.xlarge"
    | "u1.2xlarge"
    | "u1.4xlarge"
    | "m1.nano"
    | "m1.micro"
    | "m1.small"
    | "m1.medium"
    | "m1.large"
    | "m1.xlarge"
    | "m1.2xlarge"
    | "m1.4xlarge"
    | "nano"
    | "micro"
    | "small"
    | "medium"
    | "large"
    | "xlarge"
    | "2xlarge"
    | (string & {})
    | undefined;
  /**
   * The container's limits. Each one that is set replaces the preset's.
   * @default {}
   */
  resources?: ContainerResourcesArgs | undefined;
  /**
   * More flags, each as `--name=value`. A tenant's join the platform's, and win where both name a flag.
   * @default not set
   */
  extraArgs?: string[] | undefined;
};

/** The keys of `tenant.controlPlane.konnectivity.server`. */
export type ContainerArgs = {
  /**
   * The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to
   * 4xlarge.
   * @default "t1.micro"
   */
  resourcesPreset?:
    | "t1.nano"
    | "t1.micro"
    | "t1.small"
    | "t1.medium"
    | "t1.large"
    | "t1.xlarge"
    | "t1.2xlarge"
    | "t1.4xlarge"
    | "c1.nano"
    | "c1.micro"
    | "c1.small"
    | "c1.medium"
    | "c1.large"
    | "c1.xlarge"
    | "c1.2xlarge"
    | "c1.4xlarge"
    | "s1.nano"
    | "s1.micro"
    | "s1.small"
    | "s1.medium"
    | "s1.large"
    | "s1.xlarge"
    | "s1.2xlarge"
    | "s1.4xlarge"
    | "u1.nano"
    | "u1.micro"
    | "u1.small"
    | "u1.medium"
    | "u1.large"
    | "u1.xlarge"
    | "u1.2xlarge"
    | "u1.4xlarge"
    | "m1.nano"
    | "m1.micro"
    | "m1.small"
    | "m1.medium"
    | "m1.large"
    | "m1.xlarge"
    | "m1.2xlarge"
    | "m1.4xlarge"
    | "nano"
    | "micro"
    | "small"
    | "medium"
    | "large"
    | "xlarge"
    | "2xlarge"
    | (string & {})
    | undefined;
  /**
   * The container's limits. Each one that is set replaces the preset's.
   * @default {}
   */
  resources?: ContainerResourcesArgs | undefined;
};

/** The keys of `tenant.controlPlane.konnectivity`. */
export type KonnectivityArgs = {
  /**
   * The size of Konnectivity's server, which runs beside the API server.
   * @default {}
   */
  server?: ContainerArgs | undefined;
};

/** The keys of `tenant.controlPlane.exposure`. */
export type ExposureArgs = {
  /**
   * What serves the API at the tenant's `host`. By default Ingress.
   * @default Ingress
   */
  type?: "Ingress" | "Gateway" | "LoadBalancer" | "None" | undefined;
  /**
   * For the type Gateway: a Gateway that passes TLS through on port 443.
   * @default not set
   */
  gateway?: GatewayArgs | undefined;
  /**
   * For the type LoadBalancer: the only addresses that may connect. By default any.
   * @default any
   */
  sourceRanges?: string[] | undefined;
  /**
   * For the type LoadBalancer: annotations of its Service, such as one that picks an address.
   * @default not set
   */
  serviceAnnotations?: Record<string, string> | undefined;
  /**
   * For the type LoadBalancer: open a port on every node, as some load balancers need. By default false.
   * @default false
   */
  nodePorts?: boolean | undefined;
  /**
   * On Proxmox: the only addresses that may reach the workers' load balancer, which has the signer's port.
   * @default not set
   */
  workerRanges?: string[] | undefined;
  /**
   * More names and addresses for the API's certificate. The names are served as `host` is.
   * @default not set
   */
  extraNames?: string[] | undefined;
};

/** The keys of `tenant.controlPlane`. */
export type ControlPlanePodsArgs = {
  /**
   * The number of control-plane pods.
   * @default 2
   */
  replicas?: number | undefined;
  /**
   * The API server's size, flags and volumes.
   * @default {}
   */
  apiServer?: ApiServerArgs | undefined;
  /**
   * The controller manager's size and flags.
   * @default {}
   */
  controllerManager?: ControlPlaneProgramArgs | undefined;
  /**
   * The scheduler's size and flags.
   * @default {}
   */
  scheduler?: ControlPlaneProgramArgs | undefined;
  /**
   * Konnectivity is the tunnel by which the API server reaches kubelets, pods and webhooks.
   * @default {}
   */
  konnectivity?: KonnectivityArgs | undefined;
  /**
   * Where on the management cluster the control plane's pods run. Each key replaces the platform's.
   * @default not set
   */
  placement?: ControlPlanePlacementArgs | undefined;
  /**
   * The API server's audit log, which goes to its standard output. A tenant's replaces the platform's.
   * @default not set
   */
  audit?: AuditArgs | undefined;
  /**
   * How the API is reached from outside. Each key replaces the platform's.
   * @default not set
   */
  exposure?: ExposureArgs | undefined;
};

/** The keys of `tenant.oidc.customConfig.secretRef`. */
export type TenantOidcCustomConfigSecretRefArgs = {
  /**
   * The name of a Secret that holds the configuration under the key config.yaml.
   * @default not set
   */
  name?: string | undefined;
};

/** The keys of `tenant.oidc.customConfig`. */
export type TenantOidcCustomConfigArgs = {
  /**
   * An AuthenticationConfiguration, as YAML text.
   * @default not set
   */
  config?: string | undefined;
  /**
   * The Secret to read the configuration from, in place of `config`.
   * @default {}
   */
  secretRef?: TenantOidcCustomConfigSecretRefArgs | undefined;
};

/** The keys of `tenant.oidc.users`. */
export type TenantOidcUserArgs = {
  /** The user's name, as the issuer's username claim gives it. */
  email: string;
  /** The user's rights: `admin` binds the role cluster-admin, and `view` the role view. */
  role: "admin" | "view";
};

/** The keys of `tenant.oidc`. */
export type TenantOidcArgs = {
  /**
   * `System` uses the platform's Keycloak, and `CustomConfig` an issuer of your own.
   * @default "None"
   */
  mode?: "None" | "System" | "CustomConfig" | undefined;
  /**
   * The configuration of your own issuer. It is read only in mode `CustomConfig`.
   * @default {}
   */
  customConfig?: TenantOidcCustomConfigArgs | undefined;
  /**
   * In mode `System`, give each user the claim `sub` as a UID. By default on, unless release 0.1.0 created the
   * tenant.
   * @default on, unless release 0.1.0 created the tenant
   */
  mapUID?: boolean | undefined;
  /**
   * The users who are given a role inside the tenant. In mode `None` nobody is.
   * @default []
   */
  users?: TenantOidcUserArgs[] | undefined;
};

/** The keys of `tenant.adopted`. */
export type TenantAdoptedArgs = {
  /**
   * The live control plane's schema. Absent if it sets none.
   * @default not set
   */
  dataStoreSchema?: string | undefined;
  /**
   * The live control plane's user. Absent if it sets none.
   * @default not set
   */
  dataStoreUsername?: string | undefined;
  /**
   * The generation of the live bootstrap token.
   * @default 1
   */
  bootstrapGeneration?: number | undefined;
  /**
   * The generation of the live Talos token.
   * @default 1
   */
  talosGeneration?: number | undefined;
  /**
   * Those to whom Cozystack gave a binding of their own. It is kept empty, so that `oidc.users` alone decides.
   * @default []
   */
  oidcUsers?: TenantOidcUserArgs[] | undefined;
};

/** The keys of `tenant.addons.cilium`. */
export type BuiltInAddonArgs = {
  /**
   * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
   * name.
   * @default {}
   */
  valuesOverride?: Record<string, unknown> | undefined;
};

/** The keys of `tenant.addons.gatewayAPI`. */
export type AddonsGatewayAPIArgs = {
  /**
   * Whether to install this addon in the tenant.
   * @default false
   */
  enabled?: boolean | undefined;
};

/** The keys of `tenant.addons.certManager`. */
export type OptionalAddonArgs = {
  /**
   * Whether to install this addon in the tenant.
   * @default false
   */
  enabled?: boolean | undefined;
  /**
   * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
   * name.
   * @default {}
   */
  valuesOverride?: Record<string, unknown> | undefined;
};

/** The keys of `tenant.addons.ingressNginx`. */
export type AddonsIngressNginxArgs = {
  /**
   * Whether to install this addon in the tenant.
   * @default false
   */
  enabled?: boolean | undefined;
  /**
   * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
   * name.
   * @default {}
   */
  valuesOverride?: Record<string, unknown> | undefined;
  /**
   * With `Proxied`, traffic arrives through the management cluster's ingress. With `LoadBalancer`, ingress-nginx has
   * a load balancer of its own.
   * @default "Proxied"
   */
  exposeMethod?: "Proxied" | "LoadBalancer" | undefined;
  /**
   * Run it on every node, whatever the pools' roles. `adopt` sets this, as Cozystack runs it so.
   * @default false
   */
  onEveryNode?: boolean | undefined;
  /**
   * The hosts that the management cluster's ingress forwards to the tenant, if `exposeMethod` is `Proxied`.
   * @default []
   */
  hosts?: string[] | undefined;
};

/** The keys of `tenant.addons`. */
export type AddonsArgs = {
  /**
   * Cilium provides the tenant's pod network. It is always installed.
   * @default {}
   */
  cilium?: BuiltInAddonArgs | undefined;
  /**
   * CoreDNS answers DNS queries inside the tenant. It is always installed.
   * @default {}
   */
  coredns?: BuiltInAddonArgs | undefined;
  /**
   * This installs the Gateway API's CRDs, and makes Cilium serve them.
   * @default {}
   */
  gatewayAPI?: AddonsGatewayAPIArgs | undefined;
  /**
   * cert-manager issues and renews certificates inside the tenant.
   * @default {}
   */
  certManager?: OptionalAddonArgs | undefined;
  /**
   * ingress-nginx serves the tenant's Ingresses. It runs on the pools that have the role `ingress-nginx`.
   * @default {}
   */
  ingressNginx?: AddonsIngressNginxArgs | undefined;
  /**
   * Ouroboros lets pods reach their own ingress hosts under the PROXY protocol. It needs `ingressNginx`.
   * @default {}
   */
  ouroboros?: OptionalAddonArgs | undefined;
  /**
   * NVIDIA's GPU operator offers the workers' GPUs to pods. The driver must come from the pool's image.
   * @default {}
   */
  gpuOperator?: OptionalAddonArgs | undefined;
  /**
   * HAMi shares one GPU between pods. It needs `gpuOperator`.
   * @default {}
   */
  hami?: OptionalAddonArgs | undefined;
  /**
   * Velero backs up objects and volumes from inside the tenant.
   * @default {}
   */
  velero?: OptionalAddonArgs | undefined;
  /**
   * This installs a Flux inside the tenant, for the tenant's own use.
   * @default {}
   */
  fluxcd?: OptionalAddonArgs | undefined;
  /**
   * These agents send metrics and logs to the platform's monitoring stack.
   * @default {}
   */
  monitoringAgents?: OptionalAddonArgs | undefined;
  /**
   * The Vertical Pod Autoscaler adjusts the requests of pods. It is installed whenever `monitoringAgents` is.
   * @default {}
   */
  verticalPodAutoscaler?: BuiltInAddonArgs | undefined;
  /**
   * Your own Helm charts, each under a name that you choose. They are merged key by key over the platform's.
   * @default not set
   */
  custom?: Record<string, PlatformAddonsCustomArgs> | undefined;
};

/** The keys of a tenant in a fleet file. */
export type TenantArgs = {
  /** The name of the cluster's objects, verbatim. */
  name: string;
  /** The management cluster's namespace that holds them. */
  namespace: string;
  /**
   * Labels for the tenant's objects on the management cluster, by which `--selector` picks tenants.
   * @default not set
   */
  labels?: Record<string, string> | undefined;
  /**
   * The Kubernetes minor, or an exact patch.
   * @default "v1.35"
   */
  version?: string | undefined;
  /**
   * Kubernetes feature gates for the API server, controller manager, scheduler and kubelets. A tenant's join the
   * platform's. A change replaces every worker.
   * @default not set
   */
  featureGates?: Record<string, boolean> | undefined;
  /**
   * What runs the worker VMs. It cannot change.
   * @default "kubevirt"
   */
  substrate?: "kubevirt" | "proxmox" | undefined;
  /**
   * With `substrate: proxmox`: the network, tokens and storage.
   * @default not set
   */
  proxmox?: ClusterProxmoxArgs | undefined;
  /**
   * The default class inside the tenant and for worker disks. By default replicated on `cozystack`. It cannot change.
   * @default replicated on `cozystack`
   */
  storageClass?: string | undefined;
  /**
   * Ranges inside the tenant. They must avoid the management cluster's, and cannot change.
   * @default {}
   */
  network?: ClusterNetworkArgs | undefined;
  /**
   * Stop the workers, the control plane and the controllers. The tenant keeps its data and its secrets.
   * @default false
   */
  hibernated?: boolean | undefined;
  /**
   * Raise it to read the API address, the resolver and both CAs again.
   * @default 1
   */
  credentialsGeneration?: number | undefined;
  /**
   * The generations of the tokens with which workers join. `rotate` raises them.
   * @default {}
   */
  tokens?: ClusterTokensArgs | undefined;
  /**
   * The workers' operating system.
   * @default {}
   */
  talos?: TalosArgs | undefined;
  /**
   * The proxy of the workers' own programs, and not of pods. A tenant's keys replace the platform's.
   * @default not set
   */
  proxy?: ProxyArgs | undefined;
  /**
   * The workers' NTP servers. A tenant's replace the platform's, and both those of `airGap`.
   * @default not set
   */
  timeServers?: string[] | undefined;
  /**
   * CA certificates that workers trust, as PEM or base64 of PEM. A tenant's replace the platform's.
   * @default not set
   */
  trustedCAs?: string[] | undefined;
  /**
   * The Secret that holds the workers' login for each registry or mirror, by host. A tenant's entry replaces the
   * platform's for the same host.
   * @default not set
   */
  registryCredentials?: Record<string, LoginSecretArgs> | undefined;
  /**
   * When workers are replaced for being unhealthy.
   * @default {}
   */
  nodeHealthCheck?: ClusterNodeHealthCheckArgs | undefined;
  /**
   * How long the autoscaler waits for a worker before it orders another.
   * @default "30m"
   */
  maxNodeProvisionTime?: string | number | undefined;
  /**
   * The rules about settings that cannot work to switch off for this tenant. Each finding ends with its rule's name.
   * @default not set
   */
  ignoreRules?: string[] | undefined;
  /**
   * Refuse to delete the tenant. Lift it in a run of its own.
   * @default true
   */
  deletionProtection?: boolean | undefined;
  /**
   * When the tenant is deleted, delete its data volumes too. Otherwise they are listed and kept.
   * @default false
   */
  deleteVolumes?: boolean | undefined;
  /**
   * The public name of the tenant's API. By default `<name>.<platform host>`.
   * @default `<name>.<platform host>`
   */
  host?: string | undefined;
  /**
   * The tenant's control plane, which Kamaji runs as pods on the management cluster.
   * @default {}
   */
  controlPlane?: ControlPlanePodsArgs | undefined;
  /**
   * Encrypts the tenant's Secrets in its DataStore, with a key that is made once and kept in state.
   * @default not set
   */
  encryption?: EncryptionArgs | undefined;
  /**
   * How people log in to the tenant.
   * @default {}
   */
  oidc?: TenantOidcArgs | undefined;
  /**
   * Images that this tenant runs in place of the platform's and the built-in ones.
   * @default {}
   */
  images?: ImagesArgs | undefined;
  /**
   * Present on a tenant that ran before this stack knew it. Its secrets are then read from the cluster.
   * @default not set
   */
  adopted?: TenantAdoptedArgs | undefined;
  /**
   * The tenant's pools of workers, by name. A tenant that lists none gets one named md0, with the role
   * `ingress-nginx`.
   * @default {}
   */
  nodeGroups?: Record<string, PoolArgs> | undefined;
  /**
   * What is installed inside the tenant.
   * @default {}
   */
  addons?: AddonsArgs | undefined;
  /**
   * The ring with which `rollout` replaces its workers. It changes no object.
   * @default not set
   */
  ring?: string | undefined;
  /**
   * Have `rollout` skip this tenant. It changes no object.
   * @default false
   */
  paused?: boolean | undefined;
  /**
   * When `up` and `rollout` may disturb it. It changes no object.
   * @default not set
   */
  maintenance?: PlatformMaintenanceArgs | undefined;
  /**
   * The stack that holds this tenant, instead of the one that `platform.shards.count` gives. Run `move` after
   * changing it.
   * @default not set
   */
  shard?: string | number | undefined;
};

/** The keys of a tenant that concern its control plane. */
export type ControlPlaneArgs = {
  /** The name of the cluster's objects, verbatim. */
  name: string;
  /** The management cluster's namespace that holds them. */
  namespace: string;
  /**
   * Labels for the tenant's objects on the management cluster, by which `--selector` picks tenants.
   * @default not set
   */
  labels?: Record<string, string> | undefined;
  /**
   * The Kubernetes minor, or an exact patch.
   * @default "v1.35"
   */
  version?: string | undefined;
  /**
   * Kubernetes feature gates for the API server, controller manager, scheduler and kubelets. A tenant's join the
   * platform's. A change replaces every worker.
   * @default not set
   */
  featureGates?: Record<string, boolean> | undefined;
  /**
   * What runs the worker VMs. It cannot change.
   * @default "kubevirt"
   */
  substrate?: "kubevirt" | "proxmox" | undefined;
  /**
   * With `substrate: proxmox`: the network, tokens and storage.
   * @default not set
   */
  proxmox?: ClusterProxmoxArgs | undefined;
  /**
   * The default class inside the tenant and for worker disks. By default replicated on `cozystack`. It cannot change.
   * @default replicated on `cozystack`
   */
  storageClass?: string | undefined;
  /**
   * Ranges inside the tenant. They must avoid the management cluster's, and cannot change.
   * @default {}
   */
  network?: ClusterNetworkArgs | undefined;
  /**
   * Stop the workers, the control plane and the controllers. The tenant keeps its data and its secrets.
   * @default false
   */
  hibernated?: boolean | undefined;
  /**
   * Raise it to read the API address, the resolver and both CAs again.
   * @default 1
   */
  credentialsGeneration?: number | undefined;
  /**
   * The workers' operating system.
   * @default {}
   */
  talos?: TalosArgs | undefined;
  /**
   * The proxy of the workers' own programs, and not of pods. A tenant's keys replace the platform's.
   * @default not set
   */
  proxy?: ProxyArgs | undefined;
  /**
   * The workers' NTP servers. A tenant's replace the platform's, and both those of `airGap`.
   * @default not set
   */
  timeServers?: string[] | undefined;
  /**
   * CA certificates that workers trust, as PEM or base64 of PEM. A tenant's replace the platform's.
   * @default not set
   */
  trustedCAs?: string[] | undefined;
  /**
   * The Secret that holds the workers' login for each registry or mirror, by host. A tenant's entry replaces the
   * platform's for the same host.
   * @default not set
   */
  registryCredentials?: Record<string, LoginSecretArgs> | undefined;
  /**
   * When workers are replaced for being unhealthy.
   * @default {}
   */
  nodeHealthCheck?: ClusterNodeHealthCheckArgs | undefined;
  /**
   * How long the autoscaler waits for a worker before it orders another.
   * @default "30m"
   */
  maxNodeProvisionTime?: string | number | undefined;
  /**
   * The rules about settings that cannot work to switch off for this tenant. Each finding ends with its rule's name.
   * @default not set
   */
  ignoreRules?: string[] | undefined;
  /**
   * Refuse to delete the tenant. Lift it in a run of its own.
   * @default true
   */
  deletionProtection?: boolean | undefined;
  /**
   * When the tenant is deleted, delete its data volumes too. Otherwise they are listed and kept.
   * @default false
   */
  deleteVolumes?: boolean | undefined;
  /**
   * The public name of the tenant's API. By default `<name>.<platform host>`.
   * @default `<name>.<platform host>`
   */
  host?: string | undefined;
  /**
   * The tenant's control plane, which Kamaji runs as pods on the management cluster.
   * @default {}
   */
  controlPlane?: ControlPlanePodsArgs | undefined;
  /**
   * Encrypts the tenant's Secrets in its DataStore, with a key that is made once and kept in state.
   * @default not set
   */
  encryption?: EncryptionArgs | undefined;
  /**
   * How people log in to the tenant.
   * @default {}
   */
  oidc?: TenantOidcArgs | undefined;
  /**
   * Images that this tenant runs in place of the platform's and the built-in ones.
   * @default {}
   */
  images?: ImagesArgs | undefined;
  /**
   * Present on a tenant that ran before this stack knew it. Its secrets are then read from the cluster.
   * @default not set
   */
  adopted?: TenantAdoptedArgs | undefined;
};

/** The keys of a tenant that concern its secrets. */
export type SecretsArgs = {
  /** The name of the cluster's objects, verbatim. */
  name: string;
  /** The management cluster's namespace that holds them. */
  namespace: string;
  /**
   * Labels for the tenant's objects on the management cluster, by which `--selector` picks tenants.
   * @default not set
   */
  labels?: Record<string, string> | undefined;
  /**
   * Refuse to delete the tenant. Lift it in a run of its own.
   * @default true
   */
  deletionProtection?: boolean | undefined;
  /**
   * Present on a tenant that ran before this stack knew it. Its secrets are then read from the cluster.
   * @default not set
   */
  adopted?: TenantAdoptedArgs | undefined;
  /**
   * The generations of the tokens with which workers join. `rotate` raises them.
   * @default {}
   */
  tokens?: ClusterTokensArgs | undefined;
};
