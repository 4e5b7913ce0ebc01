import { type KeyChange, sizeOf } from "../../components/live/etcd";
import { counted } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import type { Totals } from "./format";

const step = 64 * 2 ** 20;

export const mebibytes = (bytes: number): string => `${(bytes / 2 ** 20).toFixed(1)} MiB`;

export const amountOf = ({ keys, bytes }: Totals): string => `${counted(keys, "key")} (${mebibytes(bytes)})`;

/** Passes keys on, and says how far it has come after every 64 MiB. */
export async function* withProgress<Key extends KeyChange>(
  verb: string,
  keys: AsyncIterable<Key>,
  onProgress?: OnProgress,
): AsyncGenerator<Key> {
  const totals = { keys: 0, bytes: 0 };
  let next = step;
  for await (const key of keys) {
    yield key;
    totals.keys++;
    totals.bytes += sizeOf(key);
    if (totals.bytes < next) continue;
    next += step;
    onProgress?.(`${verb} ${amountOf(totals)} so far.`);
  }
}
