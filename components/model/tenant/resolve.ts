import { dropIgnored, type Hazard, hazardsUnder, isIgnored, takeBack } from "../../base/checks/hazards";
import type { Problem, Report } from "../../base/checks/problems";
import { sortedEntries } from "../../base/values/data";
import { checkAddons, usesNodeRanges } from "../addons";
import type { AddonContext } from "../addons/addon";
import { checkIngressPools } from "../addons/ingress-pools";
import { checkOwnHosts } from "../addons/proxied-ingress";
import { ingressRole } from "../addons/values";
import type { Catalog } from "../catalog/resolve";
import { routedNames } from "../control-plane/exposure";
import { type ControlPlane, resolveControlPlane } from "../control-plane/resolve";
import { checkMaintenance, type Maintenance, resolveMaintenance } from "../maintenance/resolve";
import { clusterApis } from "../platform/cluster-api";
import { redirectImages, resolveImages, stockAutoscalerFor } from "../platform/images";
import { isAboutMirrors } from "../platform/mirror-checks";
import type { Platform } from "../platform/resolve";
import { checkPodRange } from "../pool/pod-range";
import { type Pool, resolvePool, stampFor } from "../pool/resolve";
import { poolSchema } from "../pool/schema";
import { checkRing } from "../rollout/rings";
import { shardOf } from "../shards/assignment";
import { checkUntaintedPool } from "../pool/taints";
import { substrateOf } from "../substrate";
import { checkAlias } from "../talos/alias";
import { checkObjectSizes } from "./object-sizes";
import type { TenantSettings } from "./schema";

export interface Tenant {
  readonly controlPlane: ControlPlane;
  /** In order of name, each resolved as if it were new. */
  readonly pools: readonly Pool[];
  readonly addons: AddonContext;
  readonly ring?: string;
  readonly paused: boolean;
  /** Absent if it may be disturbed at any time. */
  readonly maintenance?: Maintenance;
  /** Absent if the fleet's own stack holds it. */
  readonly shard?: string;
  /** Those that it has not switched off. A catalog that was checked along with it keeps its own. */
  readonly hazards: readonly Hazard[];
}

const defaultPools = { md0: poolSchema.parse({ roles: [ingressRole] }) };

/**
 * Chooses the default autoscaler image. Cozystack's own is 1.32.0, which cannot follow a v1beta2 reference, so it is
 * kept only on Cozystack under v1beta1. Every other platform gets the upstream image.
 */
function withAutoscaler(controlPlane: ControlPlane): ControlPlane {
  const { platform, version } = controlPlane.cluster;
  if (platform.profile.name === "cozystack" && platform.clusterApi === clusterApis.v1beta1) return controlPlane;
  const stock = { clusterAutoscaler: stockAutoscalerFor(version) };
  return { ...controlPlane, images: resolveImages(controlPlane.settings.images, platform.images, stock) };
}

/** Whose mirrors the pools end up with, by the key of a tenant under which those are written. */
const mirrorLevels = (pools: readonly Pool[]) =>
  new Set<string>(
    pools.map(({ settings, cluster }) =>
      settings.talos.registryMirrors ? "nodeGroups" : cluster.talos.registryMirrors ? "talos" : "platform",
    ),
  );

/** Whether a finding about the platform leaves a tenant alone, which has switched it off or has mirrors of its own. */
export const isSpared = ({ controlPlane, pools }: Tenant, finding: Pick<Problem, "severity" | "rule">): boolean =>
  isIgnored(controlPlane.cluster.ignoreRules, finding) ||
  (isAboutMirrors(finding) && !mirrorLevels(pools).has("platform"));

export function resolveTenant(
  settings: TenantSettings,
  platform: Platform,
  catalog: Catalog | undefined,
  report: Report,
): Tenant {
  const controlPlane = withAutoscaler(resolveControlPlane(settings, platform, report));
  const { cluster } = controlPlane;
  substrateOf(cluster).checkTenant?.(settings, report);
  checkAlias(settings.talos, catalog, report);
  const declared = Object.keys(settings.nodeGroups).length > 0 ? settings.nodeGroups : defaultPools;
  const pools = sortedEntries(declared).map(([name, pool]) => {
    const input = { name, settings: pool, cluster, catalog };
    const at = report.at("nodeGroups", name);
    return resolvePool(input, stampFor(input, at), at);
  });

  const hasIngressPool = pools.some((pool) => pool.settings.roles.includes(ingressRole));
  const images = redirectImages(platform.airGap, controlPlane.images);
  const addons = { cluster, images, addons: settings.addons, hasIngressPool };
  checkAddons(addons, report);
  checkIngressPools(addons, pools, report);
  checkUntaintedPool(pools, report);
  const { host, exposure } = controlPlane;
  checkOwnHosts(addons, host ? [host, ...routedNames(exposure, host)] : [], report);
  if (usesNodeRanges(addons)) checkPodRange(pools, report.at("network", "pods"));
  // In a component's arguments, the platform's findings are in the same report.
  const unused = new Set<unknown>(["talos", "platform"].filter((level) => !mirrorLevels(pools).has(level)));
  takeBack(report, (finding) => isAboutMirrors(finding) && unused.has(finding.path[0]));
  const { ring, paused } = settings;
  checkRing(ring, platform.rings, report.at("ring"));
  checkMaintenance(settings.maintenance, report.at("maintenance"));
  const maintenance = resolveMaintenance(settings.maintenance, platform.maintenance);
  const shard = shardOf(cluster, settings.shard, platform.shards.count);
  const tenant = { controlPlane, pools, addons, ring, paused, maintenance, shard, hazards: [] };
  checkObjectSizes(tenant, report);
  dropIgnored(settings.ignoreRules, report);
  return { ...tenant, hazards: hazardsUnder(report).filter(({ path }) => path[0] !== "catalog") };
}
