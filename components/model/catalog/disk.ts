/** Reads a disk from the DataVolume that asks for it. */
import type Big from "big.js";
import type { DataVolumeSpec } from "../../base/kubernetes/groups/cdi";
import type { Address } from "../../base/kubernetes/live-object";
import { parseQuantity } from "../../base/values/quantity";

export interface Disk {
  readonly name: string;
  /** The claim that it is cloned from, such as a golden's. */
  readonly source?: Address;
  /** Whether it starts empty. */
  readonly isBlank: boolean;
  readonly size?: Big;
  /** Empty for the default class. */
  readonly storageClass: string;
}

/** A DataVolume, a VM's template for one, or a DataSource. */
interface Volume {
  readonly metadata?: { readonly name?: string };
  readonly spec?: DataVolumeSpec;
}

/** @param namespace Where the source is if the volume does not say. */
export function diskOf({ metadata, spec }: Volume, namespace: string | undefined): Disk {
  const claim = spec?.storage ?? spec?.pvc;
  const source = spec?.source?.pvc;
  return {
    name: metadata?.name ?? "",
    source: source?.name ? { namespace: source.namespace || namespace, name: source.name } : undefined,
    isBlank: spec?.source?.blank !== undefined,
    size: parseQuantity(claim?.resources?.requests?.storage ?? ""),
    storageClass: claim?.storageClassName ?? "",
  };
}
