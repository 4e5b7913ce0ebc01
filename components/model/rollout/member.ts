import type { Labels } from "../../base/kubernetes/common";
import type { Maintenance } from "../maintenance/resolve";
import type { Ring } from "./schema";

/** What `up` and `rollout` need to know of a tenant beside its changes. No object and no state holds it. */
export interface Member {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly ring?: string;
  readonly paused: boolean;
  readonly labels?: Labels;
  readonly maintenance?: Maintenance;
  /** Those that its platform declares. */
  readonly rings?: readonly Ring[];
}

/** Names a file to which a preview's program adds a line of JSON for each tenant: its `Member` and its `Lifespans`. */
export const membersVariable = "TALOS_FLEET_MEMBERS";
