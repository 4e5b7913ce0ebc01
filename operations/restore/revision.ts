/** A resource version is an etcd revision. A client that has seen a higher one than etcd's hears of no change. */
import type { Etcd } from "../../components/live/etcd";
import type { Header } from "../backup/format";
import { Refused } from "../change/draft";

/** Each revision costs one write, and about 100 bytes until the next compaction. */
const mostRaised = 1_000_000;

export interface Raise {
  readonly from: number;
  readonly to: number;
}

/**
 * Works out how far etcd's revision must rise before the keys are written.
 * @param aboveRevision In place of the archive's.
 * @throws Refused if that is too far.
 */
export async function revisionRaise(
  etcd: Etcd,
  dataStore: string,
  { source }: Header,
  aboveRevision?: number,
): Promise<{ raise?: Raise; warning?: string }> {
  const { revision: from, clusterId } = await etcd.position();
  const to = aboveRevision ?? source.revision;
  if (to - from > mostRaised) {
    throw new Refused([
      `DataStore ${dataStore} is at revision ${from}, and the tenant's clients have seen ${to}. That is too far to raise ` +
        `by writing. Start that etcd from a snapshot of itself with \`etcdutl snapshot restore --bump-revision ` +
        `${to - from} --mark-compacted\`. Or pass --above-revision 0, and restart every client of the tenant afterwards.`,
    ]);
  }
  const isOther = clusterId !== source.clusterId || from < source.revision;
  const warning =
    `This is another etcd than the archive's, and resource versions go on from ${Math.max(from, to)}. Restart any ` +
    "client that watched the tenant on the old one and may have seen a higher version, or give that with --above-revision.";
  return { raise: from < to ? { from, to } : undefined, warning: isOther ? warning : undefined };
}
