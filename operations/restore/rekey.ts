/**
 * A tenant that runs keeps its own encryption key, because its stack holds that for good. An archive from an earlier
 * life of the tenant has another, so its encrypted values are moved to the present key as they are written.
 */
import { tenantId } from "../../components/base/kubernetes/names";
import { type LiveCluster, secretValue } from "../../components/live/cluster";
import { readEncryption, readEncryptionKey } from "../../components/live/encryption";
import { ciphertextPrefix, keyEntry } from "../../components/model/control-plane/encryption";
import type { ArchivedKey } from "../backup/format";
import { named, ownKey } from "../backup/objects";
import { Refused } from "../change/draft";
import type { Archive } from "./archive";

export type KeySource = () => AsyncGenerator<ArchivedKey, void>;

const prefix = Buffer.from(ciphertextPrefix);
const nonceLength = 24;

/** The nonce stays, so that a second run finds the values that the first has written, and leaves them alone. */
export async function* rekeyed(keys: AsyncIterable<ArchivedKey>, from: string, to: string): ReturnType<KeySource> {
  const { xsalsa20poly1305 } = await import("@noble/ciphers/salsa.js");
  const box = (key: string, nonce: Buffer) => xsalsa20poly1305(Buffer.from(key, "base64"), nonce);
  for await (const key of keys) {
    if (!key.value.subarray(0, prefix.length).equals(prefix)) {
      yield key;
      continue;
    }
    const nonce = key.value.subarray(prefix.length, prefix.length + nonceLength);
    let clear: Uint8Array;
    try {
      clear = box(from, nonce).decrypt(key.value.subarray(prefix.length + nonceLength));
    } catch {
      throw new Refused([`The archive's own key does not decrypt its ${key.name}. Use another archive.`]);
    }
    yield { ...key, value: Buffer.concat([prefix, nonce, box(to, nonce).encrypt(clear)]) };
  }
}

/**
 * The archive's keys as the tenant's API servers can read them.
 * @throws Refused if the archive is encrypted, and the tenant runs without a key.
 */
export async function readableKeys(live: LiveCluster, archive: Archive, isGone: boolean): Promise<KeySource> {
  const { tenant, objects } = archive.header;
  const own = ownKey(tenant);
  const from = secretValue({ metadata: {}, ...objects.find(named(own)) }, keyEntry);
  if (isGone || !from) return () => archive.keys();
  const [to, servers] = await Promise.all([readEncryptionKey(live, tenant), readEncryption(live, tenant)]);
  if (!servers?.applied || servers.applied === "foreign") {
    throw new Refused([
      `The archive may hold encrypted Secrets, and ${tenantId(tenant)} runs without a key. First apply encryption.mode: DecryptOnly.`,
    ]);
  }
  if (!to) {
    throw new Refused([
      `Secret ${tenant.namespace}/${own.name} is missing, so no API server would start again. Put it back from state with ` +
        "`pulumi up --refresh`.",
    ]);
  }
  return from === to ? () => archive.keys() : () => rekeyed(archive.keys(), from, to);
}
