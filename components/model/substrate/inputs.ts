/**
 * The fields that a substrate reads of a cluster, a pool and a tenant. The full types are declared in folders that
 * import this one, so they cannot be used here.
 */
import type * as z from "zod";
import type { ClusterRef } from "../../base/kubernetes/manifest";
import type { Catalog } from "../catalog/resolve";
import type { Platform } from "../platform/resolve";
import type { TalosSettings } from "../talos/schema";
import type { substrateClusterFields, substrateNames, substratePoolFields } from "./schema";
import type { deviceFields, vmFields } from "./vm-schema";

type Parsed<Fields extends z.ZodRawShape> = Readonly<z.output<z.ZodObject<Fields>>>;

/** A cluster as it was written. */
export interface SubstrateSettings extends ClusterRef, Parsed<typeof substrateClusterFields> {
  readonly substrate: (typeof substrateNames)[number];
  readonly network: { readonly pods: string; readonly services: string };
  readonly talos: TalosSettings;
}

/** A cluster once it is resolved. */
export interface SubstrateCluster extends SubstrateSettings {
  readonly platform: Platform;
  /** Empty for the management cluster's default class. */
  readonly storageClass: string;
}

/** A whole tenant as it was written. */
export interface SubstrateTenant extends SubstrateSettings {
  readonly deleteVolumes: boolean;
  readonly nodeGroups: Readonly<Record<string, { readonly maxReplicas: number }>>;
}

/** The settings of a pool that shape its VMs. */
export interface VmSettings extends Parsed<typeof substratePoolFields & typeof vmFields & typeof deviceFields> {
  readonly talos: TalosSettings;
  readonly roles: readonly string[];
  readonly labels: Readonly<Record<string, string>>;
}

/** A pool as it was written, with what surrounds it. */
export interface SubstratePool {
  readonly name: string;
  readonly settings: VmSettings;
  readonly cluster: SubstrateCluster;
  readonly catalog?: Catalog;
}
