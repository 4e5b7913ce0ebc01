/** What a tenant declares that has an end date. It is plain data, so that a program can tell it to `plan`. */
import type { ClusterRef } from "../../base/kubernetes/manifest";
import type { Golden } from "../catalog/resolve";
import type { EndDateSettings } from "../platform/end-dates";
import type { Tenant } from "./resolve";

export type DatedGolden = Pick<Golden, "namespace" | "name" | "deprecatedAfter">;

export interface Lifespans {
  readonly tenant: ClusterRef;
  readonly settings: EndDateSettings;
  /** The versions of its control plane and its pools. */
  readonly kubernetes: readonly string[];
  readonly talos: readonly string[];
  /** Those that its pools clone. */
  readonly goldens: readonly DatedGolden[];
}

export const lifespansOf = ({ controlPlane: { cluster }, pools }: Tenant): Lifespans => ({
  tenant: { namespace: cluster.namespace, name: cluster.name },
  settings: cluster.platform.endDates,
  kubernetes: [cluster.version, ...pools.map(({ version }) => version)],
  talos: pools.map(({ machine }) => machine.flavour.version),
  goldens: pools
    .flatMap(({ machine }) => machine.clone?.golden ?? [])
    .map(({ namespace, name, deprecatedAfter }) => ({ namespace, name, deprecatedAfter })),
});
