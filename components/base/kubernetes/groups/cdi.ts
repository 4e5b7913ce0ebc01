/** `cdi.kubevirt.io`: the Containerized Data Importer, which imports goldens and clones them. */
import type { Conditions, IntOrString } from "../common";

export interface HttpSource {
  readonly url: string;
  readonly secretRef?: string;
  readonly certConfigMap?: string;
}

/** A VM's template for a DataVolume cannot hold a checksum, whichever CDI is installed. */
export interface CheckedHttpSource extends HttpSource {
  /** It needs CDI v1.65 or later. */
  readonly checksum?: string;
}

export interface DataVolumeSource<Http = HttpSource> {
  readonly http?: Http;
  readonly blank?: Record<string, never>;
  readonly pvc?: { readonly namespace: string; readonly name: string };
  readonly snapshot?: { readonly namespace: string; readonly name: string };
  /** Policies read the address of every source that has one. */
  readonly registry?: { readonly url?: string };
  readonly s3?: { readonly url: string };
  readonly gcs?: { readonly url: string };
  readonly imageio?: { readonly url: string };
  readonly vddk?: { readonly url?: string };
}

export interface ClaimRequest {
  readonly resources?: { readonly requests?: { readonly storage?: IntOrString } };
  readonly storageClassName?: string;
}

export interface DataVolumeSpec<Http = HttpSource> {
  readonly contentType?: "kubevirt" | "archive";
  readonly source?: DataVolumeSource<Http>;
  readonly sourceRef?: { readonly kind: string; readonly name: string; readonly namespace?: string };
  /** The StorageProfile of its class supplies what this leaves out. */
  readonly storage?: ClaimRequest;
  /** In place of `storage`, with nothing filled in. */
  readonly pvc?: ClaimRequest;
}

export type DataVolumePhase =
  | ""
  | "Pending"
  | "PVCBound"
  | "WaitForFirstConsumer"
  | "PendingPopulation"
  | "ImportScheduled"
  | "ImportInProgress"
  | "CloneScheduled"
  | "CloneInProgress"
  | "SnapshotForSmartCloneInProgress"
  | "CloneFromSnapshotSourceInProgress"
  | "SmartClonePVCInProgress"
  | "CSICloneInProgress"
  | "PrepClaimInProgress"
  | "RebindInProgress"
  | "ExpansionInProgress"
  | "NamespaceTransferInProgress"
  | "UploadScheduled"
  | "UploadReady"
  | "Paused"
  | "Succeeded"
  | "Failed"
  | "Unknown";

export interface DataVolume {
  readonly apiVersion: "cdi.kubevirt.io/v1beta1";
  readonly kind: "DataVolume";
  readonly spec?: DataVolumeSpec<CheckedHttpSource>;
  readonly status?: Conditions & {
    readonly phase?: DataVolumePhase;
    readonly progress?: string;
    readonly restartCount?: number;
  };
}

export interface DataSource {
  readonly apiVersion: "cdi.kubevirt.io/v1beta1";
  readonly kind: "DataSource";
  readonly spec?: { readonly source: Pick<DataVolumeSource, "pvc" | "snapshot"> };
}

export type CloneStrategy = "copy" | "snapshot" | "csi-clone";

export interface StorageProfile {
  readonly apiVersion: "cdi.kubevirt.io/v1beta1";
  readonly kind: "StorageProfile";
  readonly status?: {
    readonly cloneStrategy?: CloneStrategy;
    readonly claimPropertySets?: readonly { readonly volumeMode: "Block" | "Filesystem" }[];
  };
}

export interface CDI {
  readonly apiVersion: "cdi.kubevirt.io/v1beta1";
  readonly kind: "CDI";
  readonly spec?: { readonly cloneStrategyOverride?: CloneStrategy };
}
