/** What a plan does to one tenant, as far as its impact depends on that. It holds nothing of Pulumi. */
import type { Address } from "../../components/base/kubernetes/live-object";
import type { Manifest } from "../../components/base/kubernetes/manifest";
import type { Reference } from "../../components/live/objects";
import type { RollLimits } from "../../components/model/pool/roll-limits";
import type { TenantImpact } from "./model";

export interface PoolSubject {
  readonly pool: string;
  /** Its MachineDeployment. */
  readonly address: Address;
  /** A pool that is `recreated` loses all its workers before it gets new ones. */
  readonly action: "created" | "rolled" | "recreated" | "scaled" | "deleted";
  /** The Machines that a roll replaces. Absent if they could not be read. */
  readonly outdated?: readonly string[];
  /** How many workers it gets, if that changes. */
  readonly size?: number;
  /** Whether it only loses workers. */
  readonly shrinks: boolean;
  readonly limits: RollLimits;
  /** After this long, a drain that is blocked is given up. */
  readonly drainSeconds?: number;
  /** What its new VMs are made from. */
  readonly template?: Reference;
}

/** An object that is created has no `before`, and one that is deleted no `after`. */
export interface Edit {
  readonly before?: Manifest;
  readonly after?: Manifest;
  /** Whether it is deleted and created again. */
  readonly replaced: boolean;
}

export interface Subject extends Pick<TenantImpact, "tenant" | "ring" | "paused" | "window"> {
  readonly action: "created" | "adopted" | "changed" | "deleted";
  /** Those whose workers change. */
  readonly pools: readonly PoolSubject[];
  readonly edits: readonly Edit[];
  /** Whether an addon that it has is changed or removed. */
  readonly changesAddons?: boolean;
  /** Whether the preview does not know some part of its objects, which may then have any shape. */
  readonly incomplete?: boolean;
  /** The platform's, for a cluster on which KubeVirt states none. */
  readonly cpuRatio?: number;
}
