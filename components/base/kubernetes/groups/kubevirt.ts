/** `kubevirt.io` and `instancetype.kubevirt.io`. */
import type { Toleration, TopologySpreadConstraint } from "kubernetes-types/core/v1";
import type { Conditions, IntOrString, Labels, Resources, TemplateMetadata } from "../common";
import type { DataVolumeSpec } from "./cdi";

/** It has no fields: its presence is the setting. */
type Chosen = Record<string, never>;

export interface DataVolumeTemplate {
  readonly metadata?: TemplateMetadata & { readonly name?: string };
  readonly spec: DataVolumeSpec;
}

export interface Disk {
  readonly name: string;
  readonly bootOrder?: number;
  readonly serial?: string;
  readonly disk?: { readonly bus?: "virtio" | "sata" | "scsi" | "usb"; readonly pciAddress?: string };
  readonly blockSize?: { readonly custom?: { readonly logical: number; readonly physical: number } };
}

export interface Interface {
  readonly name: string;
  readonly bridge?: Chosen;
  readonly pciAddress?: string;
}

export interface Domain {
  readonly cpu?: { readonly cores?: number; readonly sockets?: number; readonly threads?: number };
  readonly memory?: { readonly guest?: IntOrString };
  readonly devices: {
    readonly disks?: readonly Disk[];
    readonly interfaces?: readonly Interface[];
    readonly gpus?: readonly { readonly name: string; readonly deviceName: string }[];
    readonly logSerialConsole?: boolean;
  };
  readonly resources?: Resources;
}

export interface InstanceSpec {
  readonly architecture?: string;
  readonly evictionStrategy?: "None" | "LiveMigrate" | "LiveMigrateIfPossible" | "External";
  readonly nodeSelector?: Labels;
  readonly tolerations?: readonly Toleration[];
  readonly topologySpreadConstraints?: readonly TopologySpreadConstraint[];
  readonly domain: Domain;
  readonly networks?: readonly {
    readonly name: string;
    readonly pod?: Chosen;
    readonly multus?: { readonly networkName: string };
  }[];
  readonly volumes?: readonly { readonly name: string; readonly dataVolume?: { readonly name: string } }[];
}

export interface VirtualMachineSpec {
  readonly runStrategy?: "Always" | "Halted" | "Manual" | "RerunOnFailure" | "Once" | "WaitAsReceiver";
  readonly instancetype?: {
    readonly kind?: "VirtualMachineInstancetype" | "VirtualMachineClusterInstancetype";
    readonly name?: string;
  };
  readonly dataVolumeTemplates?: readonly DataVolumeTemplate[];
  readonly template: { readonly metadata?: TemplateMetadata; readonly spec?: InstanceSpec };
}

export interface VirtualMachine {
  readonly apiVersion: "kubevirt.io/v1";
  readonly kind: "VirtualMachine";
  readonly spec?: VirtualMachineSpec;
  readonly status?: Conditions;
}

export interface VirtualMachineClusterInstancetype {
  readonly apiVersion: "instancetype.kubevirt.io/v1beta1";
  readonly kind: "VirtualMachineClusterInstancetype";
  readonly spec?: {
    readonly cpu: {
      readonly guest: number;
      readonly dedicatedCPUPlacement?: boolean;
      readonly isolateEmulatorThread?: boolean;
    };
    readonly memory: {
      readonly guest: IntOrString;
      readonly overcommitPercent?: number;
      readonly hugepages?: { readonly pageSize?: string };
    };
    readonly gpus?: readonly { readonly deviceName?: string }[];
    readonly hostDevices?: readonly { readonly deviceName?: string }[];
    readonly nodeSelector?: Readonly<Record<string, string>>;
  };
}

/** The one object that configures KubeVirt. */
export interface KubeVirt {
  readonly apiVersion: "kubevirt.io/v1";
  readonly kind: "KubeVirt";
  readonly spec?: {
    readonly configuration?: {
      readonly additionalGuestMemoryOverheadRatio?: string;
      readonly developerConfiguration?: { readonly cpuAllocationRatio?: number; readonly memoryOvercommit?: number };
      readonly virtualMachineOptions?: { readonly disableSerialConsoleLog?: Chosen };
    };
  };
}
