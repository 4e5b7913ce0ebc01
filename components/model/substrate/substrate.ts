/**
 * A substrate is whatever runs a tenant's worker VMs. Code that renders, reads or judges tenants learns what it needs
 * from this interface. A fact that it could overlook in silence is a required member, even where it may be undefined.
 */
import type Big from "big.js";
import type { Service, Volume } from "kubernetes-types/core/v1";
import type { Report } from "../../base/checks/problems";
import type { Labels } from "../../base/kubernetes/common";
import type { Kind } from "../../base/kubernetes/kind";
import type { Address } from "../../base/kubernetes/live-object";
import type { Manifest } from "../../base/kubernetes/manifest";
import type { Disk } from "../catalog/disk";
import type { Golden } from "../catalog/resolve";
import type { Images } from "../platform/images";
import type { Stamp } from "../platform/stamp";
import type { NetworkInterface } from "../platform/talos-config";
import type { Flavour } from "../talos/flavour";
import type { ExtraDisk } from "./extra-disks";
import type { SubstrateCluster, SubstratePool, SubstrateSettings, SubstrateTenant } from "./inputs";
import type { InfrastructureCluster, InfrastructureMachine, InfrastructureMachineTemplate } from "./kinds";

/** One of a fleet's tenants, with the report for its findings. */
export interface Neighbour {
  readonly cluster: SubstrateCluster;
  readonly pools: readonly SubstratePool[];
  readonly report: Report;
}

/** Either part is unknown when nothing states it. */
export interface GuestSize {
  readonly cores?: Big;
  readonly memory?: Big;
}

export interface Gpus {
  /** The device names of the GPUs that the VM is known to get. */
  readonly gpus: readonly string[];
  /** Whether something that the files do not describe, such as a VM template, can give it more. */
  readonly mayHaveOtherGpus: boolean;
}

/** One worker's VM. */
export interface Machine extends Gpus {
  readonly size: GuestSize;
  /** The size of a disk that the machine template asks for. */
  readonly diskSize?: Big;
  /** The stated size of a disk that comes with the VM. */
  readonly templateDiskSize?: Big;
  /** The disks beside the boot disk, each with the path by which the worker finds it. */
  readonly extraDisks: readonly (ExtraDisk & { readonly device: string })[];
  /** What the disk boots, and so what the installer must be. */
  readonly flavour: Flavour;
  /** The golden that the disk is cloned from, and the class of the clone. */
  readonly clone?: { readonly golden: Golden; readonly storageClass: string };
  /** The disk image that each worker imports, and where that is published. */
  readonly download?: { readonly url: string; readonly originUrl: string };
  /** `spec.template.spec` of the machine template. */
  readonly spec: NonNullable<InfrastructureMachine["spec"]>;
  /** The inputs that `spec` was made from, under the names that users know. Any change to `spec` changes these. */
  readonly builtFrom: Record<string, string | undefined>;
  /** In place of the management cluster's resolver. */
  readonly nameservers?: readonly string[];
  readonly kubeletArgs?: Labels;
  /** How Talos sets up the links of the extra networks, where the substrate does not tell it. */
  readonly interfaces?: readonly NetworkInterface[];
  /** The ranges that the Node's own address may come from, or with a `!` may not. Only with extra networks. */
  readonly nodeSubnets?: readonly string[];
  /** The objects of the management cluster that the extra networks name, and without which no VM starts. */
  readonly networkObjects?: readonly (Address & {
    readonly kind: "NetworkAttachmentDefinition" | "InClusterIPPool" | "GlobalInClusterIPPool";
  })[];
  /** The labels that the Node has by where its VM runs. */
  readonly nodeLabels?: Labels;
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

/** How to find the DataVolumes of workers whose disks are on the management cluster. */
export interface SubstrateDisks {
  /** The kinds, beside the machine and its template, whose objects ask for disks. */
  readonly vmKinds: readonly Kind[];
  /** The disks that a machine, a machine template or a VM asks for. None for an object of any other kind. */
  of(object: Manifest): Disk[];
  /** The name of the DataVolume that is made for one disk of the machine of that name. */
  volumeName(machine: string, disk: Disk): string;
}

/** How to tell that a substrate's controllers accept any certificate from the hypervisor. */
export interface InsecureTls {
  /** @param command That of an init container in a controller's Deployment. */
  isSetBy(command: readonly unknown[]): boolean;
  /** What a policy says about such a Deployment, with the remedy. */
  readonly message: string;
}

export interface Substrate {
  /** Its name in messages. */
  readonly title: string;
  readonly clusterKind: Kind<InfrastructureCluster>;
  readonly machineTemplateKind: Kind<InfrastructureMachineTemplate>;
  readonly machineKind: Kind<InfrastructureMachine>;
  /** The last part of the image repository of its Cluster API provider, which a mirror keeps. */
  readonly providerImage: string;
  /** Undefined if its workers' disks are outside the management cluster, so that they clone no golden. */
  readonly disks: SubstrateDisks | undefined;
  /** Undefined if its controllers have no such setting. */
  readonly insecureTls: InsecureTls | undefined;
  /** The type of the control plane's Service, by which workers must be able to reach it. */
  readonly serviceType: "ClusterIP" | "LoadBalancer";
  /** Whether each worker is a pod on the management cluster, which Services can select and monitors can count. */
  readonly workersArePods: boolean;
  /** Whether the infrastructure cluster keeps the first API endpoint that it is given, so that the host cannot change. */
  readonly pinsEndpoint: boolean;
  /** The address that workers dial, given the live Service. */
  apiAddress(service: Pick<Service, "spec" | "status">): string | undefined;
  /** Checks what a control plane and its pools need. */
  checkCluster?(cluster: SubstrateSettings, report: Report): void;
  /** Checks what only a whole tenant needs: its controllers, its storage and its teardown. */
  checkTenant?(tenant: SubstrateTenant, report: Report): void;
  /** Checks a fleet's tenants on this substrate against one another, and blames the later of two. */
  checkNeighbours?(tenants: readonly Neighbour[]): void;
  infrastructureCluster(cluster: SubstrateCluster): Manifest;
  /** The platform's defaults that a new pool takes. */
  stamp(pool: SubstratePool, report: Report): Stamp;
  resolveMachine(pool: SubstratePool, stamp: Stamp, report: Report): Machine;
  /** Why no VM of the pool would start, although its templates are accepted. */
  vmProblem?(pool: SubstratePool): string | undefined;
  /** Volumes that the autoscaler's pod declares, as it does under Cozystack's chart. */
  autoscalerVolumes?(cluster: SubstrateCluster): Volume[];
  /** The cloud and CSI controllers, which run on the management cluster. */
  controllers(cluster: SubstrateCluster, images: Images): Manifest[];
  /** Undefined if the tenant has turned its storage off. */
  storage(cluster: SubstrateCluster): TenantStorage | undefined;
}
