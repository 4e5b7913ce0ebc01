/** Where the control plane's pods run on the management cluster. */
import type { TopologySpreadConstraint } from "kubernetes-types/core/v1";
import type * as z from "zod";
import type { Report } from "../../base/checks/problems";
import type { Labels } from "../../base/kubernetes/common";
import { kinds } from "../../base/kubernetes/kinds";
import { type ClusterRef, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { tenantLabels } from "../../base/kubernetes/names";
import { unlessEmpty } from "../../base/values/data";
import type { Cluster } from "../cluster/cluster";
import type { placementSchema } from "../platform/control-plane-schema";
import { canonicalTolerations, checkPlacement } from "../platform/placement";
import type { ControlPlaneSettings } from "./schema";

export type Placement = NonNullable<z.output<typeof placementSchema>>;

export function resolvePlacement(settings: ControlPlaneSettings, { platform }: Cluster, report: Report): Placement {
  const own = settings.controlPlane.placement;
  checkPlacement({ nodeSelector: {}, tolerations: [], spread: [], ...own }, report.at("controlPlane", "placement"));
  return { ...platform.controlPlane?.placement, ...own };
}

/** The labels that Kamaji gives a control plane's pods. */
export const podSelector = ({ name }: ClusterRef): Labels => ({
  "kamaji.clastix.io/component": "deployment",
  "kamaji.clastix.io/name": name,
});

/** The fields of a KamajiControlPlane's `deployment`. */
export function schedulingFields(cluster: ClusterRef, placement: Placement) {
  const spread = (placement.spread ?? []).map((topologyKey): TopologySpreadConstraint => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: placement.spreadRequired ? "DoNotSchedule" : "ScheduleAnyway",
    labelSelector: { matchLabels: podSelector(cluster) },
    // Kamaji starts all new pods beside the old ones. If those counted, the new ones could end up together.
    matchLabelKeys: ["pod-template-hash"],
    nodeTaintsPolicy: "Honor",
  }));
  return {
    nodeSelector: unlessEmpty(placement.nodeSelector),
    tolerations: unlessEmpty(canonicalTolerations({ tolerations: placement.tolerations ?? [] })),
    topologySpreadConstraints: unlessEmpty(spread),
  };
}

export function disruptionBudget(cluster: Cluster, { disruptionBudget: budget }: Placement): Manifest[] {
  if (!budget) return [];
  const { name, namespace } = cluster;
  const given = String(budget.maxUnavailable);
  const spec = {
    selector: { matchLabels: podSelector(cluster) },
    maxUnavailable: given.endsWith("%") ? given : Number(given),
    // A control plane that is broken must not hold up a drain.
    unhealthyPodEvictionPolicy: "AlwaysAllow",
  };
  return [manifest(kinds.PodDisruptionBudget, { name, namespace, labels: tenantLabels(cluster) }, { spec })];
}
