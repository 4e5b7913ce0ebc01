/** `infrastructure.cluster.x-k8s.io`, which the KubeVirt and Proxmox providers of Cluster API share. */
import type { Conditions, TemplateMetadata } from "../common";
import type { VirtualMachineSpec } from "./kubevirt";

interface Status extends Conditions {
  readonly ready?: boolean;
}

interface MachineStatus extends Status {
  readonly failureMessage?: string;
}

export interface KubevirtCluster {
  readonly apiVersion: "infrastructure.cluster.x-k8s.io/v1alpha1";
  readonly kind: "KubevirtCluster";
  readonly spec?: { readonly controlPlaneEndpoint?: { readonly host: string; readonly port: number } };
  readonly status?: Status;
}

export interface KubevirtMachineSpec {
  readonly virtualMachineBootstrapCheck?: { readonly checkStrategy?: "none" | "ssh" };
  readonly virtualMachineTemplate?: {
    readonly metadata?: TemplateMetadata & { readonly namespace?: string };
    readonly spec?: VirtualMachineSpec;
  };
}

export interface KubevirtMachineTemplate {
  readonly apiVersion: "infrastructure.cluster.x-k8s.io/v1alpha1";
  readonly kind: "KubevirtMachineTemplate";
  readonly spec?: { readonly template: { readonly spec: KubevirtMachineSpec } };
}

export interface KubevirtMachine {
  readonly apiVersion: "infrastructure.cluster.x-k8s.io/v1alpha1";
  readonly kind: "KubevirtMachine";
  readonly spec?: KubevirtMachineSpec;
  readonly status?: MachineStatus;
}

export interface ProxmoxCluster {
  readonly apiVersion: "infrastructure.cluster.x-k8s.io/v1alpha1";
  readonly kind: "ProxmoxCluster";
  readonly spec?: {
    readonly externalManagedControlPlane?: boolean;
    readonly controlPlaneEndpoint?: { readonly host: string; readonly port: number };
    readonly dnsServers: readonly string[];
    readonly ipv4Config?: { readonly addresses: readonly string[]; readonly gateway?: string; readonly prefix: number };
    readonly allowedNodes?: readonly string[];
  };
  readonly status?: Status;
}

export interface ProxmoxNetworkDevice {
  readonly bridge: string;
  readonly model?: "e1000" | "virtio" | "rtl8139" | "vmxnet3";
  readonly vlan?: number;
  readonly mtu?: number;
}

export interface ProxmoxAdditionalDevice extends ProxmoxNetworkDevice {
  /** `net1` and so on. */
  readonly name: string;
  readonly ipv4PoolRef?: { readonly apiGroup?: string; readonly kind: string; readonly name: string };
}

export interface ProxmoxMachineSpec {
  readonly templateSelector?: { readonly matchTags: readonly string[] };
  readonly full?: boolean;
  readonly storage?: string;
  readonly pool?: string;
  readonly numSockets?: number;
  readonly numCores?: number;
  readonly memoryMiB?: number;
  readonly allowedNodes?: readonly string[];
  readonly network?: {
    readonly default?: ProxmoxNetworkDevice;
    readonly additionalDevices?: readonly ProxmoxAdditionalDevice[];
  };
  readonly checks?: { readonly skipQemuGuestAgent?: boolean; readonly skipCloudInitStatus?: boolean };
}

export interface ProxmoxMachineTemplate {
  readonly apiVersion: "infrastructure.cluster.x-k8s.io/v1alpha1";
  readonly kind: "ProxmoxMachineTemplate";
  readonly spec?: { readonly template: { readonly spec: ProxmoxMachineSpec } };
}

export interface ProxmoxMachine {
  readonly apiVersion: "infrastructure.cluster.x-k8s.io/v1alpha1";
  readonly kind: "ProxmoxMachine";
  readonly spec?: ProxmoxMachineSpec;
  readonly status?: MachineStatus;
}
