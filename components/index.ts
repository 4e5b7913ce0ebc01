export { GoldenImageCatalog, type GoldenImageCatalogArgs } from "./resources/catalog";
export { TenantControlPlane, type TenantControlPlaneArgs } from "./resources/control-plane";
export { TalosPki, type TalosPkiArgs } from "./identity/pki-component";
export { type Seed, TalosSecrets, type TalosSecretsArgs } from "./resources/secrets";
export { WorkerPool, type WorkerPoolArgs } from "./resources/pool";
export { TenantCluster, type TenantClusterArgs } from "./tenant/component";

export { enableTeardown } from "./resources/facts";
export { InvalidInput } from "./runtime/arguments";
export { type DeployedFleet, deployFleet, requireFleet } from "./resources/fleet";
export { UnreadableFleet } from "./fleet/files";
export { type Fleet, type LoadedFleet, loadFleet } from "./model/fleet/load";
export { renderFleet } from "./model/fleet/render";

export type { CatalogArgs } from "./model/catalog/schema";
export type { Problem } from "./base/checks/problems";
export type { ClusterArgs } from "./model/cluster/schema";
export type { JoinArgs } from "./resources/join-inputs";
export type { JoinInputs } from "./model/identity/join";
export type { Tokens } from "./model/identity/tokens";
export type { PlatformArgs } from "./model/platform/schema";
export type { PoolArgs } from "./model/pool/schema";
export type { Manifest } from "./base/kubernetes/manifest";
