/** What all of doctor's checks share. */
import type { Catalog } from "../../components/model/catalog/resolve";
import type { Inventory } from "../../components/live/inventory";
import type { Platform } from "../../components/model/platform/resolve";
import type { Pool } from "../../components/model/pool/resolve";
import type { Tenant } from "../../components/model/tenant/resolve";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";

/** The part of a fleet that is checked. Without a fleet it has no platform, and the rest is empty. */
export interface Needs {
  readonly platform?: Platform;
  readonly catalog?: Catalog;
  readonly tenants: readonly Tenant[];
  readonly pools: readonly Pool[];
  /** What `up` would write for them. */
  readonly objects: readonly Manifest[];
  /** Set when an `up` is about to follow. Whatever that creates, or does not touch, is then left out. */
  readonly forChange: boolean;
}

export interface Verdict {
  readonly severity: "error" | "warning";
  /** What it is about, such as `StorageClass replicated`. */
  readonly subject: string;
  /** What is wrong and the remedy. */
  readonly message: string;
}

/** Yields what it finds. If a read fails it throws, and what it has yielded so far stands. */
export type Check = (cluster: Inventory, needs: Needs) => AsyncIterable<Verdict>;

export const error = (subject: string, message: string): Verdict => ({ severity: "error", subject, message });
export const warning = (subject: string, message: string): Verdict => ({ severity: "warning", subject, message });

/** Something that is broken at present and not by the change. It must not stop the update of other tenants. */
export const fault = ({ forChange }: Needs, subject: string, message: string): Verdict =>
  (forChange ? warning : error)(subject, message);

export const tenantTitle = ({ controlPlane }: Tenant): string => tenantId(controlPlane.cluster);
export const poolTitle = ({ cluster, name }: Pool): string => `${tenantId(cluster)}/${name}`;
