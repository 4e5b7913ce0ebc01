// Generated from the schemas by `npm run generate`. Do not edit.
import type { Input } from "@pulumi/pulumi";
import type * as args from "./generated";

/** The keys of `PlatformArgs`, with an Output allowed wherever one can be taken. */
export type PlatformInputs = {
  /**
   * The kind of management cluster. With `generic`, nothing is created that only Cozystack understands. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default "cozystack"
   */
  profile?: "cozystack" | "generic" | undefined;
  /**
   * The Cluster API version to write. By default v1beta1 on `cozystack` and v1beta2 on `generic`. It takes no Output,
   * because it decides the types of resources.
   * @default v1beta1 on `cozystack` and v1beta2 on `generic`
   */
  clusterApiVersion?: "v1beta1" | "v1beta2" | undefined;
  /**
   * The KamajiControlPlane version to write. By default v1alpha1 on `cozystack` and v1alpha2 on `generic`. It takes
   * no Output, because it decides the types of resources.
   * @default v1alpha1 on `cozystack` and v1alpha2 on `generic`
   */
  kamajiApiVersion?: "v1alpha1" | "v1alpha2" | undefined;
  /**
   * The Kamaji DataStore that holds the tenant's data. It must be given here or on each tenant.
   * @default not set
   */
  dataStore?: Input<string> | undefined;
  /**
   * The parent domain of tenants' API host names. Without a host, a tenant's API has no ingress.
   * @default not set
   */
  host?: Input<string> | undefined;
  /**
   * The IngressClass for tenants' APIs and proxied hosts. It must allow SSL passthrough.
   * @default not set
   */
  ingressClass?: Input<string> | undefined;
  /**
   * The namespace of the monitoring stack that the monitoring agents write to.
   * @default not set
   */
  monitoringNamespace?: Input<string> | undefined;
  /**
   * The class of every tenant that names none. It takes no Output, because it decides which resources there are.
   * @default not set
   */
  defaultClass?: string | undefined;
  /**
   * The management cluster's DNS domain. By default cozy.local on `cozystack`, else cluster.local. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default cozy.local on `cozystack`, else cluster.local
   */
  clusterDomain?: string | undefined;
  /**
   * The DNS server of workers. By default the address of the Service kube-system/kube-dns. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default the address of the Service kube-system/kube-dns
   */
  resolver?: string | undefined;
  /**
   * Cilium's MTU in tenants whose VMs are on the management cluster's pod network. Give 50 less than that network's
   * MTU. By default 1350 on `cozystack`; otherwise Cilium detects one.
   * @default 1350 on `cozystack`; otherwise Cilium detects one
   */
  tenantMTU?: Input<number> | undefined;
  /**
   * Create missing namespaces. They are never deleted. It takes no Output, because it decides which resources there
   * are.
   * @default false
   */
  createNamespaces?: boolean | undefined;
  /**
   * Refuse to delete a pool that has workers. To delete one, first apply `maxReplicas: 0` to empty it. It takes no
   * Output, because it decides the options with which resources are declared.
   * @default false
   */
  protectPools?: boolean | undefined;
  /**
   * The management cluster's StorageClasses that are offered inside tenants.
   * @default []
   */
  storageClasses?: Input<Input<string>[]> | undefined;
  /**
   * Set this if the platform has Cozystack's Keycloak. A tenant's `oidc.mode: System` needs it.
   * @default not set
   */
  oidc?:
    | {
        /** The domain under which Keycloak runs. */
        rootHost: Input<string>;
      }
    | undefined;
  /**
   * How each tenant's worker VMs are spread over the management cluster's nodes. It takes no Output, because the
   * names of the workers' templates are a hash of it.
   * @default []
   */
  topologySpreadConstraints?: args.PlatformTopologySpreadConstraintArgs[] | undefined;
  /**
   * How far resources are overcommitted, as the ratio of a container's limit to its request. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default {}
   */
  allocationRatios?: args.PlatformAllocationRatiosArgs | undefined;
  /**
   * The sizes of KubeVirt instance types, by name. They add to the built-in table, and override it. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default {}
   */
  instanceTypes?: Record<string, args.PlatformInstanceTypeArgs> | undefined;
  /**
   * The patch version for each Kubernetes minor. It adds to the built-in table, and overrides it. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default {}
   */
  versions?: Record<string, string> | undefined;
  /**
   * When versions lose support. Only `status` and `plan` read it. It takes no Output, because `plan`, `up` and
   * `rollout` act on it before anything is created.
   * @default {}
   */
  endDates?: args.PlatformEndDatesArgs | undefined;
  /**
   * The defaults for new pools. A pool keeps the copy that it was created with, which is called its stamp. It takes
   * no Output, because the names of the workers' templates are a hash of it.
   * @default {}
   */
  workerDefaults?: args.PlatformWorkerDefaultsArgs | undefined;
  /**
   * Registry mirrors and their TLS settings, for every worker. It takes no Output, because the names of the workers'
   * templates are a hash of it.
   * @default {}
   */
  registries?: args.PlatformRegistriesArgs | undefined;
  /**
   * The proxy of the workers' own programs, and not of pods. A tenant's keys replace the platform's. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  proxy?: args.ProxyArgs | undefined;
  /**
   * The workers' NTP servers. A tenant's replace the platform's, and both those of `airGap`. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default not set
   */
  timeServers?: string[] | undefined;
  /**
   * CA certificates that workers trust, as PEM or base64 of PEM. A tenant's replace the platform's. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  trustedCAs?: string[] | undefined;
  /**
   * The Secret that holds the workers' login for each registry or mirror, by host. A tenant's entry replaces the
   * platform's for the same host. It takes no Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  registryCredentials?: Record<string, args.LoginSecretArgs> | undefined;
  /**
   * Changes to the Talos machine config of every worker in the fleet. It takes no Output, because the names of the
   * workers' templates are a hash of it.
   * @default not set
   */
  talos?: args.PlatformTalosArgs | undefined;
  /**
   * Takes every image, chart and disk image from your own servers. Setting it replaces every worker. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  airGap?: args.PlatformAirGapArgs | undefined;
  /**
   * Defaults for every tenant's `controlPlane`.
   * @default not set
   */
  controlPlane?:
    | {
        /**
         * Where on the management cluster the control plane's pods run. Each key replaces the platform's.
         * @default not set
         */
        placement?:
          | {
              /**
               * Labels that a node of the management cluster must have.
               * @default not set
               */
              nodeSelector?: Input<Record<string, Input<string>>> | undefined;
              /**
               * Taints of those nodes that are tolerated, as on a pod.
               * @default not set
               */
              tolerations?:
                | {
                    /**
                     * The taint's key. Without one, `Exists` tolerates every taint.
                     * @default not set
                     */
                    key?: Input<string> | undefined;
                    /**
                     * `Exists` tolerates any value. By default Equal. It takes no Output, because it decides which fields an object
                     * has, and those are checked before anything is created.
                     * @default Equal
                     */
                    operator?: "Equal" | "Exists" | undefined;
                    /**
                     * The value that the taint must have, with the operator `Equal`.
                     * @default not set
                     */
                    value?: Input<string> | undefined;
                    /**
                     * The effect that is tolerated. By default every effect is. It takes no Output, because it decides which fields an
                     * object has, and those are checked before anything is created.
                     * @default every effect is
                     */
                    effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute" | undefined;
                    /**
                     * How long a NoExecute taint is tolerated. By default always. It takes no Output, because it decides which fields
                     * an object has, and those are checked before anything is created.
                     * @default always
                     */
                    tolerationSeconds?: number | undefined;
                  }[]
                | undefined;
              /**
               * The node labels, such as `kubernetes.io/hostname`, over whose values the replicas are spread.
               * @default not set
               */
              spread?: Input<Input<string>[]> | undefined;
              /**
               * Leave a pod pending rather than spread unevenly. By default false.
               * @default false
               */
              spreadRequired?: Input<boolean> | undefined;
              /**
               * Limits how many of the pods a drain of the management cluster's nodes evicts.
               * @default not set
               */
              disruptionBudget?:
                | {
                    /** How many pods, or what share, may be down at once. */
                    maxUnavailable: Input<string | number>;
                  }
                | undefined;
            }
          | undefined;
        /**
         * The API server's audit log, which goes to its standard output. A tenant's replaces the platform's.
         * @default not set
         */
        audit?:
          | {
              /**
               * How much of each request is logged. Secrets, ConfigMaps and tokens never get more than Metadata.
               * @default not set
               */
              level?: Input<"None" | "Metadata" | "Request" | "RequestResponse"> | undefined;
              /**
               * A whole `audit.k8s.io/v1` Policy, in place of `level`. It takes no Output, because it decides which fields an
               * object has, and those are checked before anything is created.
               * @default not set
               */
              policy?: Record<string, unknown> | undefined;
            }
          | undefined;
        /**
         * How tenants' APIs are reached from outside.
         * @default not set
         */
        exposure?:
          | {
              /**
               * What serves the API at the tenant's `host`. By default Ingress. It takes no Output, because it decides which
               * resources there are.
               * @default Ingress
               */
              type?: "Ingress" | "Gateway" | "LoadBalancer" | "None" | undefined;
              /**
               * For the type Gateway: a Gateway that passes TLS through on port 443.
               * @default not set
               */
              gateway?:
                | {
                    /** The Gateway's name. */
                    name: Input<string>;
                    /**
                     * Its namespace. By default the tenant's.
                     * @default the tenant's
                     */
                    namespace?: Input<string> | undefined;
                    /**
                     * Its listener. By default each that fits.
                     * @default each that fits
                     */
                    sectionName?: Input<string> | undefined;
                  }
                | undefined;
              /**
               * For the type LoadBalancer: the only addresses that may connect. By default any.
               * @default any
               */
              sourceRanges?: Input<Input<string>[]> | undefined;
              /**
               * For the type LoadBalancer: annotations of its Service, such as one that picks an address.
               * @default not set
               */
              serviceAnnotations?: Input<Record<string, Input<string>>> | undefined;
              /**
               * For the type LoadBalancer: open a port on every node, as some load balancers need. By default false.
               * @default false
               */
              nodePorts?: Input<boolean> | undefined;
              /**
               * On Proxmox: the only addresses that may reach the workers' load balancer, which has the signer's port.
               * @default not set
               */
              workerRanges?: Input<Input<string>[]> | undefined;
            }
          | undefined;
        /**
         * Flags for the controller manager of every tenant.
         * @default not set
         */
        controllerManager?:
          | {
              /**
               * More flags, each as `--name=value`. A tenant's join the platform's, and win where both name a flag. It may be a
               * secret.
               * @default not set
               */
              extraArgs?: Input<Input<string>[]> | undefined;
            }
          | undefined;
        /**
         * Flags for the scheduler of every tenant.
         * @default not set
         */
        scheduler?:
          | {
              /**
               * More flags, each as `--name=value`. A tenant's join the platform's, and win where both name a flag. It may be a
               * secret.
               * @default not set
               */
              extraArgs?: Input<Input<string>[]> | undefined;
            }
          | undefined;
      }
    | undefined;
  /**
   * Encrypts the tenant's Secrets in its DataStore, with a key that is made once and kept in state. It takes no
   * Output, because it decides which resources there are.
   * @default not set
   */
  encryption?: args.EncryptionArgs | undefined;
  /**
   * Kubernetes feature gates for the API server, controller manager, scheduler and kubelets. A tenant's join the
   * platform's. A change replaces every worker. It takes no Output, because the names of the workers' templates are a
   * hash of it.
   * @default not set
   */
  featureGates?: Record<string, boolean> | undefined;
  /**
   * Replacements for the built-in images, for every tenant.
   * @default {}
   */
  images?:
    | {
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/talos-csr-signer:v1.6.0`.
         * @default not set
         */
        talosCsrSigner?: Input<string> | undefined;
        /**
         * The image to run in place of `docker.io/library/busybox:1.37.0`.
         * @default not set
         */
        waitForKubeconfig?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/cluster-autoscaler:v1.6.0`.
         * @default not set
         */
        clusterAutoscaler?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/kubevirt-cloud-provider:v1.6.0`.
         * @default not set
         */
        cloudController?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/kubevirt-csi-driver:v1.6.0`.
         * @default not set
         */
        csiDriver?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-provisioner:v5.3.0`.
         * @default not set
         */
        csiProvisioner?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-attacher:v4.9.0`.
         * @default not set
         */
        csiAttacher?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/livenessprobe:v2.16.0`.
         * @default not set
         */
        csiLivenessProbe?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-snapshotter:v8.3.0`.
         * @default not set
         */
        csiSnapshotter?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/snapshot-controller:v8.3.0`.
         * @default not set
         */
        snapshotController?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-resizer:v1.13.1`.
         * @default not set
         */
        csiResizer?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.15.0`.
         * @default not set
         */
        csiNodeRegistrar?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/sergelogvinov/proxmox-cloud-controller-manager:v0.13.1`.
         * @default not set
         */
        proxmoxCloudController?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/sergelogvinov/proxmox-csi-controller:v0.20.0`.
         * @default not set
         */
        proxmoxCsiController?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/sergelogvinov/proxmox-csi-node:v0.20.0`.
         * @default not set
         */
        proxmoxCsiNode?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-attacher:v4.12.0`.
         * @default not set
         */
        proxmoxCsiAttacher?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-provisioner:v6.3.0`.
         * @default not set
         */
        proxmoxCsiProvisioner?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-resizer:v2.2.1`.
         * @default not set
         */
        proxmoxCsiResizer?: Input<string> | undefined;
        /**
         * Accepted so that Cozystack's values can be pasted in. Nothing here runs kubectl.
         * @default not set
         */
        kubectl?: Input<string> | undefined;
      }
    | undefined;
  /**
   * What is installed inside every tenant, unless the tenant turns it off.
   * @default not set
   */
  addons?:
    | {
        /**
         * Your own Helm charts, each under a name that you choose.
         * @default not set
         */
        custom?:
          | Record<
              string,
              {
                /**
                 * Install it. By default true. It takes no Output, because it decides which resources there are.
                 * @default true
                 */
                enabled?: boolean | undefined;
                /**
                 * Required. The chart's repository, as an `https://` or `oci://` address.
                 * @default none, so it must be given
                 */
                repository?: Input<string> | undefined;
                /**
                 * The chart's name. By default the addon's.
                 * @default the addon's
                 */
                chart?: Input<string> | undefined;
                /**
                 * Required. The chart's exact version.
                 * @default none, so it must be given
                 */
                version?: Input<string> | undefined;
                /**
                 * The namespace inside the tenant, which is created. By default the addon's name.
                 * @default the addon's name
                 */
                namespace?: Input<string> | undefined;
                /**
                 * Helm values. It may be a secret.
                 * @default not set
                 */
                values?: Input<Record<string, unknown>> | undefined;
                /**
                 * A Secret in the tenant's namespace whose key values.yaml holds more values. Those of `values` win.
                 * @default not set
                 */
                valuesSecret?: Input<string> | undefined;
                /**
                 * A Secret in the tenant's namespace with which Flux logs in to the repository.
                 * @default not set
                 */
                repositorySecret?: Input<string> | undefined;
                /**
                 * The addons to install first, each by its key under `addons` or `addons.custom`. Cilium always is. It takes no
                 * Output, because it decides the options with which resources are declared.
                 * @default not set
                 */
                dependsOn?: string[] | undefined;
                /**
                 * The images that the chart runs, for `mirror-list`. It changes no object.
                 * @default not set
                 */
                images?: Input<Input<string>[]> | undefined;
              }
            >
          | undefined;
      }
    | undefined;
  /**
   * The rings, in the order in which `rollout` takes them. A tenant may then name no other. It takes no Output,
   * because `plan`, `up` and `rollout` act on it before anything is created.
   * @default not set
   */
  rings?: args.PlatformRingArgs[] | undefined;
  /**
   * When `up` and `rollout` may disturb tenants. It changes no object. It takes no Output, because `plan`, `up` and
   * `rollout` act on it before anything is created.
   * @default not set
   */
  maintenance?: args.PlatformMaintenanceArgs | undefined;
  /**
   * Spreads the tenants of a fleet over many stacks, which are called shards. It changes no object. It takes no
   * Output, because it decides which stack holds a tenant.
   * @default {}
   */
  shards?: args.PlatformShardsArgs | undefined;
  /**
   * How long an update waits for imports, control planes, teardowns and drains. It takes no Output, because it
   * decides the options with which resources are declared.
   * @default {}
   */
  timeouts?: args.PlatformTimeoutsArgs | undefined;
};

/** The keys of `PoolArgs`, with an Output allowed wherever one can be taken. */
export type PoolInputs = {
  /**
   * The fewest workers that the autoscaler keeps in the pool.
   * @default 0
   */
  minReplicas?: Input<number> | undefined;
  /**
   * The most workers that the autoscaler gives the pool.
   * @default 10
   */
  maxReplicas?: Input<number> | undefined;
  /**
   * The Kubernetes version of the pool's kubelets, as a minor or an exact patch. By default the tenant's. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default the tenant's
   */
  version?: string | undefined;
  /**
   * What runs the pool's VMs. It must be the same as the tenant's, which is the default. It takes no Output, because
   * the names of the workers' templates are a hash of it.
   * @default not set
   */
  substrate?: "kubevirt" | "proxmox" | undefined;
  /**
   * With `substrate: proxmox`: the VM template and the network. It takes no Output, because the names of the workers'
   * templates are a hash of it.
   * @default not set
   */
  proxmox?: args.PoolProxmoxArgs | undefined;
  /**
   * The KubeVirt instance type. By default u1.medium. It takes no Output, because the names of the workers' templates
   * are a hash of it.
   * @default u1.medium
   */
  instanceType?: string | undefined;
  /**
   * The VM's size. If both keys are set, they take the place of `instanceType`. It takes no Output, because the names
   * of the workers' templates are a hash of it.
   * @default {}
   */
  resources?: args.PoolResourcesArgs | undefined;
  /**
   * The CPU limit of the pod that runs the VM. It takes no Output, because the names of the workers' templates are a
   * hash of it.
   * @default not set
   */
  podCpuLimit?: string | number | undefined;
  /**
   * The CPU request of the pod that runs the VM. It takes no Output, because the names of the workers' templates are
   * a hash of it.
   * @default not set
   */
  podCpuRequest?: string | number | undefined;
  /**
   * The size of the boot disk. It takes no Output, because the names of the workers' templates are a hash of it.
   * @default "20Gi"
   */
  diskSize?: string | number | undefined;
  /**
   * The boot disk's StorageClass. By default the cluster's. It takes no Output, because the names of the workers'
   * templates are a hash of it.
   * @default the cluster's
   */
  storageClass?: string | undefined;
  /**
   * Where the boot disk comes from. By default what was stamped on the pool. It takes no Output, because the names of
   * the workers' templates are a hash of it.
   * @default what was stamped on the pool
   */
  osImage?: args.PoolOsImageArgs | undefined;
  /**
   * Another name for `osImage`. It takes no Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  image?: args.PoolOsImageArgs | undefined;
  /**
   * Which nodes of the management cluster, or of Proxmox, run the VMs. It takes no Output, because the names of the
   * workers' templates are a hash of it.
   * @default {}
   */
  placement?: args.PoolPlacementArgs | undefined;
  /**
   * The pool's own Talos settings. Each key replaces the tenant's, except that `patches` add to the tenant's. It
   * takes no Output, because the names of the workers' templates are a hash of it.
   * @default {}
   */
  talos?: args.TalosArgs | undefined;
  /**
   * The roles of the pool's Nodes. Each becomes the label `node-role.kubernetes.io/<role>`. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default []
   */
  roles?: string[] | undefined;
  /**
   * The labels of the pool's Nodes. Changing one replaces the workers, unless Cluster API copies its domain to Nodes.
   * It takes no Output, because the names of the workers' templates are a hash of it.
   * @default {}
   */
  labels?: Record<string, string> | undefined;
  /**
   * The taints that each Node has from the moment it registers. It takes no Output, because the names of the workers'
   * templates are a hash of it.
   * @default []
   */
  taints?: args.PoolTaintArgs[] | undefined;
  /**
   * The workers' kernel parameters by name, such as `vm.max_map_count`. It takes no Output, because the names of the
   * workers' templates are a hash of it.
   * @default {}
   */
  sysctls?: Record<string, string | number> | undefined;
  /**
   * Blank disks that each worker gets beside its boot disk. They are deleted with the worker. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default []
   */
  disks?: args.PoolDiskArgs[] | undefined;
  /**
   * More networks that each worker joins. In order, they become eth1, eth2 and so on. It takes no Output, because the
   * names of the workers' templates are a hash of it.
   * @default []
   */
  networks?: args.PoolNetworkArgs[] | undefined;
  /**
   * The GPUs passed to each worker. It takes no Output, because the names of the workers' templates are a hash of it.
   * @default []
   */
  gpus?: args.PoolGpuArgs[] | undefined;
  /**
   * The kernel modules that workers load, in order. `[]` loads none. By default NVIDIA's, on a pool that has NVIDIA
   * GPUs. It takes no Output, because the names of the workers' templates are a hash of it.
   * @default NVIDIA's, on a pool that has NVIDIA GPUs
   */
  kernelModules?: args.PoolKernelModuleArgs[] | undefined;
  /**
   * Keep a log of the VM's serial console, which is the only place where a stalled boot shows. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default false
   */
  logSerialConsole?: boolean | undefined;
  /**
   * The kubelet's settings. A reservation that is left out is 5% of the VM. It takes no Output, because the names of
   * the workers' templates are a hash of it.
   * @default {}
   */
  kubelet?: args.PoolKubeletArgs | undefined;
  /**
   * How many extra workers a roll may add, as a count or a percentage. By default `maxReplicas`.
   * @default `maxReplicas`
   */
  maxSurge?: Input<string | number> | undefined;
  /**
   * How many workers a roll may take away before their replacements are ready. By default 1.
   * @default 1
   */
  maxUnavailable?: Input<string | number> | undefined;
  /**
   * How long a worker is drained before it is deleted anyway. By default without limit.
   * @default without limit
   */
  drainTimeout?: Input<string> | undefined;
  /**
   * Healing stops while more workers than this are unhealthy. By default the tenant's value.
   * @default the tenant's value
   */
  maxUnhealthy?: Input<string | number> | undefined;
  /**
   * How long a new worker may take to become a Node. By default the tenant's value.
   * @default the tenant's value
   */
  nodeStartupTimeout?: Input<string | number> | undefined;
  /**
   * How long a Node may stay silent before it is replaced. By default the tenant's value.
   * @default the tenant's value
   */
  readyUnknownTimeout?: Input<string | number> | undefined;
  /**
   * How long a Node may stay unready before it is replaced. By default the tenant's value.
   * @default the tenant's value
   */
  readyFalseTimeout?: Input<string | number> | undefined;
  /**
   * How long the autoscaler waits for a worker before it orders another. By default the tenant's value.
   * @default the tenant's value
   */
  maxNodeProvisionTime?: Input<string | number> | undefined;
  /**
   * Raise it to have the pool take up the present `platform.workerDefaults`, in place of those it was created with.
   * It takes no Output, because resources are named after it.
   * @default 1
   */
  defaultsGeneration?: number | undefined;
  /**
   * The defaults that a pool from elsewhere was created with. They take the place of the platform's. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  stamp?: args.PoolStampArgs | undefined;
  /**
   * Templates made by something else. They stay in use until an edit changes the pool's fingerprint. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  templateNames?: args.PoolTemplateNamesArgs | undefined;
};

/** The keys of `TenantArgs`, with an Output allowed wherever one can be taken. */
export type TenantInputs = {
  /** The name of the cluster's objects, verbatim. It takes no Output, because resources are named after it. */
  name: string;
  /** The management cluster's namespace that holds them. */
  namespace: Input<string>;
  /**
   * Labels for the tenant's objects on the management cluster, by which `--selector` picks tenants.
   * @default not set
   */
  labels?: Input<Record<string, Input<string>>> | undefined;
  /**
   * The Kubernetes minor, or an exact patch. It takes no Output, because the names of the workers' templates are a
   * hash of it.
   * @default "v1.35"
   */
  version?: string | undefined;
  /**
   * Kubernetes feature gates for the API server, controller manager, scheduler and kubelets. A tenant's join the
   * platform's. A change replaces every worker. It takes no Output, because the names of the workers' templates are a
   * hash of it.
   * @default not set
   */
  featureGates?: Record<string, boolean> | undefined;
  /**
   * What runs the worker VMs. It cannot change. It takes no Output, because the names of the workers' templates are a
   * hash of it.
   * @default "kubevirt"
   */
  substrate?: "kubevirt" | "proxmox" | undefined;
  /**
   * With `substrate: proxmox`: the network, tokens and storage.
   * @default not set
   */
  proxmox?:
    | {
        /**
         * The workers' addresses. The provider has no DHCP mode. It takes no Output, because it decides which fields an
         * object has, and those are checked before anything is created.
         * @default {}
         */
        ipv4Config?: args.ClusterProxmoxIpv4ConfigArgs | undefined;
        /**
         * Required. The workers' DNS servers, as addresses. It takes no Output, because the names of the workers' templates
         * are a hash of it.
         * @default []
         */
        dnsServers?: string[] | undefined;
        /**
         * The hypervisor nodes that may run workers. By default all. It takes no Output, because the names of the workers'
         * templates are a hash of it.
         * @default []
         */
        allowedNodes?: string[] | undefined;
        /**
         * Let the cloud controller and the CSI driver accept any certificate from Proxmox.
         * @default false
         */
        insecure?: Input<boolean> | undefined;
        /**
         * The settings of the cloud controller, which tells Kubernetes about each VM.
         * @default {}
         */
        ccm?:
          | {
              /**
               * Required. A Secret in the tenant's namespace with the keys url, token_id, token_secret and region.
               * @default none, so it must be given
               */
              credentialsSecretName?: Input<string> | undefined;
            }
          | undefined;
        /**
         * The settings of the CSI driver, which makes volumes on Proxmox storage.
         * @default {}
         */
        csi?:
          | {
              /**
               * Offer Proxmox volumes inside the tenant. It takes no Output, because it decides which resources there are.
               * @default true
               */
              enabled?: boolean | undefined;
              /**
               * Required. A Secret in the tenant's namespace with the keys url, token_id, token_secret and region.
               * @default none, so it must be given
               */
              credentialsSecretName?: Input<string> | undefined;
              /**
               * The StorageClasses inside the tenant. The default one is that which the tenant's `storageClass` names, or else
               * the first. It takes no Output, because it decides which resources there are.
               * @default []
               */
              storageClasses?: args.ClusterProxmoxCsiStorageClassArgs[] | undefined;
            }
          | undefined;
      }
    | undefined;
  /**
   * The default class inside the tenant and for worker disks. By default replicated on `cozystack`. It cannot change.
   * It takes no Output, because the names of the workers' templates are a hash of it.
   * @default replicated on `cozystack`
   */
  storageClass?: string | undefined;
  /**
   * Ranges inside the tenant. They must avoid the management cluster's, and cannot change. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default {}
   */
  network?: args.ClusterNetworkArgs | undefined;
  /**
   * Stop the workers, the control plane and the controllers. The tenant keeps its data and its secrets. It takes no
   * Output, because it decides the options with which resources are declared.
   * @default false
   */
  hibernated?: boolean | undefined;
  /**
   * Raise it to read the API address, the resolver and both CAs again. It takes no Output, because resources are
   * named after it.
   * @default 1
   */
  credentialsGeneration?: number | undefined;
  /**
   * The generations of the tokens with which workers join. `rotate` raises them. It takes no Output, because
   * resources are named after it.
   * @default {}
   */
  tokens?: args.ClusterTokensArgs | undefined;
  /**
   * The workers' operating system. It takes no Output, because the names of the workers' templates are a hash of it.
   * @default {}
   */
  talos?: args.TalosArgs | undefined;
  /**
   * The proxy of the workers' own programs, and not of pods. A tenant's keys replace the platform's. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  proxy?: args.ProxyArgs | undefined;
  /**
   * The workers' NTP servers. A tenant's replace the platform's, and both those of `airGap`. It takes no Output,
   * because the names of the workers' templates are a hash of it.
   * @default not set
   */
  timeServers?: string[] | undefined;
  /**
   * CA certificates that workers trust, as PEM or base64 of PEM. A tenant's replace the platform's. It takes no
   * Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  trustedCAs?: string[] | undefined;
  /**
   * The Secret that holds the workers' login for each registry or mirror, by host. A tenant's entry replaces the
   * platform's for the same host. It takes no Output, because the names of the workers' templates are a hash of it.
   * @default not set
   */
  registryCredentials?: Record<string, args.LoginSecretArgs> | undefined;
  /**
   * When workers are replaced for being unhealthy.
   * @default {}
   */
  nodeHealthCheck?:
    | {
        /**
         * Healing stops while more workers than this are unhealthy.
         * @default "50%"
         */
        maxUnhealthy?: Input<string | number> | undefined;
        /**
         * How long a new worker may take to become a Node.
         * @default "20m"
         */
        nodeStartupTimeout?: Input<string | number> | undefined;
        /**
         * How long a Node may stay silent before it is replaced.
         * @default "5m"
         */
        readyUnknownTimeout?: Input<string | number> | undefined;
        /**
         * How long a Node may stay unready before it is replaced.
         * @default "10m"
         */
        readyFalseTimeout?: Input<string | number> | undefined;
      }
    | undefined;
  /**
   * How long the autoscaler waits for a worker before it orders another.
   * @default "30m"
   */
  maxNodeProvisionTime?: Input<string | number> | undefined;
  /**
   * The rules about settings that cannot work to switch off for this tenant. Each finding ends with its rule's name.
   * It takes no Output, because it decides the options with which resources are declared.
   * @default not set
   */
  ignoreRules?: string[] | undefined;
  /**
   * Refuse to delete the tenant. Lift it in a run of its own. It takes no Output, because it decides the options with
   * which resources are declared.
   * @default true
   */
  deletionProtection?: boolean | undefined;
  /**
   * When the tenant is deleted, delete its data volumes too. Otherwise they are listed and kept.
   * @default false
   */
  deleteVolumes?: Input<boolean> | undefined;
  /**
   * The public name of the tenant's API. By default `<name>.<platform host>`.
   * @default `<name>.<platform host>`
   */
  host?: Input<string> | undefined;
  /**
   * The tenant's control plane, which Kamaji runs as pods on the management cluster.
   * @default {}
   */
  controlPlane?:
    | {
        /**
         * The number of control-plane pods.
         * @default 2
         */
        replicas?: Input<number> | undefined;
        /**
         * The API server's size, flags and volumes.
         * @default {}
         */
        apiServer?:
          | {
              /**
               * The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to
               * 4xlarge.
               * @default "c1.medium"
               */
              resourcesPreset?:
                | Input<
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
                  >
                | undefined;
              /**
               * The container's limits. Each one that is set replaces the preset's.
               * @default {}
               */
              resources?:
                | Input<{
                    /**
                     * The CPU limit.
                     * @default the preset's
                     */
                    cpu?: Input<string | number> | undefined;
                    /**
                     * The memory limit.
                     * @default the preset's
                     */
                    memory?: Input<string | number> | undefined;
                    /**
                     * The storage limit.
                     * @default the preset's
                     */
                    "ephemeral-storage"?: Input<string | number> | undefined;
                  }>
                | undefined;
              /**
               * More flags, each as `--name=value`. It may be a secret.
               * @default []
               */
              extraArgs?: Input<Input<string>[]> | undefined;
              /**
               * More volumes, each from a ConfigMap or a Secret.
               * @default []
               */
              extraVolumes?:
                | {
                    /**
                     * The name that mounts refer to. It takes no Output, because it decides which fields an object has, and those are
                     * checked before anything is created.
                     */
                    name: string;
                    /**
                     * A ConfigMap in the tenant's namespace.
                     * @default not set
                     */
                    configMap?:
                      | {
                          /** The ConfigMap's name. */
                          name: Input<string>;
                          /**
                           * The keys that appear in the volume. By default all of them. It takes no Output, because it decides which fields
                           * an object has, and those are checked before anything is created.
                           * @default all of them
                           */
                          items?: args.VolumeItemArgs[] | undefined;
                          /**
                           * The permissions of each file that has no `mode` of its own. It takes no Output, because it decides which fields
                           * an object has, and those are checked before anything is created.
                           * @default not set
                           */
                          defaultMode?: number | undefined;
                          /**
                           * Let the pods start even if the source or a key is missing. It takes no Output, because it decides which fields an
                           * object has, and those are checked before anything is created.
                           * @default not set
                           */
                          optional?: boolean | undefined;
                        }
                      | undefined;
                    /**
                     * A Secret in the tenant's namespace, other than those that hold the keys of any tenant there.
                     * @default not set
                     */
                    secret?:
                      | {
                          /** The Secret's name. */
                          secretName: Input<string>;
                          /**
                           * The keys that appear in the volume. By default all of them. It takes no Output, because it decides which fields
                           * an object has, and those are checked before anything is created.
                           * @default all of them
                           */
                          items?: args.VolumeItemArgs[] | undefined;
                          /**
                           * The permissions of each file that has no `mode` of its own. It takes no Output, because it decides which fields
                           * an object has, and those are checked before anything is created.
                           * @default not set
                           */
                          defaultMode?: number | undefined;
                          /**
                           * Let the pods start even if the source or a key is missing. It takes no Output, because it decides which fields an
                           * object has, and those are checked before anything is created.
                           * @default not set
                           */
                          optional?: boolean | undefined;
                        }
                      | undefined;
                    [key: string]: unknown;
                  }[]
                | undefined;
              /**
               * Where those volumes appear in the API server. It takes no Output, because it decides which fields an object has,
               * and those are checked before anything is created.
               * @default []
               */
              extraVolumeMounts?: args.ApiServerExtraVolumeMountArgs[] | undefined;
            }
          | undefined;
        /**
         * The controller manager's size and flags.
         * @default {}
         */
        controllerManager?:
          | {
              /**
               * The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to
               * 4xlarge.
               * @default "t1.micro"
               */
              resourcesPreset?:
                | Input<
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
                  >
                | undefined;
              /**
               * The container's limits. Each one that is set replaces the preset's.
               * @default {}
               */
              resources?:
                | Input<{
                    /**
                     * The CPU limit.
                     * @default the preset's
                     */
                    cpu?: Input<string | number> | undefined;
                    /**
                     * The memory limit.
                     * @default the preset's
                     */
                    memory?: Input<string | number> | undefined;
                    /**
                     * The storage limit.
                     * @default the preset's
                     */
                    "ephemeral-storage"?: Input<string | number> | undefined;
                  }>
                | undefined;
              /**
               * More flags, each as `--name=value`. A tenant's join the platform's, and win where both name a flag. It may be a
               * secret.
               * @default not set
               */
              extraArgs?: Input<Input<string>[]> | undefined;
            }
          | undefined;
        /**
         * The scheduler's size and flags.
         * @default {}
         */
        scheduler?:
          | {
              /**
               * The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to
               * 4xlarge.
               * @default "t1.micro"
               */
              resourcesPreset?:
                | Input<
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
                  >
                | undefined;
              /**
               * The container's limits. Each one that is set replaces the preset's.
               * @default {}
               */
              resources?:
                | Input<{
                    /**
                     * The CPU limit.
                     * @default the preset's
                     */
                    cpu?: Input<string | number> | undefined;
                    /**
                     * The memory limit.
                     * @default the preset's
                     */
                    memory?: Input<string | number> | undefined;
                    /**
                     * The storage limit.
                     * @default the preset's
                     */
                    "ephemeral-storage"?: Input<string | number> | undefined;
                  }>
                | undefined;
              /**
               * More flags, each as `--name=value`. A tenant's join the platform's, and win where both name a flag. It may be a
               * secret.
               * @default not set
               */
              extraArgs?: Input<Input<string>[]> | undefined;
            }
          | undefined;
        /**
         * Konnectivity is the tunnel by which the API server reaches kubelets, pods and webhooks.
         * @default {}
         */
        konnectivity?:
          | {
              /**
               * The size of Konnectivity's server, which runs beside the API server.
               * @default {}
               */
              server?:
                | {
                    /**
                     * The container's size, as `<series>.<size>`. The series are t1, c1, s1, u1 and m1, and the sizes run from nano to
                     * 4xlarge.
                     * @default "t1.micro"
                     */
                    resourcesPreset?:
                      | Input<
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
                        >
                      | undefined;
                    /**
                     * The container's limits. Each one that is set replaces the preset's.
                     * @default {}
                     */
                    resources?:
                      | Input<{
                          /**
                           * The CPU limit.
                           * @default the preset's
                           */
                          cpu?: Input<string | number> | undefined;
                          /**
                           * The memory limit.
                           * @default the preset's
                           */
                          memory?: Input<string | number> | undefined;
                          /**
                           * The storage limit.
                           * @default the preset's
                           */
                          "ephemeral-storage"?: Input<string | number> | undefined;
                        }>
                      | undefined;
                  }
                | undefined;
            }
          | undefined;
        /**
         * Where on the management cluster the control plane's pods run. Each key replaces the platform's.
         * @default not set
         */
        placement?:
          | {
              /**
               * Labels that a node of the management cluster must have.
               * @default not set
               */
              nodeSelector?: Input<Record<string, Input<string>>> | undefined;
              /**
               * Taints of those nodes that are tolerated, as on a pod.
               * @default not set
               */
              tolerations?:
                | {
                    /**
                     * The taint's key. Without one, `Exists` tolerates every taint.
                     * @default not set
                     */
                    key?: Input<string> | undefined;
                    /**
                     * `Exists` tolerates any value. By default Equal. It takes no Output, because it decides which fields an object
                     * has, and those are checked before anything is created.
                     * @default Equal
                     */
                    operator?: "Equal" | "Exists" | undefined;
                    /**
                     * The value that the taint must have, with the operator `Equal`.
                     * @default not set
                     */
                    value?: Input<string> | undefined;
                    /**
                     * The effect that is tolerated. By default every effect is. It takes no Output, because it decides which fields an
                     * object has, and those are checked before anything is created.
                     * @default every effect is
                     */
                    effect?: "NoSchedule" | "PreferNoSchedule" | "NoExecute" | undefined;
                    /**
                     * How long a NoExecute taint is tolerated. By default always. It takes no Output, because it decides which fields
                     * an object has, and those are checked before anything is created.
                     * @default always
                     */
                    tolerationSeconds?: number | undefined;
                  }[]
                | undefined;
              /**
               * The node labels, such as `kubernetes.io/hostname`, over whose values the replicas are spread.
               * @default not set
               */
              spread?: Input<Input<string>[]> | undefined;
              /**
               * Leave a pod pending rather than spread unevenly. By default false.
               * @default false
               */
              spreadRequired?: Input<boolean> | undefined;
              /**
               * Limits how many of the pods a drain of the management cluster's nodes evicts.
               * @default not set
               */
              disruptionBudget?:
                | {
                    /** How many pods, or what share, may be down at once. */
                    maxUnavailable: Input<string | number>;
                  }
                | undefined;
            }
          | undefined;
        /**
         * The API server's audit log, which goes to its standard output. A tenant's replaces the platform's.
         * @default not set
         */
        audit?:
          | {
              /**
               * How much of each request is logged. Secrets, ConfigMaps and tokens never get more than Metadata.
               * @default not set
               */
              level?: Input<"None" | "Metadata" | "Request" | "RequestResponse"> | undefined;
              /**
               * A whole `audit.k8s.io/v1` Policy, in place of `level`. It takes no Output, because it decides which fields an
               * object has, and those are checked before anything is created.
               * @default not set
               */
              policy?: Record<string, unknown> | undefined;
            }
          | undefined;
        /**
         * How the API is reached from outside. Each key replaces the platform's.
         * @default not set
         */
        exposure?:
          | {
              /**
               * What serves the API at the tenant's `host`. By default Ingress. It takes no Output, because it decides which
               * resources there are.
               * @default Ingress
               */
              type?: "Ingress" | "Gateway" | "LoadBalancer" | "None" | undefined;
              /**
               * For the type Gateway: a Gateway that passes TLS through on port 443.
               * @default not set
               */
              gateway?:
                | {
                    /** The Gateway's name. */
                    name: Input<string>;
                    /**
                     * Its namespace. By default the tenant's.
                     * @default the tenant's
                     */
                    namespace?: Input<string> | undefined;
                    /**
                     * Its listener. By default each that fits.
                     * @default each that fits
                     */
                    sectionName?: Input<string> | undefined;
                  }
                | undefined;
              /**
               * For the type LoadBalancer: the only addresses that may connect. By default any.
               * @default any
               */
              sourceRanges?: Input<Input<string>[]> | undefined;
              /**
               * For the type LoadBalancer: annotations of its Service, such as one that picks an address.
               * @default not set
               */
              serviceAnnotations?: Input<Record<string, Input<string>>> | undefined;
              /**
               * For the type LoadBalancer: open a port on every node, as some load balancers need. By default false.
               * @default false
               */
              nodePorts?: Input<boolean> | undefined;
              /**
               * On Proxmox: the only addresses that may reach the workers' load balancer, which has the signer's port.
               * @default not set
               */
              workerRanges?: Input<Input<string>[]> | undefined;
              /**
               * More names and addresses for the API's certificate. The names are served as `host` is. It takes no Output,
               * because it decides which resources there are.
               * @default not set
               */
              extraNames?: string[] | undefined;
            }
          | undefined;
      }
    | undefined;
  /**
   * Encrypts the tenant's Secrets in its DataStore, with a key that is made once and kept in state. It takes no
   * Output, because it decides which resources there are.
   * @default not set
   */
  encryption?: args.EncryptionArgs | undefined;
  /**
   * How people log in to the tenant.
   * @default {}
   */
  oidc?:
    | {
        /**
         * `System` uses the platform's Keycloak, and `CustomConfig` an issuer of your own. It takes no Output, because it
         * decides which resources there are.
         * @default "None"
         */
        mode?: "None" | "System" | "CustomConfig" | undefined;
        /**
         * The configuration of your own issuer. It is read only in mode `CustomConfig`.
         * @default {}
         */
        customConfig?:
          | {
              /**
               * An AuthenticationConfiguration, as YAML text. It may be a secret.
               * @default not set
               */
              config?: Input<string> | undefined;
              /**
               * The Secret to read the configuration from, in place of `config`.
               * @default {}
               */
              secretRef?:
                | {
                    /**
                     * The name of a Secret that holds the configuration under the key config.yaml.
                     * @default not set
                     */
                    name?: Input<string> | undefined;
                  }
                | undefined;
            }
          | undefined;
        /**
         * In mode `System`, give each user the claim `sub` as a UID. By default on, unless release 0.1.0 created the
         * tenant. It takes no Output, because it decides which resources there are.
         * @default on, unless release 0.1.0 created the tenant
         */
        mapUID?: boolean | undefined;
        /**
         * The users who are given a role inside the tenant. In mode `None` nobody is. It may be a secret.
         * @default []
         */
        users?:
          | Input<
              Input<{
                /** The user's name, as the issuer's username claim gives it. It may be a secret. */
                email: Input<string>;
                /** The user's rights: `admin` binds the role cluster-admin, and `view` the role view. It may be a secret. */
                role: Input<"admin" | "view">;
              }>[]
            >
          | undefined;
      }
    | undefined;
  /**
   * Images that this tenant runs in place of the platform's and the built-in ones.
   * @default {}
   */
  images?:
    | {
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/talos-csr-signer:v1.6.0`.
         * @default not set
         */
        talosCsrSigner?: Input<string> | undefined;
        /**
         * The image to run in place of `docker.io/library/busybox:1.37.0`.
         * @default not set
         */
        waitForKubeconfig?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/cluster-autoscaler:v1.6.0`.
         * @default not set
         */
        clusterAutoscaler?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/kubevirt-cloud-provider:v1.6.0`.
         * @default not set
         */
        cloudController?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/cozystack/cozystack/kubevirt-csi-driver:v1.6.0`.
         * @default not set
         */
        csiDriver?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-provisioner:v5.3.0`.
         * @default not set
         */
        csiProvisioner?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-attacher:v4.9.0`.
         * @default not set
         */
        csiAttacher?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/livenessprobe:v2.16.0`.
         * @default not set
         */
        csiLivenessProbe?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-snapshotter:v8.3.0`.
         * @default not set
         */
        csiSnapshotter?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/snapshot-controller:v8.3.0`.
         * @default not set
         */
        snapshotController?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-resizer:v1.13.1`.
         * @default not set
         */
        csiResizer?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-node-driver-registrar:v2.15.0`.
         * @default not set
         */
        csiNodeRegistrar?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/sergelogvinov/proxmox-cloud-controller-manager:v0.13.1`.
         * @default not set
         */
        proxmoxCloudController?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/sergelogvinov/proxmox-csi-controller:v0.20.0`.
         * @default not set
         */
        proxmoxCsiController?: Input<string> | undefined;
        /**
         * The image to run in place of `ghcr.io/sergelogvinov/proxmox-csi-node:v0.20.0`.
         * @default not set
         */
        proxmoxCsiNode?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-attacher:v4.12.0`.
         * @default not set
         */
        proxmoxCsiAttacher?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-provisioner:v6.3.0`.
         * @default not set
         */
        proxmoxCsiProvisioner?: Input<string> | undefined;
        /**
         * The image to run in place of `registry.k8s.io/sig-storage/csi-resizer:v2.2.1`.
         * @default not set
         */
        proxmoxCsiResizer?: Input<string> | undefined;
        /**
         * Accepted so that Cozystack's values can be pasted in. Nothing here runs kubectl.
         * @default not set
         */
        kubectl?: Input<string> | undefined;
      }
    | undefined;
  /**
   * Present on a tenant that ran before this stack knew it. Its secrets are then read from the cluster. It takes no
   * Output, because it decides the options with which resources are declared.
   * @default not set
   */
  adopted?: args.TenantAdoptedArgs | undefined;
  /**
   * The tenant's pools of workers, by name. A tenant that lists none gets one named md0, with the role
   * `ingress-nginx`.
   * @default {}
   */
  nodeGroups?: Record<string, PoolInputs> | undefined;
  /**
   * What is installed inside the tenant.
   * @default {}
   */
  addons?:
    | {
        /**
         * Cilium provides the tenant's pod network. It is always installed.
         * @default {}
         */
        cilium?:
          | {
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * CoreDNS answers DNS queries inside the tenant. It is always installed.
         * @default {}
         */
        coredns?:
          | {
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * This installs the Gateway API's CRDs, and makes Cilium serve them.
         * @default {}
         */
        gatewayAPI?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
            }
          | undefined;
        /**
         * cert-manager issues and renews certificates inside the tenant.
         * @default {}
         */
        certManager?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * ingress-nginx serves the tenant's Ingresses. It runs on the pools that have the role `ingress-nginx`.
         * @default {}
         */
        ingressNginx?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
              /**
               * With `Proxied`, traffic arrives through the management cluster's ingress. With `LoadBalancer`, ingress-nginx has
               * a load balancer of its own. It takes no Output, because it decides which resources there are.
               * @default "Proxied"
               */
              exposeMethod?: "Proxied" | "LoadBalancer" | undefined;
              /**
               * Run it on every node, whatever the pools' roles. `adopt` sets this, as Cozystack runs it so. It takes no Output,
               * because it decides which resources there are.
               * @default false
               */
              onEveryNode?: boolean | undefined;
              /**
               * The hosts that the management cluster's ingress forwards to the tenant, if `exposeMethod` is `Proxied`.
               * @default []
               */
              hosts?: Input<Input<string>[]> | undefined;
            }
          | undefined;
        /**
         * Ouroboros lets pods reach their own ingress hosts under the PROXY protocol. It needs `ingressNginx`.
         * @default {}
         */
        ouroboros?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * NVIDIA's GPU operator offers the workers' GPUs to pods. The driver must come from the pool's image.
         * @default {}
         */
        gpuOperator?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * HAMi shares one GPU between pods. It needs `gpuOperator`.
         * @default {}
         */
        hami?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * Velero backs up objects and volumes from inside the tenant.
         * @default {}
         */
        velero?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * This installs a Flux inside the tenant, for the tenant's own use.
         * @default {}
         */
        fluxcd?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * These agents send metrics and logs to the platform's monitoring stack.
         * @default {}
         */
        monitoringAgents?:
          | {
              /**
               * Whether to install this addon in the tenant. It takes no Output, because it decides which resources there are.
               * @default false
               */
              enabled?: boolean | undefined;
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * The Vertical Pod Autoscaler adjusts the requests of pods. It is installed whenever `monitoringAgents` is.
         * @default {}
         */
        verticalPodAutoscaler?:
          | {
              /**
               * Helm values that are merged over those which talos-fleet computes. On `cozystack`, they go under the chart's
               * name. It may be a secret.
               * @default {}
               */
              valuesOverride?: Input<Record<string, unknown>> | undefined;
            }
          | undefined;
        /**
         * Your own Helm charts, each under a name that you choose. They are merged key by key over the platform's.
         * @default not set
         */
        custom?:
          | Record<
              string,
              {
                /**
                 * Install it. By default true. It takes no Output, because it decides which resources there are.
                 * @default true
                 */
                enabled?: boolean | undefined;
                /**
                 * Required. The chart's repository, as an `https://` or `oci://` address.
                 * @default none, so it must be given
                 */
                repository?: Input<string> | undefined;
                /**
                 * The chart's name. By default the addon's.
                 * @default the addon's
                 */
                chart?: Input<string> | undefined;
                /**
                 * Required. The chart's exact version.
                 * @default none, so it must be given
                 */
                version?: Input<string> | undefined;
                /**
                 * The namespace inside the tenant, which is created. By default the addon's name.
                 * @default the addon's name
                 */
                namespace?: Input<string> | undefined;
                /**
                 * Helm values. It may be a secret.
                 * @default not set
                 */
                values?: Input<Record<string, unknown>> | undefined;
                /**
                 * A Secret in the tenant's namespace whose key values.yaml holds more values. Those of `values` win.
                 * @default not set
                 */
                valuesSecret?: Input<string> | undefined;
                /**
                 * A Secret in the tenant's namespace with which Flux logs in to the repository.
                 * @default not set
                 */
                repositorySecret?: Input<string> | undefined;
                /**
                 * The addons to install first, each by its key under `addons` or `addons.custom`. Cilium always is. It takes no
                 * Output, because it decides the options with which resources are declared.
                 * @default not set
                 */
                dependsOn?: string[] | undefined;
                /**
                 * The images that the chart runs, for `mirror-list`. It changes no object.
                 * @default not set
                 */
                images?: Input<Input<string>[]> | undefined;
              }
            >
          | undefined;
      }
    | undefined;
  /**
   * The ring with which `rollout` replaces its workers. It changes no object. It takes no Output, because `plan`,
   * `up` and `rollout` act on it before anything is created.
   * @default not set
   */
  ring?: string | undefined;
  /**
   * Have `rollout` skip this tenant. It changes no object. It takes no Output, because `plan`, `up` and `rollout` act
   * on it before anything is created.
   * @default false
   */
  paused?: boolean | undefined;
  /**
   * When `up` and `rollout` may disturb it. It changes no object. It takes no Output, because `plan`, `up` and
   * `rollout` act on it before anything is created.
   * @default not set
   */
  maintenance?: args.PlatformMaintenanceArgs | undefined;
  /**
   * The stack that holds this tenant, instead of the one that `platform.shards.count` gives. Run `move` after
   * changing it. It takes no Output, because `plan`, `up` and `rollout` act on it before anything is created.
   * @default not set
   */
  shard?: string | number | undefined;
};
