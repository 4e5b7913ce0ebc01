/** What all of doctor's checks share. */
import type { Finding } from "../../components/base/checks/finding";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import type { LiveView } from "../../components/live/view";
import type { Catalog } from "../../components/model/catalog/resolve";
import type { Platform } from "../../components/model/platform/resolve";
import type { Pool } from "../../components/model/pool/resolve";
import type { Tenant } from "../../components/model/tenant/resolve";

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

/** Yields what it finds. If a read fails it throws, and what it has yielded so far stands. */
export type Check = (cluster: LiveView, needs: Needs) => AsyncIterable<Finding<"subject">>;

export const error = (subject: string, message: string): Finding<"subject"> => ({
  severity: "error",
  subject,
  message,
});
export const warning = (subject: string, message: string): Finding<"subject"> => ({
  severity: "warning",
  subject,
  message,
});

/** For something that is broken already. Before an `up` it is only a warning, so that other tenants are still updated. */
export const fault = ({ forChange }: Needs, subject: string, message: string): Finding<"subject"> =>
  (forChange ? warning : error)(subject, message);

export const tenantTitle = ({ controlPlane }: Tenant): string => tenantId(controlPlane.cluster);
export const poolTitle = ({ cluster, name }: Pool): string => `${tenantId(cluster)}/${name}`;
