/** Decides, key by key, what turns a tenant's present data into the archive's. */
import { type Etcd, type KeyChange, sizeOf, type StoredKey } from "../../components/live/etcd";
import type { ArchivedKey } from "../backup/format";
import { withProgress } from "../backup/progress";
import type { OnProgress } from "../common/progress";

/** What does not go back in time. */
export interface Present {
  /** The Nodes of the Machines that exist. */
  readonly nodes: ReadonlySet<string>;
  /** The ClusterRoleBindings through which the fleet grants access. */
  readonly bindings: ReadonlySet<string>;
  /** Whether the encryption keys are replaced, so that an encrypted value of today could not be read afterwards. */
  readonly otherEncryptionKeys?: boolean;
  /** A key that is no newer than this is written again, even if its value is right. */
  readonly aboveRevision?: number;
}

export interface Difference {
  readonly action: "add" | "overwrite" | "delete";
  readonly name: string;
  readonly wanted?: ArchivedKey;
}

/** Cluster API replaces a Machine at once if its Node is missing, and a kubelet registers only when it starts. */
const ofNode = /^(?:minions|csinodes|leases\/kube-node-lease|cilium\.io\/ciliumnodes)\/([^/]+)$/;

/** These say where the API servers run, and where volumes are attached. */
const ofTheWorld = /^(?:masterleases|peerserverleases|volumeattachments)\//;

/** A revoked token must not work again for a moment. Cluster API sends the tenant's own again. */
const bootstrapToken = /^secrets\/kube-system\/bootstrap-token-/;

const isEncrypted = ({ value }: StoredKey) => value.toString("latin1", 0, 8) === "k8s:enc:";

/** The key as it should be afterwards. */
function outcomeOf(name: string, archived: ArchivedKey | undefined, stored: StoredKey | undefined, present: Present) {
  if (bootstrapToken.test(name)) return undefined;
  const kept = stored && !(present.otherEncryptionKeys && isEncrypted(stored)) ? "kept" : undefined;
  const node = ofNode.exec(name)?.[1];
  if (node !== undefined) return kept ?? (present.nodes.has(node) ? archived : undefined);
  const binding = /^clusterrolebindings\/(.+)/.exec(name)?.[1];
  return ofTheWorld.test(name) || (binding !== undefined && present.bindings.has(binding)) ? kept : archived;
}

const isAsArchived = (stored: StoredKey, archived: ArchivedKey, { aboveRevision = 0 }: Present) =>
  stored.value.equals(archived.value) &&
  (stored.lease === undefined) === (archived.ttl === undefined) &&
  stored.revision >= Math.max(archived.revision, aboveRevision + 1);

/**
 * Walks both lists in step. A key that is right is left alone, so watchers hear only of what changed, etcd grows by no
 * more than that, and a second run does only what the first did not.
 */
export async function* differences(
  archivedKeys: AsyncGenerator<ArchivedKey, void>,
  storedKeys: AsyncGenerator<StoredKey, void>,
  present: Present,
): AsyncGenerator<Difference> {
  const next = async <Key>(keys: AsyncGenerator<Key, void>) => (await keys.next()).value as Key | undefined;
  try {
    let [left, right] = [await next(archivedKeys), await next(storedKeys)];
    while (left ?? right) {
      const name = left && (!right || left.name <= right.name) ? left.name : right!.name;
      const archived = left?.name === name ? left : undefined;
      const stored = right?.name === name ? right : undefined;
      const wanted = outcomeOf(name, archived, stored, present);
      if (!wanted) {
        if (stored) yield { action: "delete", name };
      } else if (wanted !== "kept" && !(stored && isAsArchived(stored, wanted, present))) {
        yield { action: stored ? "overwrite" : "add", name, wanted };
      }
      if (archived) left = await next(archivedKeys);
      if (stored) right = await next(storedKeys);
    }
  } finally {
    await archivedKeys.return();
  }
}

/** Passes keys on, and adds the name of each Node among them to a set. */
export async function* notingNodes<Key extends { readonly name: string }>(
  keys: AsyncIterable<Key>,
  nodes: Set<string>,
): AsyncGenerator<Key, void> {
  for await (const key of keys) {
    if (key.name.startsWith("minions/")) nodes.add(key.name.slice("minions/".length));
    yield key;
  }
}

export type ResourceChanges = { readonly resource: string } & Record<Difference["action"], number>;

/** The keys of a custom resource start with its group. */
function resourceOf(name: string): string {
  const [first = "", second = ""] = name.split("/");
  if (first.includes(".")) return `${second}.${first}`;
  return first === "minions" ? "nodes" : first;
}

export async function tally(found: AsyncIterable<Difference>): Promise<{ changes: ResourceChanges[]; bytes: number }> {
  const changes = new Map<string, ResourceChanges>();
  let bytes = 0;
  for await (const { action, name, wanted } of found) {
    const resource = resourceOf(name);
    if (!changes.has(resource)) changes.set(resource, { resource, add: 0, overwrite: 0, delete: 0 });
    changes.get(resource)![action]++;
    bytes += wanted ? sizeOf(wanted) : 0;
  }
  return { changes: [...changes.values()], bytes };
}

/** A lease is handed out only in the first minute of its life, and lives for at least two. */
const minute = 60;

/**
 * A key that had a lease gets a new one for the time that it had left, rounded up. The old lease's ID is not used, since
 * it may be another tenant's by now.
 */
async function* withLeases(etcd: Etcd, found: AsyncIterable<Difference>): AsyncGenerator<KeyChange> {
  const leases = new Map<number, { id: string; granted: number }>();
  for await (const { name, wanted } of found) {
    const seconds = wanted?.ttl === undefined ? undefined : minute * (1 + Math.max(1, Math.ceil(wanted.ttl / minute)));
    if (seconds && Date.now() - (leases.get(seconds)?.granted ?? 0) > minute * 1000) {
      leases.set(seconds, { granted: Date.now(), id: await etcd.grant(seconds) });
    }
    yield { name, value: wanted?.value, lease: seconds ? leases.get(seconds)!.id : undefined };
  }
}

/** Nothing else may write under the prefix meanwhile. */
export function writeKeys(
  etcd: Etcd,
  prefix: string,
  archived: AsyncGenerator<ArchivedKey, void>,
  present: Present,
  onProgress?: OnProgress,
): Promise<void> {
  const changes = withLeases(etcd, differences(archived, etcd.read(prefix), present));
  return etcd.write(prefix, withProgress("Wrote", changes, onProgress));
}
