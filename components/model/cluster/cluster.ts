import type { Platform } from "../platform/resolve";
import type { ClusterSettings } from "./schema";

/** What a control plane and its pools share, once resolved. */
export interface Cluster extends Readonly<ClusterSettings> {
  readonly platform: Platform;
  /** The exact patch. */
  readonly version: string;
  /** Empty for the management cluster's default class. */
  readonly storageClass: string;
}
