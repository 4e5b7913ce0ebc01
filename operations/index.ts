/** `pulumi-talos-fleet/operations`: what the commands do, as functions that return data. See docs/reference/operations.md. */

export type { Finding } from "../components/base/checks/finding";
export { ClusterError } from "../components/live/errors";
export { UnreadableFleet } from "../components/model/fleet/files";
export { Refused } from "./change/draft";
export { CannotRun } from "./common/outcome";
export type { OnProgress } from "./common/progress";
export { type EngineControl, Interrupted } from "./pulumi/engine";
export { Locked, type LockHolder } from "./pulumi/environment-lock";
export type { ClusterOptions, StackOptions } from "./pulumi/target";

// Fleet files, with no cluster
export { validateFleet, type ValidateOptions } from "./common/validate";
export { type Diff, diffFleets, type DiffOptions } from "./diff/run";
export { type InitOptions, initRepository, type InitResult } from "./init/run";
export { explain, type ExplainOptions, type Explanation } from "./explain/explain";
export type { ExplainedValue } from "./explain/values";
export { listMirror, type MirrorItem, type MirrorList, type MirrorOptions } from "./mirror/list";

// Changing a fleet
export { fitsTogether } from "./impact/fit";
export type { Answer, Impact, NextWindow, PoolImpact, TenantImpact, Verdict } from "./impact/model";
export { type Condition, isRefused } from "./plan/limits";
export type { FleetPlan, StackOutcome } from "./plan/merge";
export type {
  AliasMove,
  ClassChange,
  Comparison,
  FieldChange,
  GoldenChange,
  ObjectChange,
  Plan,
  PlanFinding,
  PoolChange,
  TenantChange,
  Totals,
  Unknown,
} from "./plan/model";
export type { PlanMember } from "./plan/roster";
export { makePlan, type PlanOptions } from "./plan/run";
export { up, type UpOptions, type UpResult } from "./up/run";
export { type PreparedRollout, prepareRollout, type RolloutOptions } from "./rollout/rollout";
export type { Reversal } from "./rollout/revert";
export type { Rollout } from "./rollout/run";
export type { Wave } from "./rollout/waves";
export { type PreparedRotation, prepareRotation, type RotateOptions, type RotationReport } from "./rotate/rotate";
export type { TokenKind } from "./rotate/rotation";
export { type MigrateOptions, type MigrationReport, type PreparedMigration, prepareMigration } from "./migrate/migrate";
export { type AdoptOptions, prepareAdoption, type PreparedAdoption } from "./adopt/adopt";
export type { AdoptionReport } from "./adopt/report";

// Running a fleet as many stacks
export { listShards, type ShardList, type ShardsOptions } from "./plan/affected";
export { type MoveOptions, type MoveReport, type PreparedMove, prepareMove } from "./move/run";
export { type OperatorOptions, renderOperator } from "./operator/run";

// Looking after a running fleet
export { doctor, type DoctorOptions, type DoctorReport } from "./doctor/doctor";
export type { DoctorFinding } from "./doctor/examine";
export type { EndDate } from "./end-dates/model";
export type { StatusFinding } from "./status/diagnosis";
export type { Status, TenantStatus } from "./status/report";
export { type FleetStatus, fleetStatus, type StatusOptions } from "./status/status";
export { type Image, type ImageList, listImages } from "./images/listing";
export { prune, type PruneOptions, type PruneReport } from "./images/prune";
export type { StepName, StepReport, Verification } from "./verify/model";
export { type PreparedVerification, prepareVerification, type VerifyOptions, type VerifyPreview } from "./verify/run";
export { type KubeconfigOptions, tenantKubeconfig } from "./kubeconfig/kubeconfig";
export { type Talosconfig, type TalosconfigOptions, tenantTalosconfig } from "./talosconfig/talosconfig";
export type { TenantKubeconfig } from "../components/live/kubeconfig";
export { backup, type BackupOptions, type BackupReport } from "./backup/backup";
export type { TenantBackup } from "./backup/tenant";
export {
  type ArchiveSummary,
  checkArchive,
  type CheckArchiveOptions,
  type PreparedRestore,
  prepareRestore,
  type RestoreOptions,
  type RestoreReport,
} from "./restore/restore";
