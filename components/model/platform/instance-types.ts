import Big from "big.js";
import { GiB } from "../../base/values/quantity";

export interface InstanceSize {
  readonly cores: Big;
  readonly memory: Big;
  /** Whether the type gives its VM a GPU. */
  readonly hasGpu?: boolean;
}

/** The one device of every type that has a GPU. */
export const instanceTypeGpu = "nvidia.com/A400";

/** Guest CPUs and GiB of memory by size. */
type Series = Record<string, readonly [number, number]>;

const large = (cores: number, gib: number, from = 0): Series =>
  Object.fromEntries(
    ["large", "xlarge", "2xlarge", "4xlarge", "8xlarge"]
      .map((size, step) => [size, [cores * 2 ** step, gib * 2 ** step]] as const)
      .slice(from),
  );

/** Each size has a twin that uses 1 GiB huge pages. */
const withHugePages = (series: Series): Series =>
  Object.fromEntries(Object.entries(series).flatMap(([size, value]) => [size, `${size}1gi`].map((n) => [n, value])));

const small: Series = { micro: [1, 1], small: [1, 2], medium: [1, 4] };
const general: Series = { nano: [1, 0.5], ...small, ...large(2, 8) };

/** The sizes of kubevirt/common-instancetypes. Reservations are computed from them, so none may ever change. */
const series: Record<string, Series> = {
  cx1: withHugePages({ medium: [1, 2], ...large(2, 4) }),
  d1: { ...general, "2xmedium": [2, 4] },
  gn1: large(2, 8, 1),
  m1: withHugePages(large(2, 16)),
  n1: { medium: [4, 4], ...large(4, 8) },
  o1: general,
  rt1: { ...small, ...large(2, 8) },
  u1: { ...general, "2xmedium": [2, 4] },
};

export const builtInInstanceTypes: ReadonlyMap<string, InstanceSize> = new Map(
  Object.entries(series).flatMap(([prefix, sizes]) =>
    Object.entries(sizes).map(([size, [cores, gib]]) => [
      `${prefix}.${size}`,
      { cores: new Big(cores), memory: GiB.times(gib), hasGpu: prefix === "gn1" },
    ]),
  ),
);
