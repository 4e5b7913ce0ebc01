/** How far a restore has come. It is kept in the tenant's namespace, so that a run on any machine can finish it. */
import { kinds } from "../../components/base/kubernetes/kinds";
import { type ClusterRef, manifest } from "../../components/base/kubernetes/manifest";
import type { LiveCluster } from "../../components/live/cluster";

/** An archive of data that a restore overwrites, and the machine that wrote it. */
export interface SavedData {
  readonly file: string;
  readonly host: string;
}

export interface Journal {
  /** The archive's path, for messages. */
  readonly file: string;
  /** Tells the archive from any other. */
  readonly digest: string;
  /** While `stopping`, the tenant's keys are untouched. While `writing`, they are a mix. */
  readonly stage: "stopping" | "writing" | "written";
  /** Whether the tenant was gone when the restore began. */
  readonly returns: boolean;
  /** The archive of the data that the tenant had before, and the machine that writes it while `stopping`. */
  readonly earlier?: SavedData;
  /** What unfinished restores saved before this one took over from them, oldest first. */
  readonly older?: readonly SavedData[];
  /** The generation that replaces the workers, if they must be replaced. */
  readonly credentialsGeneration?: number;
}

export const journalAddress = ({ namespace, name }: ClusterRef) => ({ namespace, name: `${name}-restore` });

const key = "talos-fleet-restore.json";

export async function readJournal(live: LiveCluster, tenant: ClusterRef): Promise<Journal | undefined> {
  const text = (await live.get(kinds.ConfigMap, journalAddress(tenant)))?.data?.[key];
  return text === undefined ? undefined : (JSON.parse(text) as Journal);
}

export async function writeJournal(live: LiveCluster, tenant: ClusterRef, journal: Journal): Promise<void> {
  const address = journalAddress(tenant);
  const data = { [key]: JSON.stringify(journal) };
  if (await readJournal(live, tenant)) await live.patch(kinds.ConfigMap, address, { data });
  else await live.create(manifest(kinds.ConfigMap, address, { data }));
}

export const closeJournal = (live: LiveCluster, tenant: ClusterRef): Promise<void> =>
  live.delete(kinds.ConfigMap, journalAddress(tenant));
