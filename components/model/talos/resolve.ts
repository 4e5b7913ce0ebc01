import { defaultFactoryUrl, defaultFlavour, defaultInstallerRepository, type Flavour } from "./flavour";
import type { Cluster } from "../cluster/cluster";
import { withAirGapMirrors } from "../platform/air-gap";
import type { Registries } from "../platform/registries";
import type { PoolSettings, Stamp } from "../pool/schema";

/** The `talos` settings that apply to one pool. */
export interface PoolTalos {
  readonly flavour: Flavour;
  readonly imageFactoryURL: string;
  readonly installerRepository: string;
  readonly registries: Registries;
}

/** The pool wins over its cluster, and both over the stamp, even with an empty value: that selects the built-in. */
export function resolveTalos(pool: PoolSettings, cluster: Cluster, stamp?: Stamp): PoolTalos {
  const own = pool.talos;
  const shared = cluster.talos;
  const { mirrors, config } = cluster.platform.registries;
  return {
    flavour: {
      schematicID: own.schematicID || shared.schematicID || defaultFlavour.schematicID,
      version: own.version || shared.version || defaultFlavour.version,
      arch: defaultFlavour.arch,
    },
    imageFactoryURL: (own.imageFactoryURL ?? shared.imageFactoryURL ?? stamp?.imageFactoryURL) || defaultFactoryUrl,
    installerRepository:
      (own.installerRepository ?? shared.installerRepository ?? stamp?.installerRepository) ||
      defaultInstallerRepository,
    registries: {
      mirrors: withAirGapMirrors(cluster.platform.airGap, own.registryMirrors ?? shared.registryMirrors ?? mirrors),
      config,
    },
  };
}
