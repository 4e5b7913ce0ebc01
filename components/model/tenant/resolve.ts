import { checkAddons } from "../addons";
import type { AddonContext } from "../addons/addon";
import { ingressRole } from "../addons/values";
import type { Catalog } from "../catalog/resolve";
import type { Report } from "../../base/checks/problems";
import { type ControlPlane, resolveControlPlane } from "../control-plane/resolve";
import { redirectImages } from "../platform/images";
import type { Platform } from "../platform/resolve";
import { type Pool, resolvePool, stampFor } from "../pool/resolve";
import { poolSchema } from "../pool/schema";
import { shardOf } from "../shards/assignment";
import { substrateOf } from "../substrate";
import { sortedEntries } from "../../base/values/data";
import type { TenantSettings } from "./schema";

export interface Tenant {
  readonly controlPlane: ControlPlane;
  /** In order of name, each resolved as if it were new. */
  readonly pools: readonly Pool[];
  readonly addons: AddonContext;
  readonly ring?: string;
  readonly paused: boolean;
  /** Absent if the fleet's own stack holds it. */
  readonly shard?: string;
}

const defaultPools = { md0: poolSchema.parse({ roles: [ingressRole] }) };

export function resolveTenant(
  settings: TenantSettings,
  platform: Platform,
  catalog: Catalog | undefined,
  report: Report,
): Tenant {
  const controlPlane = resolveControlPlane(settings, platform, report);
  const { cluster } = controlPlane;
  substrateOf(cluster).checkTenant?.(settings, report);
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
  const { ring, paused } = settings;
  return { controlPlane, pools, addons, ring, paused, shard: shardOf(cluster, settings.shard, platform.shards.count) };
}
