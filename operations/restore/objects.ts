/** Decides which of an archive's Secrets and ConfigMaps are written, and writes them. */
import { isDeepStrictEqual } from "node:util";
import type { Labels } from "../../components/base/kubernetes/common";
import { kinds } from "../../components/base/kubernetes/kinds";
import { type ClusterRef, manifest } from "../../components/base/kubernetes/manifest";
import { secretNames } from "../../components/base/kubernetes/names";
import { definedEntries } from "../../components/base/values/data";
import type { LiveCluster } from "../../components/live/cluster";
import type { Found } from "../../components/live/objects";
import type { ControlPlane } from "../../components/model/control-plane/resolve";
import type { Header, SavedObject } from "../backup/format";
import { encryptionConfig, kamajiKeys, mounted, named, readObject, secretNamed } from "../backup/objects";

export interface ObjectWrite {
  readonly wanted: SavedObject;
  /** Absent if the object is created. */
  readonly existing?: Found<"Secret" | "ConfigMap">;
}

/** A token that the fleet has rotated since is left out, and the stack makes a new one. */
function talosSecrets({ cluster }: ControlPlane, header: Header): SavedObject | undefined {
  const saved = header.objects.find(named(secretNamed(secretNames(cluster).talos)));
  if (!saved) return undefined;
  const ifCurrent = (generation: keyof Header["running"]["tokens"], key: string) =>
    header.running.tokens[generation] === cluster.tokens[generation] ? saved.data?.[key] : undefined;
  const data = definedEntries({
    clusterId: saved.data?.clusterId,
    clusterSecret: saved.data?.clusterSecret,
    token: ifCurrent("talosGeneration", "token"),
    bootstrapToken: ifCurrent("bootstrapGeneration", "bootstrapToken"),
  });
  return { ...saved, data };
}

const sameData = (saved: SavedObject, existing: Found<"Secret" | "ConfigMap">) =>
  isDeepStrictEqual(saved.data ?? {}, existing.data ?? {});

/**
 * The keys that the data depends on become the archive's. The rest are only put back where they are missing, and a tenant
 * that runs keeps the Talos identity that its workers hold, and the encryption key that its stack holds. Anyone can make
 * an archive for a public key, so only names that the tenant uses are written.
 */
export async function objectWrites(
  live: LiveCluster,
  controlPlane: ControlPlane,
  header: Header,
  isGone: boolean,
): Promise<ObjectWrite[]> {
  const { cluster } = controlPlane;
  const talosCa = isGone ? secretNamed(secretNames(cluster).talosCa) : undefined;
  const encryption = controlPlane.encryption && !isGone ? undefined : encryptionConfig(controlPlane);
  const needed = [...kamajiKeys(cluster), encryption, talosCa].filter((name) => name !== undefined);
  const used = [...needed, ...mounted(controlPlane)];
  const candidates = used
    .filter((name, index) => used.findIndex(named(name)) === index)
    .map((name) => header.objects.find(named(name)));
  const writes: ObjectWrite[] = [];
  for (const wanted of [...candidates, isGone ? talosSecrets(controlPlane, header) : undefined]) {
    const existing = wanted && (await readObject(live, cluster, wanted));
    if (!wanted || (existing && !needed.some(named(wanted)))) continue;
    // The garbage collector would delete an object whose owner is gone.
    const isDoomed = isGone && kamajiKeys(cluster).some(named(wanted)) && existing?.metadata.ownerReferences;
    if (!existing || isDoomed || !sameData(wanted, existing)) writes.push({ wanted, existing });
  }
  return writes;
}

/** As a merge patch, in which null removes a key. */
const inPlaceOf = (old: Labels = {}, wanted: Labels = {}) => ({
  ...Object.fromEntries(Object.keys(old).map((key) => [key, null])),
  ...wanted,
});

export async function writeObjects(
  live: LiveCluster,
  tenant: ClusterRef,
  writes: readonly ObjectWrite[],
  isGone: boolean,
): Promise<void> {
  const { namespace } = tenant;
  const { talosCa, signer } = secretNames(tenant);
  for (const { wanted, existing } of writes) {
    const { kind, name, type, labels, annotations, data, binaryData } = wanted;
    // cert-manager would keep a certificate that another CA has signed.
    if (name === talosCa) await live.delete(kinds.Secret, { namespace, name: signer });
    if (existing && !isGone) {
      await live.patch(existing, existing.metadata, {
        metadata: { annotations },
        data: inPlaceOf(existing.data, data),
      });
      continue;
    }
    if (existing) await live.delete(existing, existing.metadata);
    const metadata = { namespace, name, labels, annotations };
    await live.create(
      kind === "Secret"
        ? manifest(kinds.Secret, metadata, { type, data })
        : manifest(kinds.ConfigMap, metadata, { data, binaryData }),
    );
  }
}
