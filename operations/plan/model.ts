/** A plan, as `--json` prints it. */
import type { Finding } from "../../components/base/checks/finding";
import type { WorkerSize } from "../../components/model/pool/deployment";
import type { Impact } from "../impact/model";

/** A value that is absent on one side was not set there. */
export interface FieldChange {
  readonly field: string;
  readonly from?: string;
  readonly to?: string;
  /** The class that gives the tenant the new value, or that has stopped giving the old one. */
  readonly class?: string;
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
  /** The class that adds the pool to a tenant, or takes it away. */
  readonly class?: string;
  /** Why it rolls. */
  readonly causes: readonly FieldChange[];
  /** Its bounds, where they change. */
  readonly settings: readonly FieldChange[];
  /** The VMs that are replaced or deleted. Without `names` the cluster could not be read, and `count` is the most. */
  readonly vms?: { readonly count: number; readonly names?: readonly string[] };
  readonly extra?: Extra;
  /** The most workers that its roll may drain before their replacements are ready. */
  readonly unavailable?: number;
  /** Whether its roll may leave it with no ready worker. */
  readonly noReadyWorker?: boolean;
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
  /** The classes that its changes in place come from, where that is known. */
  readonly classes?: readonly string[];
  readonly pools: readonly PoolChange[];
  /** Secrets, and the tokens that state holds. Empty if the whole tenant comes or goes. */
  readonly secrets: readonly ObjectChange[];
  /** The rest. A Secret is among them if only its labels change. */
  readonly objects: readonly ObjectChange[];
}

/** Whether one of an object's `fields` is a label of its own. */
export const isLabelPath = (path: string): boolean => /^metadata\.labels($|[.[])/.test(path);

/** Whether an object of this kind that the tenant has is deleted, replaced or given another spec. */
export const changesSpecOf = ({ objects }: TenantChange, wanted: string): boolean =>
  objects.some(
    ({ kind, action, fields }) =>
      kind === wanted && action !== "created" && (action !== "changed" || fields.some((at) => at.startsWith("spec"))),
  );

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

/** What one class does to its tenants. */
export interface ClassChange {
  readonly class: string;
  /** The values from it that change, each once. */
  readonly causes: readonly FieldChange[];
  /** Each as `namespace/name`. */
  readonly tenants: readonly string[];
}

/** A catalog alias that now names another golden, which rolls the pools that pick it. */
export interface AliasMove {
  readonly alias: string;
  readonly from: string;
  readonly to: string;
  /** Each as `namespace/name`. */
  readonly tenants: readonly string[];
}

/** The edits that reach many tenants at once. A list that would be empty is absent. */
export interface CommonCauses {
  readonly classes?: readonly ClassChange[];
  readonly aliases?: readonly AliasMove[];
}

/** The source `gate` is a limit that the caller has set, such as `failOn`, or a rollout's. */
export type PlanFinding = Finding & {
  readonly source: "fleet" | "preview" | "update" | "policy" | "doctor" | "cluster" | "gate";
};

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

/** Something that only a stack's state or its cluster can tell, and what a diff assumes of it. */
export interface Unknown {
  /** A stable name. */
  readonly topic: string;
  readonly message: string;
  /** Those that it bears on, each as `namespace/name`. Empty if it is about the whole fleet. */
  readonly tenants: readonly string[];
}

/** What a diff was made from. */
export interface Comparison {
  /** A path, or `REVISION:PATH`. */
  readonly old: string;
  readonly new: string;
  /** False if the new fleet has errors, and no changes are then listed. */
  readonly complete: boolean;
  readonly unknown: readonly Unknown[];
}

export interface Plan extends Changes, CommonCauses {
  readonly stack: string;
  /** Only in a diff, which compares files and has no `id`. */
  readonly compared?: Comparison;
  /** What `up --plan` takes. It is absent if the preview failed, and the changes may then be incomplete. */
  readonly id?: string;
  readonly totals: Totals;
  /** What it costs each tenant. Absent from a diff, from a plan that changes no tenant, and with `impact: false`. */
  readonly impact?: Impact;
  readonly problems: readonly PlanFinding[];
  readonly steps: readonly StepDigest[];
}

/** How an update ended. */
export interface Applied {
  readonly succeeded: boolean;
  readonly problems: readonly PlanFinding[];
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
