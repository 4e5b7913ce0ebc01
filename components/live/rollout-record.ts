/** The ConfigMap in which an environment's rollouts keep their waves, so that any machine can go on with them. */
import { kinds } from "../base/kubernetes/kinds";
import { manifest } from "../base/kubernetes/manifest";
import { keys } from "../base/kubernetes/names";
import { shortHash } from "../base/values/canonical";
import { type WaveRecord, waveRecordSchema } from "../model/rollout/record";
import type { LiveCluster } from "./cluster";

const recordLabel = "talos-fleet/rollout-record";

/** Beside the environment's lock, which needs no fleet file either. */
const namespace = "default";

const addressOf = (owner: string) => ({ namespace, name: `talos-fleet-rollout-${shortHash(owner)}` });

/** Undefined for a text that someone has left in another form. */
function parsed(text: string | undefined): unknown {
  try {
    return JSON.parse(text ?? "");
  } catch {
    return undefined;
  }
}

const wavesIn = (text: string | undefined) => waveRecordSchema.array().safeParse(parsed(text)).data ?? [];

export interface RolloutRecord {
  /** The oldest first. */
  readonly waves: readonly WaveRecord[];
  /** What `rollout` has noted of the last wave, in a form of its own. */
  readonly notes?: unknown;
}

/** @param owner The environment, as `project/stack`. */
export async function readRolloutRecord(live: LiveCluster, owner: string): Promise<RolloutRecord> {
  const { data } = (await live.get(kinds.ConfigMap, addressOf(owner))) ?? {};
  return { waves: wavesIn(data?.waves), notes: parsed(data?.notes) };
}

/** The waves of one environment, or of all on this cluster, the oldest first. */
export async function readWaves(live: LiveCluster, owner?: string): Promise<readonly WaveRecord[]> {
  if (owner !== undefined) return (await readRolloutRecord(live, owner)).waves;
  const records = await live.list(kinds.ConfigMap, namespace, { [recordLabel]: "true" });
  return records.flatMap(({ data }) => wavesIn(data?.waves)).sort((a, b) => a.startedAt.localeCompare(b.startedAt));
}

/** Half of what a ConfigMap holds. The oldest waves make room. */
const mostBytes = 500_000;

/** The caller holds the environment's lock. */
export async function writeRolloutRecord(live: LiveCluster, owner: string, record: RolloutRecord): Promise<void> {
  let bytes = 0;
  const dropped = record.waves.findLastIndex((wave) => (bytes += Buffer.byteLength(JSON.stringify(wave))) > mostBytes);
  const data = { waves: JSON.stringify(record.waves.slice(dropped + 1)), notes: JSON.stringify(record.notes ?? null) };
  const address = addressOf(owner);
  if (await live.get(kinds.ConfigMap, address)) return live.patch(kinds.ConfigMap, address, { data });
  const metadata = { ...address, labels: { [recordLabel]: "true" }, annotations: { [keys.owner]: owner } };
  await live.create(manifest(kinds.ConfigMap, metadata, { data }));
}
