/** A plan, as `--json` prints it. */
import type { WorkerSize } from "../../components/model/pool/deployment";

/** A value that is absent on one side was not set there. */
export interface FieldChange {
  readonly field: string;
  readonly from?: string;
  readonly to?: string;
}

export interface ObjectChange {
  readonly action: "created" | "changed" | "replaced" | "deleted";
  readonly kind: string;
  readonly name: string;
  /** Paths only: the values may be private. */
  readonly fields: readonly string[];
}

/** What a roll needs at its peak, beyond what the pool has. A size that the pool does not state is absent. */
export interface Extra extends WorkerSize {
  readonly vms: number;
}

export interface PoolChange {
  readonly pool: string;
  /** `adopted` is a live pool that is new to the stack and keeps its workers. */
  readonly action: "created" | "adopted" | "changed" | "rolled" | "deleted";
  /** Why it rolls. */
  readonly causes: readonly FieldChange[];
  /** Its bounds, where they change. */
  readonly settings: readonly FieldChange[];
  /** The VMs that are replaced or deleted. Without `names` the cluster could not be read, and `count` is the most. */
  readonly vms?: { readonly count: number; readonly names?: readonly string[] };
  readonly extra?: Extra;
  /** How the bounds scale it. Without `from` the cluster could not be read, and `to` is the most that it keeps. */
  readonly scale?: { readonly from?: number; readonly to: number };
  readonly objects: readonly ObjectChange[];
}

export interface TenantChange {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly action: "created" | "adopted" | "changed" | "deleted";
  /** Its version, generations and protection, where they change. */
  readonly settings: readonly FieldChange[];
  readonly pools: readonly PoolChange[];
  /** Secrets, and the tokens that state holds. Empty if the whole tenant comes or goes. */
  readonly secrets: readonly ObjectChange[];
  readonly objects: readonly ObjectChange[];
}

export interface GoldenChange {
  readonly golden: string;
  /** A golden that is dropped leaves the stack, and stays in the cluster. */
  readonly action: "created" | "changed" | "dropped";
}

export interface Changes {
  readonly tenants: readonly TenantChange[];
  readonly goldens: readonly GoldenChange[];
  /** What belongs to no tenant. */
  readonly objects: readonly ObjectChange[];
}

export interface PlanProblem {
  readonly severity: "error" | "warning";
  readonly source: "fleet" | "preview" | "update" | "policy" | "doctor" | "cluster" | "gate";
  readonly rule?: string;
  readonly subject?: string;
  readonly message: string;
}

export interface Totals {
  readonly pools: Readonly<Record<PoolChange["action"], number>>;
  readonly replacedVms: number;
  readonly deletedVms: number;
  /** False if the counts are upper bounds. */
  readonly live: boolean;
  /** If every pool peaks at the same time. */
  readonly extra: Extra;
}

/** A resource that changes, with a hash of its inputs before and after. */
export interface StepDigest {
  readonly op: string;
  readonly urn: string;
  readonly digest: string;
}

export interface Plan extends Changes {
  readonly stack: string;
  /** What `up --plan` takes. It is absent if the preview failed, and the changes may then be incomplete. */
  readonly id?: string;
  readonly totals: Totals;
  readonly problems: readonly PlanProblem[];
  readonly steps: readonly StepDigest[];
}

/** How an update ended. */
export interface Applied {
  readonly succeeded: boolean;
  readonly problems: readonly PlanProblem[];
}

export const poolsOf = ({ tenants }: Pick<Changes, "tenants">): (PoolChange & { readonly tenant: string })[] =>
  tenants.flatMap(({ tenant, pools }) => pools.map((pool) => ({ tenant, ...pool })));

export const shrinks = ({ scale }: PoolChange): boolean => scale !== undefined && scale.to < (scale.from ?? Infinity);

export function totalsOf(changes: Changes): Totals {
  const pools = poolsOf(changes);
  const that = (action: PoolChange["action"]) => pools.filter((pool) => pool.action === action);
  const sum = (values: (number | undefined)[]) => values.reduce<number>((total, value) => total + (value ?? 0), 0);
  const extras = that("rolled").map(({ extra }) => extra);
  const size = (key: keyof WorkerSize) =>
    extras.some((extra) => extra?.[key] !== undefined) ? sum(extras.map((extra) => extra?.[key])) : undefined;
  const actions = ["created", "adopted", "changed", "rolled", "deleted"] as const;
  return {
    pools: Object.fromEntries(actions.map((action) => [action, that(action).length])) as Totals["pools"],
    replacedVms: sum(that("rolled").map(({ vms }) => vms?.count)),
    deletedVms: sum(that("deleted").map(({ vms }) => vms?.count)),
    live: pools.every(({ vms }) => !vms || vms.names),
    extra: {
      vms: sum(extras.map((extra) => extra?.vms)),
      cores: size("cores"),
      memory: size("memory"),
      disk: size("disk"),
    },
  };
}
