import type { Races } from "../races";
import type { Report } from "../report";
import type { Workshop } from "../workshop";

export interface Bench {
  readonly workshop: Workshop;
  readonly report: Report;
  /** The comparisons that need empty clusters. Rows enter them, and they are run after all else. */
  readonly races: Races;
  /** No round of a comparison starts after it has taken this long. */
  readonly repeatSeconds: number;
  /** The mean number of tenants in a shard. */
  readonly shardSize: number;
}

/** One line of the table of targets. */
export interface Row {
  /** The sizes that the target is stated for: numbers of tenants, for `backup` one tenant's mebibytes, or for `impact` hosts. */
  readonly sizes: readonly number[];
  /** Does the work that is not timed, and returns the work that is, unless a race does that. It is called for each size. */
  prepare(bench: Bench, tenants: number): Promise<Measurement> | Measurement | undefined;
}

export type Measurement = () => Promise<void>;
