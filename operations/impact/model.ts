/** The impact statement: what a plan costs each tenant, as `--json` prints it. No plan's ID depends on any of it. */

/** `unknown` means that something could not be read or estimated. It never stands for `fine`. */
export type Verdict = "fine" | "problem" | "unknown";

export interface Answer {
  readonly verdict: Verdict;
  /** Whole sentences, the problems before the unknowns. They hold names from files and clusters. */
  readonly reasons: readonly string[];
}

/**
 * Amounts by the names that a ResourceQuota gives them, such as `requests.memory`, in cores, bytes or pieces. One that
 * is absent is zero.
 */
export type Amounts = Readonly<Record<string, number>>;

/** Ready workers. A number that could not be read is absent. */
export interface ReadyWorkers {
  readonly ready?: number;
  /** The fewest at any moment of the change. */
  readonly fewest?: number;
}

export interface PoolImpact extends ReadyWorkers {
  readonly pool: string;
  /** How many of its workers are drained: replaced, or removed for good. None is if the whole tenant is deleted. */
  readonly drained?: number;
  /** The median time that its workers took to join. */
  readonly joinSeconds?: number;
  /** About how long its change takes. */
  readonly seconds?: number;
}

export interface NextWindow {
  /** `any` is a tenant with no windows and no freezes, and `unknown` one that the program does not declare. */
  readonly state: "any" | "open" | "later" | "unknown";
  /** In ISO 8601, as is `closes`. */
  readonly opens?: string;
  readonly closes?: string;
  readonly timeZone?: string;
}

export interface TenantImpact {
  /** `namespace/name`. */
  readonly tenant: string;
  /** Whether its customer can notice: a worker is drained, the API server restarts or stops, or an addon changes. */
  readonly disturbed: boolean;
  /** Of all its pools, those that stay as they are too. */
  readonly workers: ReadyWorkers;
  /** The pools whose workers change. */
  readonly pools: readonly PoolImpact[];
  readonly apiServer: "unchanged" | "starts" | "restarts" | "stops";
  /** Whether it is left, for a time or for good, with no API server or no ready worker. */
  readonly outage: Answer;
  /** Whether the peak of all the plan's tenants in its namespace fits the ResourceQuotas there. */
  readonly quota: Answer;
  /** Whether the hosts and their storage have room for the peak of all the plan's tenants. */
  readonly capacity: Answer;
  /** Whether a PodDisruptionBudget in the tenant would block a drain. */
  readonly budgets: Answer;
  readonly ring?: string;
  readonly paused?: boolean;
  readonly window: NextWindow;
  /** About how long the change takes. Absent if that is unknown. */
  readonly seconds?: number;
  /** Plain text for its customer. It names no other tenant, and nothing of the platform. */
  readonly notice: string;
  readonly demand: Demand;
}

/** The rules by which the scheduler chooses a pod's host. */
export interface Placement {
  readonly nodeSelector?: Readonly<Record<string, string>>;
  /** Of a required node affinity. A host must meet all the requirements of one of them. */
  readonly terms?: readonly (readonly { key: string; operator: string; values?: readonly string[] }[])[];
  readonly tolerations?: readonly { key?: string; operator?: string; value?: string; effect?: string }[];
}

/** Pods of one size that must find hosts. */
export interface Pods extends Placement {
  /** Such as `pool md0`. */
  readonly of: string;
  readonly count: number;
  /** Of each, by the names that a Node gives them, such as `memory`. */
  readonly requests: Amounts;
  /** The hosts of the old pods that leave before the last of these is needed, and what each of those gives back. */
  readonly freed?: { readonly hosts: readonly string[]; readonly requests: Amounts };
}

/** What a tenant's change needs at its peak, beyond what the tenant has now. */
export interface Demand {
  readonly amounts: Amounts;
  readonly pods: readonly Pods[];
  /** Bytes in all and of the largest volume, by StorageClass. The default class has the empty name. */
  readonly storage: Readonly<Record<string, { readonly bytes: number; readonly largest: number }>>;
  /** Why the demand on the quota, or on the hosts, is not known in full. */
  readonly unknown: { readonly quota: readonly string[]; readonly capacity: readonly string[] };
}

/** Something that was to be read, or why it could not be. */
export type Reading<T> = { readonly value: T } | { readonly unread: string };

export interface QuotaRoom {
  readonly name: string;
  readonly hard: Amounts;
  /** A name that the quota's controller has not counted yet is absent. */
  readonly used: Amounts;
  /** Set if it has a scope of which it is not known whether the new pods are in it. */
  readonly scoped?: true;
}

/** A ready Node of the management cluster that is not cordoned. */
export interface HostRoom {
  readonly name: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly taints: readonly { key: string; value?: string; effect: string }[];
  /** What it can allocate, less what its pods request. */
  readonly free: Amounts;
}

export interface StorageRoom {
  readonly class: string;
  readonly isDefault: boolean;
  /** The free bytes that its driver publishes. Absent if it publishes none. */
  readonly free?: number;
  readonly largestVolume?: number;
}

/** What the management cluster had free when the plan was made. A part that no tenant needs is absent. */
export interface Room {
  /** By namespace. */
  readonly quotas: Readonly<Record<string, Reading<readonly QuotaRoom[]>>>;
  readonly hosts?: Reading<readonly HostRoom[]>;
  readonly storage?: Reading<readonly StorageRoom[]>;
}

export interface Impact {
  /** One for each of the plan's `tenants`. */
  readonly tenants: readonly TenantImpact[];
  readonly room: Room;
}

export const fine: Answer = { verdict: "fine", reasons: [] };

export function answer(problems: readonly string[], unknowns: readonly string[] = []): Answer {
  const verdict = problems.length > 0 ? "problem" : unknowns.length > 0 ? "unknown" : "fine";
  return { verdict, reasons: [...new Set([...problems, ...unknowns])] };
}

/** The worst of some answers, with the reasons of them all. */
export function together(answers: readonly Answer[]): Answer {
  const of = (wanted: Verdict) => answers.flatMap(({ verdict, reasons }) => (verdict === wanted ? reasons : []));
  return answer(of("problem"), of("unknown"));
}
