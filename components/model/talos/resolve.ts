import { withAirGapMirrors } from "../platform/air-gap";
import type { Registries } from "../platform/registries";
import type { Platform } from "../platform/resolve";
import type { Stamp } from "../platform/stamp";
import { aliased, type Aliases, type NamedImage } from "./alias";
import { defaultFactoryUrl, defaultFlavour, defaultInstallerRepository, type Flavour } from "./flavour";
import type { TalosSettings } from "./schema";

/** The `talos` settings that apply to one pool. */
export interface PoolTalos {
  readonly flavour: Flavour;
  /** What the nearest `alias` names. A nearer `version` or `schematicID` may still have changed the flavour. */
  readonly image?: NamedImage;
  readonly imageFactoryURL: string;
  readonly installerRepository: string;
  readonly registries: Registries;
}

/**
 * A pool's setting wins over its cluster's, and both win over the stamp. An empty value wins too, and selects the
 * built-in default.
 */
export function resolveTalos(
  pool: { readonly talos: TalosSettings },
  cluster: { readonly talos: TalosSettings; readonly platform: Platform },
  stamp?: Stamp,
  catalog?: Aliases,
): PoolTalos {
  const own = pool.talos;
  const shared = cluster.talos;
  const [ownImage, sharedImage] = [own, shared].map(({ alias }) => aliased(alias, catalog));
  const image = ownImage ?? sharedImage;
  const choice = (key: "schematicID" | "version") =>
    own[key] || ownImage?.flavour[key] || shared[key] || sharedImage?.flavour[key] || defaultFlavour[key];
  const { mirrors, config } = cluster.platform.registries;
  return {
    flavour: {
      schematicID: choice("schematicID"),
      version: choice("version"),
      arch: (image?.flavour ?? defaultFlavour).arch,
    },
    image,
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
