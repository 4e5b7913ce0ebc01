import type { Report } from "../report";
import type { Workshop } from "../workshop";

export interface Bench {
  readonly workshop: Workshop;
  readonly report: Report;
  /** No round of a comparison starts after it has taken this long. */
  readonly repeatSeconds: number;
  /** The mean number of tenants in a shard. */
  readonly shardSize: number;
}

/** One line of the table of targets. */
export interface Row {
  /** The numbers of tenants that the target is stated for. */
  readonly sizes: readonly number[];
  /** Does the work that is not timed, and returns the work that is. It is called for each size in turn. */
  prepare(bench: Bench, tenants: number): Promise<Measurement> | Measurement;
}

export type Measurement = () => Promise<void>;
