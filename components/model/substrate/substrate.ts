/** The seam between a tenant and whatever runs its worker VMs. Nothing outside this folder asks which that is. */
import type Big from "big.js";
import type { Flavour } from "../talos/flavour";
import type { Catalog, Golden } from "../catalog/resolve";
import type { Report } from "../../base/checks/problems";
import type { Cluster } from "../cluster/cluster";
import type { ClusterSettings } from "../cluster/schema";
import type { Images } from "../platform/images";
import type { GuestSize } from "../pool/reservations";
import type { PoolSettings, Stamp } from "../pool/schema";
import type { TenantSettings } from "../tenant/schema";
import type { Data } from "../../base/values/data";
import type { Kind, Labels, Manifest } from "../../base/kubernetes/manifest";

/** A pool as it was written, with what surrounds it. */
export interface PoolInput {
  readonly name: string;
  readonly settings: PoolSettings;
  readonly cluster: Cluster;
  readonly catalog?: Catalog;
}

/** One of a fleet's tenants, with the report for its findings. */
export interface Neighbour {
  readonly cluster: Cluster;
  readonly pools: readonly PoolInput[];
  readonly report: Report;
}

/** One worker's VM. */
export interface Machine {
  readonly size: GuestSize;
  readonly diskSize?: Big;
  /** What the disk boots, and so what the installer must be. */
  readonly flavour: Flavour;
  /** The golden that the disk is cloned from, and the class of the clone. */
  readonly clone?: { readonly golden: Golden; readonly storageClass: string };
  /** The disk image that each worker imports, and where that is published. */
  readonly download?: { readonly url: string; readonly originUrl: string };
  /** `spec.template.spec` of the machine template. */
  readonly spec: Data;
  /** The inputs that `spec` was made from, under the names that users know. Any change to `spec` changes these. */
  readonly builtFrom: Record<string, string | undefined>;
  /** In place of the management cluster's resolver. */
  readonly nameservers?: readonly string[];
  readonly kubeletArgs?: Labels;
}

/** What a tenant needs inside it to use the substrate's volumes. */
export interface TenantStorage {
  /** The name of the CSI driver. */
  readonly driver: string;
  /** The name of its VolumeSnapshotClass, if it can take snapshots. */
  readonly snapshotClass?: string;
  /** The node plugin and the StorageClasses. */
  objects(images: Images): Manifest[];
}

export interface Substrate {
  readonly clusterKind: Kind;
  readonly machineTemplateKind: Kind;
  /** The type of the control plane's Service, by which workers must be able to reach it. */
  readonly serviceType: "ClusterIP" | "LoadBalancer";
  /** Whether each worker is a pod on the management cluster, which Services can select and monitors can count. */
  readonly workersArePods: boolean;
  /** The address that workers dial, given the live Service. */
  apiAddress(service: Data): string | undefined;
  /** Checks what a control plane and its pools need. */
  checkCluster?(cluster: ClusterSettings, report: Report): void;
  /** Checks what only a whole tenant needs: its controllers, its storage and its teardown. */
  checkTenant?(tenant: TenantSettings, report: Report): void;
  /** Checks a fleet's tenants on this substrate against one another, and blames the later of two. */
  checkNeighbours?(tenants: readonly Neighbour[]): void;
  infrastructureCluster(cluster: Cluster): Manifest;
  /** The platform's defaults that a new pool takes. */
  stamp(pool: PoolInput, report: Report): Stamp;
  resolveMachine(pool: PoolInput, stamp: Stamp, report: Report): Machine;
  /** Volumes that the autoscaler's pod declares, as it does under Cozystack's chart. */
  autoscalerVolumes?(cluster: Cluster): Data[];
  /** The cloud and CSI controllers, which run on the management cluster. */
  controllers(cluster: Cluster, images: Images): Manifest[];
  /** Undefined if the tenant has turned its storage off. */
  storage(cluster: Cluster): TenantStorage | undefined;
}
