export { GoldenImageCatalog, type GoldenImageCatalogArgs } from "./catalog/component";
export { TenantControlPlane, type TenantControlPlaneArgs } from "./control-plane/component";
export { TalosPki, type TalosPkiArgs } from "./identity/pki-component";
export { type Seed, TalosSecrets, type TalosSecretsArgs } from "./identity/secrets-component";
export { WorkerPool, type WorkerPoolArgs } from "./pool/component";
export { TenantCluster, type TenantClusterArgs } from "./tenant/component";

export { enableTeardown } from "./engine/anchor";
export { InvalidInput } from "./engine/arguments";
export { type DeployedFleet, deployFleet, requireFleet } from "./engine/fleet";
export { UnreadableFleet } from "./fleet/files";
export { type Fleet, type LoadedFleet, loadFleet } from "./fleet/load";
export { renderFleet } from "./fleet/render";

export type { CatalogArgs } from "./catalog/schema";
export type { Problem } from "./checks/problems";
export type { ClusterArgs } from "./cluster/schema";
export type { JoinArgs } from "./engine/join-stamp";
export type { JoinInputs } from "./identity/join";
export type { Tokens } from "./identity/tokens";
export type { PlatformArgs } from "./platform/schema";
export type { PoolArgs } from "./pool/schema";
export type { Manifest } from "./values/manifest";
