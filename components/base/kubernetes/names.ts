import { shortHash } from "../values/canonical";
import type { Labels } from "./common";
import type { ClusterRef } from "./manifest";

/** Keys of the labels and annotations that other controllers, the policies and the command line read. */
export const keys = {
  /** Label on every object of a tenant: its name. */
  tenant: "talos-fleet/tenant",
  /** Label on every object of a pool: its name within the tenant. */
  pool: "talos-fleet/pool",
  /** Label on a golden and on its clone grant. */
  golden: "talos-fleet/golden",
  /** Annotation: the `project/stack` that last applied the object. */
  owner: "talos-fleet/owner",
  /** Annotation on a MachineDeployment: the inputs that its templates were made from, as JSON. */
  builtFrom: "talos-fleet/built-from",
  /** Annotation on a MachineDeployment: the size of one worker, as JSON. */
  workerSize: "talos-fleet/worker-size",
  /** Annotation on a TalosConfigTemplate: the non-secret facts of its machine config, as JSON. */
  configFacts: "talos-fleet/config-facts",
  /** Annotation on a golden: its flavour, as JSON. */
  flavour: "talos-fleet/flavour",
  /** Annotation on a golden: groups of StorageClasses that clone from one another, as JSON. */
  cloneCompatible: "talos-fleet/clone-compatible",
  deprecatedAfter: "talos-fleet/deprecated-after",
  /** Annotation on the control plane's pods: the revision of the signer's certificate, once it is above 1. */
  signerRevision: "talos-fleet/signer-revision",
  /** Annotation on the control plane's pods: the addresses that the signer's certificate lists, with commas between. */
  signerAddresses: "talos-fleet/signer-addresses",
  /** Annotation on the control plane's pods: the revision of the signer's certificate that added the last of those. */
  signerAddressesRevision: "talos-fleet/signer-addresses-revision",
  /** Annotation on a hibernated KamajiControlPlane, and on such a MachineDeployment, where it holds the bounds as JSON. */
  hibernated: "talos-fleet/hibernated",
  /** Annotation on a MachineDeployment whose workers hibernation has stopped: their number and bounds, as JSON. */
  awakeSize: "talos-fleet/awake-size",
  /** Annotation on a KamajiControlPlane: the version that ran when it was last hibernated. */
  awakeVersion: "talos-fleet/awake-version",
  /** Annotation on a KamajiControlPlane: the host of its API, if something other than Kamaji's Ingress serves it. */
  publicHost: "talos-fleet/public-host",
  clusterName: "cluster.x-k8s.io/cluster-name",
  deploymentName: "cluster.x-k8s.io/deployment-name",
  /** Label on a Node. */
  zone: "topology.kubernetes.io/zone",
  minSize: "cluster.x-k8s.io/cluster-api-autoscaler-node-group-min-size",
  maxSize: "cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size",
  usePopulator: "cdi.kubevirt.io/storage.usePopulator",
} as const;

export const ports = { apiServer: 6443, konnectivity: 8132, trustd: 50001, public: 443 } as const;

/** The DNS domain inside every tenant. */
export const tenantDomain = "cluster.local";

/** The longest label value, which is what most derived names end up as. */
export const maxLabelLength = 63;

export const tenantId = ({ namespace, name }: ClusterRef): string => `${namespace}/${name}`;

/** The reverse of `tenantId`. */
export function refOf(id: string): ClusterRef {
  const [namespace = "", name = ""] = id.split("/");
  return { namespace, name };
}

export const tenantSelector = (cluster: ClusterRef): Labels => ({ [keys.tenant]: cluster.name });

/** For an object's own metadata. They include the user's labels, so they belong in no selector and no hashed spec. */
export const tenantLabels = (cluster: ClusterRef & { readonly labels?: Labels }): Labels => ({
  ...cluster.labels,
  ...tenantSelector(cluster),
});

export const roleLabel = (role: string): string => `node-role.kubernetes.io/${role}`;

export const deploymentName = (cluster: ClusterRef, pool: string): string => `${cluster.name}-${pool}`;

/** The names under which workers and controllers dial the tenant's API. The first needs no search domain. */
export function serviceNames({ name, namespace }: ClusterRef): [string, string] {
  return [`${name}.${namespace}.svc`, `${name}.${namespace}.svc.${tenantDomain}`];
}

/** The Secrets that talos-fleet, cert-manager or Kamaji make for a tenant and that something here refers to. */
export function secretNames({ name }: Pick<ClusterRef, "name">) {
  return {
    talos: `${name}-talos-secrets`,
    talosCa: `${name}-talos-ca`,
    signer: `${name}-talos-tls-cert`,
    bootstrapTokens: `${name}-bootstrap-tokens`,
    atRest: `${name}-at-rest-key`,
    kubernetesCa: `${name}-ca`,
    adminKubeconfig: `${name}-admin-kubeconfig`,
    clusterApiKubeconfig: `${name}-kubeconfig`,
    dataStore: `${name}-datastore-config`,
  };
}

/** The key of the admin kubeconfig that dials the Service, and so needs neither ingress nor public DNS. */
export const inClusterKubeconfigKey = "super-admin.svc";

const otherKamajiSecrets = [
  "api-server-certificate",
  "api-server-kubelet-client-certificate",
  "controller-manager-kubeconfig",
  "datastore-certificate",
  "front-proxy-ca-certificate",
  "front-proxy-client-certificate",
  "konnectivity-certificate",
  "konnectivity-kubeconfig",
  "sa-certificate",
  "scheduler-kubeconfig",
];

/** Every Secret that holds one of the cluster's own keys or tokens. */
export function keySecrets(cluster: Pick<ClusterRef, "name">): string[] {
  return [...Object.values(secretNames(cluster)), ...otherKamajiSecrets.map((suffix) => `${cluster.name}-${suffix}`)];
}

/** A name outside the tenant's namespace. Neither part can hold a dot, so no two tenants share one. */
export const clusterScopedName = ({ namespace, name }: ClusterRef, suffix: string): string =>
  `${namespace}.${name}-${suffix}`;

/** Kamaji's default is the same for `a-b/c` and `a/b-c`. 32 characters is the limit for a MySQL user. */
export function dataStoreSchema({ namespace, name }: ClusterRef): string {
  return `${name.replaceAll("-", "_").slice(0, 21)}_${shortHash([namespace, name])}`;
}
