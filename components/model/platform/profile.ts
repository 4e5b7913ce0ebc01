/** Everything that only one kind of management cluster understands, apart from its addons. */
import type { Labels } from "../../base/kubernetes/common";
import type { WorkloadMonitorSpec } from "../../base/kubernetes/groups/cozystack";
import { kinds } from "../../base/kubernetes/kinds";
import { type ClusterRef, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { deploymentName, secretNames, tenantLabels } from "../../base/kubernetes/names";
import { allow, grant, group, readVerbs, serviceAccount } from "../../base/kubernetes/rbac";

export interface Profile {
  readonly name: "cozystack" | "generic";
  readonly defaults: {
    readonly clusterApiVersion: "v1beta1" | "v1beta2";
    readonly kamajiApiVersion: "v1alpha1" | "v1alpha2";
    readonly clusterDomain: string;
    /** Empty leaves the choice to the management cluster's default class. */
    readonly storageClass: string;
    readonly catalogNamespace: string;
    readonly tenantMTU?: number;
  };
  /** Whether the platform runs the Keycloak that `oidc.mode: System` needs. */
  readonly hasKeycloak: boolean;
  /** Whether the management cluster has Cilium's network policies, which tenants' shared filesystems need. */
  readonly hasCilium: boolean;
  /** On worker VMs. They are hashed, so changing them replaces every worker. */
  workerLabels(cluster: ClusterRef): Labels;
  /** On Services and Ingresses that belong to the tenant's workloads. */
  exposedLabels(cluster: ClusterRef): Labels;
  /** On the tenant's Secrets, Issuers and Certificates. */
  identityLabels(cluster: ClusterRef): Labels;
  readonly controlPlanePodLabels: Labels;
  /** On pods that call the management cluster's API. */
  readonly controllerPodLabels: Labels;
  goldenMetadata(flavour: { schematicID: string; version: string }): { labels: Labels; annotations: Labels };
  /** What makes a control plane or a pool visible to the platform's dashboard. */
  monitors(metadata: Manifest["metadata"], spec: WorkloadMonitorSpec): Manifest[];
  dashboardAccess(cluster: ClusterRef, pools: readonly string[]): Manifest[];
}

const applicationLabels = ({ name }: ClusterRef): Labels => ({
  "apps.cozystack.io/application.group": "apps.cozystack.io",
  "apps.cozystack.io/application.kind": "Kubernetes",
  "apps.cozystack.io/application.name": name.replace(/^kubernetes-/, ""),
});

/** The Cozystack tenants that own a namespace: `tenant-a-b` belongs to itself, `tenant-a` and `tenant-root`. */
function owningTenants(namespace: string): string[] {
  const parts = namespace.split("-");
  const ancestry = parts[0] === "tenant" ? parts.slice(1).map((_, i) => parts.slice(0, i + 2).join("-")) : [];
  return [...new Set([...ancestry, "tenant-root"])];
}

const cozystack: Profile = {
  name: "cozystack",
  defaults: {
    clusterApiVersion: "v1beta1",
    kamajiApiVersion: "v1alpha1",
    clusterDomain: "cozy.local",
    storageClass: "replicated",
    catalogNamespace: "cozy-public",
    // The VM's 1400 less 50 for VXLAN, which Cilium's detection misses.
    tenantMTU: 1350,
  },
  hasKeycloak: true,
  hasCilium: true,
  workerLabels: applicationLabels,
  exposedLabels: (cluster) => ({ ...applicationLabels(cluster), "internal.cozystack.io/tenantresource": "true" }),
  identityLabels: ({ name }) => ({ "app.kubernetes.io/instance": name, "app.kubernetes.io/name": "kubernetes" }),
  controlPlanePodLabels: { "policy.cozystack.io/allow-to-etcd": "true" },
  controllerPodLabels: { "policy.cozystack.io/allow-to-apiserver": "true" },
  goldenMetadata: ({ schematicID, version }) => ({
    labels: { "app.kubernetes.io/managed-by": "cozystack" },
    annotations: {
      "kubernetes-worker-image.cozystack.io/schematic-id": schematicID,
      "kubernetes-worker-image.cozystack.io/talos-version": version,
    },
  }),
  monitors: (metadata, spec) => [manifest(kinds.WorkloadMonitor, metadata, { spec: { kind: "kubernetes", ...spec } })],
  dashboardAccess: (cluster, pools) =>
    grant(
      { name: `${cluster.name}-dashboard-resources`, namespace: cluster.namespace, labels: tenantLabels(cluster) },
      [
        allow("networking.k8s.io", ["ingresses"], readVerbs, [cluster.name]),
        allow("", ["secrets"], readVerbs, [secretNames(cluster).adminKubeconfig]),
        allow("", ["services"], readVerbs, [cluster.name]),
        allow("cozystack.io", ["workloadmonitors"], readVerbs, [
          cluster.name,
          ...pools.map((pool) => deploymentName(cluster, pool)),
        ]),
      ],
      owningTenants(cluster.namespace).flatMap((tenant) => [
        serviceAccount(tenant, tenant),
        ...["admin", "super-admin", "use"].map((level) => group(`${tenant}-${level}`)),
      ]),
    ),
};

const generic: Profile = {
  name: "generic",
  defaults: {
    clusterApiVersion: "v1beta2",
    kamajiApiVersion: "v1alpha2",
    clusterDomain: "cluster.local",
    storageClass: "",
    catalogNamespace: "talos-images",
  },
  hasKeycloak: false,
  hasCilium: false,
  workerLabels: () => ({}),
  exposedLabels: () => ({}),
  identityLabels: () => ({}),
  controlPlanePodLabels: {},
  controllerPodLabels: {},
  goldenMetadata: () => ({ labels: {}, annotations: {} }),
  monitors: () => [],
  dashboardAccess: () => [],
};

export const profiles = { cozystack, generic };
