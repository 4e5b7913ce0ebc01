/** What a pool's `networks` name: `k8s.cni.cncf.io` of Multus, and `ipam.cluster.x-k8s.io`. Only their names are read. */

export interface NetworkAttachmentDefinition {
  readonly apiVersion: "k8s.cni.cncf.io/v1";
  readonly kind: "NetworkAttachmentDefinition";
}

export interface InClusterIPPool {
  readonly apiVersion: "ipam.cluster.x-k8s.io/v1alpha2";
  readonly kind: "InClusterIPPool";
}

export interface GlobalInClusterIPPool {
  readonly apiVersion: "ipam.cluster.x-k8s.io/v1alpha2";
  readonly kind: "GlobalInClusterIPPool";
}
