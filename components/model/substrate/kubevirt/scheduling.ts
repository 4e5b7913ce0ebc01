/** Which of the management cluster's nodes a pool's VMs run on. */
import { type Report, show } from "../../../base/checks/problems";
import type { InstanceSpec } from "../../../base/kubernetes/groups/kubevirt";
import { deploymentName, keys } from "../../../base/kubernetes/names";
import { canonicalJson } from "../../../base/values/canonical";
import { unlessEmpty } from "../../../base/values/data";
import { canonicalTolerations, checkPlacement } from "../../platform/placement";
import type { SubstratePool } from "../inputs";

export interface Scheduling {
  readonly spec: Pick<InstanceSpec, "nodeSelector" | "tolerations" | "topologySpreadConstraints">;
  readonly builtFrom: Record<string, string | undefined>;
}

/** The platform spreads all of a tenant's workers, and a pool its own. */
function spreadConstraints({ name, settings, cluster }: SubstratePool) {
  const own = settings.placement.spread.toSorted();
  const tenant = { [keys.clusterName]: cluster.name };
  const soft = "ScheduleAnyway";
  return [
    ...cluster.platform.topologySpreadConstraints
      // A pod may have only one constraint of a key and a strictness.
      .filter(({ topologyKey, whenUnsatisfiable }) => whenUnsatisfiable !== soft || !own.includes(topologyKey))
      .map((constraint) => ({
        ...constraint,
        matchLabelKeys: unlessEmpty(constraint.matchLabelKeys),
        labelSelector: { matchLabels: tenant },
      })),
    ...own.map((topologyKey) => ({
      maxSkew: 1,
      topologyKey,
      whenUnsatisfiable: soft,
      labelSelector: { matchLabels: { ...tenant, [keys.deploymentName]: deploymentName(cluster, name) } },
    })),
  ];
}

export function resolveScheduling(pool: SubstratePool, report: Report): Scheduling {
  const { placement } = pool.settings;
  const { nodeSelector, zone, spread } = placement;
  checkPlacement(placement, report);
  if (zone && (nodeSelector[keys.zone] ?? zone) !== zone) {
    const message = `${show(zone)} differs from the ${show(nodeSelector[keys.zone])} in nodeSelector. Remove one.`;
    report.at("zone").error("placement", message);
  }
  const tolerations = unlessEmpty(canonicalTolerations(placement));
  const platformSpread = unlessEmpty(pool.cluster.platform.topologySpreadConstraints);
  return {
    spec: {
      nodeSelector: unlessEmpty({ ...nodeSelector, ...(zone && { [keys.zone]: zone }) }),
      tolerations,
      topologySpreadConstraints: unlessEmpty(spreadConstraints(pool)),
    },
    builtFrom: {
      "placement.nodeSelector": unlessEmpty(nodeSelector) && canonicalJson(nodeSelector),
      "placement.tolerations": tolerations && canonicalJson(tolerations),
      "placement.zone": zone || undefined,
      "placement.spread": spread.toSorted().join(", ") || undefined,
      "platform.topologySpreadConstraints": platformSpread && canonicalJson(platformSpread),
    },
  };
}
