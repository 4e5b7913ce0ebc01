import type { PackName } from "../config";
import { cloneCompatible } from "./invariants/clone-compatible";
import { cloneUsesPopulator } from "./invariants/clone-uses-populator";
import { configReadable } from "./invariants/config-readable";
import { controlPlaneVolumes } from "./invariants/control-plane-volumes";
import { diskFitsGolden } from "./invariants/disk-fits-golden";
import { flavourWellFormed } from "./invariants/flavour-well-formed";
import { goldenInCatalog } from "./invariants/golden-in-catalog";
import { goldenSize } from "./invariants/golden-size";
import { installerMatchesDisk } from "./invariants/installer-matches-disk";
import { kubeletMatchesPool } from "./invariants/kubelet-matches-pool";
import { noCredentials } from "./invariants/no-credentials";
import { noReplicas } from "./invariants/no-replicas";
import { signerPinned } from "./invariants/signer-pinned";
import { signerRestricted } from "./invariants/signer-restricted";
import { talosSupportsKubelet } from "./invariants/talos-supports-kubelet";
import { templatesExist } from "./invariants/templates-exist";
import { versionSkew } from "./invariants/version-skew";
import { airGap } from "./production/air-gap";
import { allowedSchematics } from "./production/allowed-schematics";
import { allowedStorageClasses } from "./production/allowed-storage-classes";
import { allowedTalosVersions } from "./production/allowed-talos-versions";
import { cloneRequired } from "./production/clone-required";
import { controlPlaneReplicas } from "./production/control-plane-replicas";
import { goldenNotDeprecated } from "./production/golden-not-deprecated";
import { neighbourKeys } from "./production/neighbour-keys";
import { poolCanHeal } from "./production/pool-can-heal";
import { tlsVerified } from "./production/tls-verified";
import type { Rule } from "./rule";

export interface Pack {
  /** Of each rule, unless the policy config says otherwise. */
  readonly level: "mandatory" | "advisory";
  readonly rules: readonly Rule[];
}

export const packs: Readonly<Record<PackName, Pack>> = {
  invariants: {
    level: "mandatory",
    rules: [
      goldenInCatalog,
      flavourWellFormed,
      installerMatchesDisk,
      cloneUsesPopulator,
      diskFitsGolden,
      goldenSize,
      talosSupportsKubelet,
      kubeletMatchesPool,
      versionSkew,
      cloneCompatible,
      templatesExist,
      noReplicas,
      configReadable,
      noCredentials,
      controlPlaneVolumes,
      signerRestricted,
      signerPinned,
    ],
  },
  production: {
    level: "advisory",
    rules: [
      allowedTalosVersions,
      allowedSchematics,
      allowedStorageClasses,
      goldenNotDeprecated,
      cloneRequired,
      airGap,
      controlPlaneReplicas,
      tlsVerified,
      poolCanHeal,
      neighbourKeys,
    ],
  },
};
