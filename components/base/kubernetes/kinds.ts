/** Every kind that is rendered or read, each with the type of its objects. */
import type * as apiextensions from "kubernetes-types/apiextensions/v1";
import type * as apps from "kubernetes-types/apps/v1";
import type * as authorization from "kubernetes-types/authorization/v1";
import type * as batch from "kubernetes-types/batch/v1";
import type * as coordination from "kubernetes-types/coordination/v1";
import type * as core from "kubernetes-types/core/v1";
import type * as networking from "kubernetes-types/networking/v1";
import type * as policy from "kubernetes-types/policy/v1";
import type * as rbac from "kubernetes-types/rbac/v1";
import type * as storage from "kubernetes-types/storage/v1";
import type * as attachments from "./groups/attachments";
import type * as bootstrap from "./groups/bootstrap";
import type * as cdi from "./groups/cdi";
import type * as certManager from "./groups/cert-manager";
import type * as cilium from "./groups/cilium";
import type * as v1beta1 from "./groups/cluster-api-v1beta1";
import type * as v1beta2 from "./groups/cluster-api-v1beta2";
import type * as controlPlane from "./groups/control-plane";
import type * as cozystack from "./groups/cozystack";
import type * as flux from "./groups/flux";
import type * as gateway from "./groups/gateway";
import type * as infrastructure from "./groups/infrastructure";
import type * as kamaji from "./groups/kamaji";
import type * as keycloak from "./groups/keycloak";
import type * as kubeOvn from "./groups/kube-ovn";
import type * as kubevirt from "./groups/kubevirt";
import type * as newNetworking from "./groups/networking";
import type * as pulumiOperator from "./groups/pulumi-operator";
import type * as snapshot from "./groups/snapshot";
import { defineKind, type Kind, type ObjectOf } from "./kind";
import type { Merged } from "./merged";

/** The kinds whose API version is the same on every platform. */
export const kinds = {
  ConfigMap: defineKind<core.ConfigMap>("v1", "ConfigMap"),
  Event: defineKind<core.Event>("v1", "Event"),
  LimitRange: defineKind<core.LimitRange>("v1", "LimitRange"),
  Namespace: defineKind<core.Namespace>("v1", "Namespace"),
  Node: defineKind<core.Node>("v1", "Node"),
  PersistentVolume: defineKind<core.PersistentVolume>("v1", "PersistentVolume"),
  PersistentVolumeClaim: defineKind<core.PersistentVolumeClaim>("v1", "PersistentVolumeClaim"),
  Pod: defineKind<core.Pod>("v1", "Pod"),
  ResourceQuota: defineKind<core.ResourceQuota>("v1", "ResourceQuota"),
  Secret: defineKind<core.Secret>("v1", "Secret"),
  Service: defineKind<core.Service>("v1", "Service"),
  ServiceAccount: defineKind<core.ServiceAccount>("v1", "ServiceAccount"),
  DaemonSet: defineKind<apps.DaemonSet>("apps/v1", "DaemonSet"),
  Deployment: defineKind<apps.Deployment>("apps/v1", "Deployment"),
  Job: defineKind<batch.Job>("batch/v1", "Job"),
  Lease: defineKind<coordination.Lease>("coordination.k8s.io/v1", "Lease"),
  Ingress: defineKind<networking.Ingress>("networking.k8s.io/v1", "Ingress"),
  PodDisruptionBudget: defineKind<policy.PodDisruptionBudget>("policy/v1", "PodDisruptionBudget"),
  CSIDriver: defineKind<storage.CSIDriver>("storage.k8s.io/v1", "CSIDriver"),
  CSIStorageCapacity: defineKind<storage.CSIStorageCapacity>("storage.k8s.io/v1", "CSIStorageCapacity"),
  StorageClass: defineKind<storage.StorageClass>("storage.k8s.io/v1", "StorageClass"),
  ClusterRole: defineKind<rbac.ClusterRole>("rbac.authorization.k8s.io/v1", "ClusterRole"),
  ClusterRoleBinding: defineKind<rbac.ClusterRoleBinding>("rbac.authorization.k8s.io/v1", "ClusterRoleBinding"),
  Role: defineKind<rbac.Role>("rbac.authorization.k8s.io/v1", "Role"),
  RoleBinding: defineKind<rbac.RoleBinding>("rbac.authorization.k8s.io/v1", "RoleBinding"),
  SubjectAccessReview: defineKind<authorization.SubjectAccessReview>("authorization.k8s.io/v1", "SubjectAccessReview"),
  CustomResourceDefinition: defineKind<apiextensions.CustomResourceDefinition>(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
  ),

  TalosConfigTemplate: defineKind<bootstrap.TalosConfigTemplate>(
    "bootstrap.cluster.x-k8s.io/v1alpha3",
    "TalosConfigTemplate",
  ),
  TalosConfig: defineKind<bootstrap.TalosConfig>("bootstrap.cluster.x-k8s.io/v1alpha3", "TalosConfig"),
  KubeadmConfigTemplate: defineKind<bootstrap.KubeadmConfigTemplate>(
    "bootstrap.cluster.x-k8s.io/v1beta1",
    "KubeadmConfigTemplate",
  ),
  DataVolume: defineKind<cdi.DataVolume>("cdi.kubevirt.io/v1beta1", "DataVolume"),
  DataSource: defineKind<cdi.DataSource>("cdi.kubevirt.io/v1beta1", "DataSource"),
  StorageProfile: defineKind<cdi.StorageProfile>("cdi.kubevirt.io/v1beta1", "StorageProfile"),
  CDI: defineKind<cdi.CDI>("cdi.kubevirt.io/v1beta1", "CDI"),
  Issuer: defineKind<certManager.Issuer>("cert-manager.io/v1", "Issuer"),
  Certificate: defineKind<certManager.Certificate>("cert-manager.io/v1", "Certificate"),
  CiliumNetworkPolicy: defineKind<cilium.CiliumNetworkPolicy>("cilium.io/v2", "CiliumNetworkPolicy"),
  WorkloadMonitor: defineKind<cozystack.WorkloadMonitor>("cozystack.io/v1alpha1", "WorkloadMonitor"),
  HelmRelease: defineKind<flux.HelmRelease>("helm.toolkit.fluxcd.io/v2", "HelmRelease"),
  HelmRepository: defineKind<flux.HelmRepository>("source.toolkit.fluxcd.io/v1", "HelmRepository"),
  HelmChart: defineKind<flux.HelmChart>("source.toolkit.fluxcd.io/v1", "HelmChart"),
  TLSRoute: defineKind<gateway.TLSRoute>("gateway.networking.k8s.io/v1", "TLSRoute"),
  KubevirtCluster: defineKind<infrastructure.KubevirtCluster>(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "KubevirtCluster",
  ),
  KubevirtMachineTemplate: defineKind<infrastructure.KubevirtMachineTemplate>(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "KubevirtMachineTemplate",
  ),
  KubevirtMachine: defineKind<infrastructure.KubevirtMachine>(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "KubevirtMachine",
  ),
  ProxmoxCluster: defineKind<infrastructure.ProxmoxCluster>(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "ProxmoxCluster",
  ),
  ProxmoxMachineTemplate: defineKind<infrastructure.ProxmoxMachineTemplate>(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "ProxmoxMachineTemplate",
  ),
  ProxmoxMachine: defineKind<infrastructure.ProxmoxMachine>(
    "infrastructure.cluster.x-k8s.io/v1alpha1",
    "ProxmoxMachine",
  ),
  TenantControlPlane: defineKind<kamaji.TenantControlPlane>("kamaji.clastix.io/v1alpha1", "TenantControlPlane"),
  DataStore: defineKind<kamaji.DataStore>("kamaji.clastix.io/v1alpha1", "DataStore"),
  KeycloakClientScope: defineKind<keycloak.KeycloakClientScope>("v1.edp.epam.com/v1", "KeycloakClientScope"),
  KeycloakClient: defineKind<keycloak.KeycloakClient>("v1.edp.epam.com/v1", "KeycloakClient"),
  NetworkAttachmentDefinition: defineKind<attachments.NetworkAttachmentDefinition>(
    "k8s.cni.cncf.io/v1",
    "NetworkAttachmentDefinition",
  ),
  InClusterIPPool: defineKind<attachments.InClusterIPPool>("ipam.cluster.x-k8s.io/v1alpha2", "InClusterIPPool"),
  GlobalInClusterIPPool: defineKind<attachments.GlobalInClusterIPPool>(
    "ipam.cluster.x-k8s.io/v1alpha2",
    "GlobalInClusterIPPool",
  ),
  Subnet: defineKind<kubeOvn.Subnet>("kubeovn.io/v1", "Subnet"),
  KubeVirt: defineKind<kubevirt.KubeVirt>("kubevirt.io/v1", "KubeVirt"),
  VirtualMachine: defineKind<kubevirt.VirtualMachine>("kubevirt.io/v1", "VirtualMachine"),
  VirtualMachineClusterInstancetype: defineKind<kubevirt.VirtualMachineClusterInstancetype>(
    "instancetype.kubevirt.io/v1beta1",
    "VirtualMachineClusterInstancetype",
  ),
  ServiceCIDR: defineKind<newNetworking.ServiceCIDR>("networking.k8s.io/v1", "ServiceCIDR"),
  Stack: defineKind<pulumiOperator.Stack>("pulumi.com/v1", "Stack"),
  VolumeSnapshotClass: defineKind<snapshot.VolumeSnapshotClass>("snapshot.storage.k8s.io/v1", "VolumeSnapshotClass"),
};

export const clusterApiKinds = {
  v1beta1: {
    Cluster: defineKind<v1beta1.Cluster>("cluster.x-k8s.io/v1beta1", "Cluster"),
    Machine: defineKind<v1beta1.Machine>("cluster.x-k8s.io/v1beta1", "Machine"),
    MachineSet: defineKind<v1beta1.MachineSet>("cluster.x-k8s.io/v1beta1", "MachineSet"),
    MachineDeployment: defineKind<v1beta1.MachineDeployment>("cluster.x-k8s.io/v1beta1", "MachineDeployment"),
    MachineHealthCheck: defineKind<v1beta1.MachineHealthCheck>("cluster.x-k8s.io/v1beta1", "MachineHealthCheck"),
    ClusterResourceSet: defineKind<v1beta1.ClusterResourceSet>("addons.cluster.x-k8s.io/v1beta1", "ClusterResourceSet"),
    ClusterResourceSetBinding: defineKind<v1beta1.ClusterResourceSetBinding>(
      "addons.cluster.x-k8s.io/v1beta1",
      "ClusterResourceSetBinding",
    ),
  },
  v1beta2: {
    Cluster: defineKind<v1beta2.Cluster>("cluster.x-k8s.io/v1beta2", "Cluster"),
    Machine: defineKind<v1beta2.Machine>("cluster.x-k8s.io/v1beta2", "Machine"),
    MachineSet: defineKind<v1beta2.MachineSet>("cluster.x-k8s.io/v1beta2", "MachineSet"),
    MachineDeployment: defineKind<v1beta2.MachineDeployment>("cluster.x-k8s.io/v1beta2", "MachineDeployment"),
    MachineHealthCheck: defineKind<v1beta2.MachineHealthCheck>("cluster.x-k8s.io/v1beta2", "MachineHealthCheck"),
    ClusterResourceSet: defineKind<v1beta2.ClusterResourceSet>("addons.cluster.x-k8s.io/v1beta2", "ClusterResourceSet"),
    ClusterResourceSetBinding: defineKind<v1beta2.ClusterResourceSetBinding>(
      "addons.cluster.x-k8s.io/v1beta2",
      "ClusterResourceSetBinding",
    ),
  },
};

export const kamajiKinds = {
  v1alpha1: defineKind<controlPlane.KamajiControlPlaneV1alpha1>(
    "controlplane.cluster.x-k8s.io/v1alpha1",
    "KamajiControlPlane",
  ),
  v1alpha2: defineKind<controlPlane.KamajiControlPlaneV1alpha2>(
    "controlplane.cluster.x-k8s.io/v1alpha2",
    "KamajiControlPlane",
  ),
};

/** A kind whose API version the platform chooses. Its objects have the fields of every version. */
type AtAnyVersion<K> = Kind<Merged<ObjectOf<K>>>;

type ClusterApiAtEachVersion = (typeof clusterApiKinds)[keyof typeof clusterApiKinds];

export type ClusterApiKinds = {
  readonly [Name in keyof ClusterApiAtEachVersion]: AtAnyVersion<ClusterApiAtEachVersion[Name]>;
};

export type KamajiKind = AtAnyVersion<(typeof kamajiKinds)[keyof typeof kamajiKinds]>;

type KnownKinds = typeof kinds & ClusterApiKinds & { readonly KamajiControlPlane: KamajiKind };

/** Each kind by its name. One that has several API versions is here at the newest, with the type of them all. */
export const knownKinds: KnownKinds = {
  ...kinds,
  ...clusterApiKinds.v1beta2,
  KamajiControlPlane: kamajiKinds.v1alpha2,
};

export type KindName = keyof KnownKinds;

/** The type of a kind's objects at any API version, as in `LiveObject<Named<"Machine">>`. */
export type Named<Name extends KindName> = ObjectOf<KnownKinds[Name]>;

/** An object of any of these kinds. `isKind` narrows it to one. */
export interface AnyObject {
  readonly apiVersion: string;
  readonly kind: KindName;
  readonly spec?: unknown;
}
