export { GoldenImageCatalog, type GoldenImageCatalogArgs, type GoldenImageCatalogInputs } from "./resources/catalog";
export {
  TenantControlPlane,
  type TenantControlPlaneArgs,
  type TenantControlPlaneInputs,
} from "./resources/control-plane";
export { TalosPki, type TalosPkiArgs, type TalosPkiInputs } from "./resources/pki";
export { type Seed, TalosSecrets, type TalosSecretsArgs, type TalosSecretsInputs } from "./resources/secrets";
export { WorkerPool, type WorkerPoolArgs, type WorkerPoolInputs } from "./resources/pool";
export { TenantCluster, type TenantClusterArgs, type TenantClusterInputs } from "./resources/tenant";

export { enableTeardown } from "./resources/teardown";
export { InvalidInput } from "./runtime/arguments";
export { type DeployedFleet, deployFleet, requireFleet } from "./resources/fleet";
export { UnreadableFleet } from "./model/fleet/files";
export { type Fleet, type LoadedFleet, loadFleet } from "./model/fleet/load";
export { type Manifest, renderFleet } from "./resources/rendered";

export type * from "./resources/args/generated";
export type * from "./resources/args/generated-inputs";
export type { ClassInputs } from "./resources/args/inputs";
export type { ClassArgs, InheritanceArgs } from "./resources/args/classes";
export type { TokenArgs } from "./resources/foreign-cluster";
export type { Problem } from "./base/checks/problems";
export type { KubeconfigArgs } from "./resources/kubeconfig";
export type { JoinArgs } from "./resources/join-inputs";
export type { JoinInputs } from "./model/identity/join";
export type { Tokens } from "./model/identity/tokens";
