import type { Kind } from "../base/kubernetes/manifest";

function group<const Name extends string>(apiVersion: string, ...names: Name[]): Record<Name, Kind> {
  const entries = names.map((kind): [Name, Kind] => [kind, { apiVersion, kind }]);
  return Object.fromEntries(entries) as Record<Name, Kind>;
}

/** The kinds whose API version is the same on every platform. The rest are in `platform/cluster-api.ts`. */
export const kinds = {
  ...group("v1", "ConfigMap", "Namespace", "PersistentVolumeClaim", "Secret", "Service", "ServiceAccount"),
  ...group("apps/v1", "DaemonSet", "Deployment"),
  ...group("networking.k8s.io/v1", "Ingress"),
  ...group("storage.k8s.io/v1", "CSIDriver", "StorageClass"),
  ...group("rbac.authorization.k8s.io/v1", "ClusterRole", "ClusterRoleBinding", "Role", "RoleBinding"),
  ...group("cert-manager.io/v1", "Certificate", "Issuer"),
  ...group("cdi.kubevirt.io/v1beta1", "DataVolume"),
  ...group("bootstrap.cluster.x-k8s.io/v1alpha3", "TalosConfigTemplate"),
  ...group(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "KubevirtCluster",
    "KubevirtMachineTemplate",
    "ProxmoxCluster",
    "ProxmoxMachineTemplate",
  ),
  ...group("kamaji.clastix.io/v1alpha1", "DataStore", "TenantControlPlane"),
  ...group("helm.toolkit.fluxcd.io/v2", "HelmRelease"),
  ...group("source.toolkit.fluxcd.io/v1", "HelmRepository"),
  ...group("cozystack.io/v1alpha1", "WorkloadMonitor"),
  ...group("v1.edp.epam.com/v1", "KeycloakClient", "KeycloakClientScope"),
};

export const groupOf = ({ apiVersion }: Kind): string => (apiVersion.includes("/") ? apiVersion.split("/")[0]! : "");
