/**
 * Encryption of a tenant's Secrets in its DataStore. One Secret holds a config for each mode, and never changes. The
 * mode picks the file, so that a change of mode restarts the API servers and each of them keeps the mode it began with.
 */
import type { Secret } from "kubernetes-types/core/v1";
import { kinds } from "../../base/kubernetes/kinds";
import { type ClusterRef, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { secretNames, tenantLabels } from "../../base/kubernetes/names";
import { canonicalJson } from "../../base/values/canonical";
import type { Attachment } from "./attachment";
import { valueOf } from "./flags/syntax";

/** The modes of a tenant that has a key. */
export type KeyMode = "DecryptOnly" | "Encrypt";

/** The name of the key's Stash, and the entry of the Secret that holds the key alone, as 32 bytes in base64. */
export const keyStash = "encryption-key";
export const keyEntry = "key";
export const keyPlaceholder = "<secret:encryptionKey>";

/** Every encrypted value in the DataStore starts with this, so the provider and the key's name can never change. */
const keyName = "talos-fleet-1";
export const ciphertextPrefix = `k8s:enc:secretbox:v1:${keyName}:`;

const flagName = "encryption-provider-config";
const directory = "/etc/kubernetes/at-rest";
const files: Record<KeyMode, string> = { DecryptOnly: "decrypt-only.json", Encrypt: "encrypt.json" };

/** The first provider writes, and each of them reads. */
const config = (...providers: object[]) =>
  canonicalJson({
    apiVersion: "apiserver.config.k8s.io/v1",
    kind: "EncryptionConfiguration",
    resources: [{ resources: ["secrets"], providers }],
  });

export function keySecret(cluster: ClusterRef, key = keyPlaceholder): Manifest<Secret> {
  const [cipher, clear] = [{ secretbox: { keys: [{ name: keyName, secret: key }] } }, { identity: {} }];
  const stringData = {
    [keyEntry]: key,
    [files.DecryptOnly]: config(clear, cipher),
    [files.Encrypt]: config(cipher, clear),
  };
  const metadata = { name: secretNames(cluster).atRest, namespace: cluster.namespace, labels: tenantLabels(cluster) };
  return manifest(kinds.Secret, metadata, { type: "Opaque", stringData });
}

export const encryptionAttachment = (cluster: ClusterRef, mode: KeyMode): Attachment => ({
  key: "encryption",
  off: "encryption.mode: None",
  flags: [`--${flagName}=${directory}/${files[mode]}`],
  directory,
  volume: { name: "at-rest-key", secret: { secretName: secretNames(cluster).atRest } },
});

/** The mode of an API server with these flags. `foreign` is a config of the user's own. */
export function modeOf(args: readonly string[] = []): KeyMode | "foreign" | undefined {
  const path = valueOf(args, flagName);
  if (path === undefined) return undefined;
  return (["DecryptOnly", "Encrypt"] as const).find((mode) => path === `${directory}/${files[mode]}`) ?? "foreign";
}

/** What a cluster shows of a tenant's API servers. */
export interface LiveEncryption {
  /** What the control plane was last given. */
  readonly applied?: KeyMode | "foreign";
  /** Whether no API server may still run without the key. */
  readonly isEverywhere: boolean;
}

/**
 * Why a change of mode would leave an API server with Secrets that it cannot read.
 * @param hasRun Whether the control plane has ever run.
 * @param live Undefined if the cluster is not asked. The mode that was last asked for then counts as rolled out.
 */
export function modeProblem(
  before: KeyMode | undefined,
  after: KeyMode | undefined,
  hasRun: boolean,
  live: LiveEncryption = { applied: before, isEverywhere: true },
): string | undefined {
  const { applied, isEverywhere } = live;
  if (!after) {
    return (before ?? (applied === "foreign" ? undefined : applied))
      ? "encryption.mode: None would take away the key, and any Secret that was encrypted could never be read again. " +
          "To stop encrypting, set DecryptOnly."
      : undefined;
  }
  if (applied === "foreign") {
    return (
      `encryption.mode: ${after} would replace the tenant's own --${flagName}, and what that has encrypted could not ` +
      "be read. Keep the flag and set None, or first decrypt every Secret and remove the flag in a run of its own."
    );
  }
  if (after === "DecryptOnly" || applied === "Encrypt" || !hasRun) return undefined;
  if (!applied) {
    return (
      "encryption.mode: None cannot become Encrypt in one step, because the old API servers serve until the new ones " +
      "are ready, and could not read what those write. Apply DecryptOnly first, and then Encrypt."
    );
  }
  return isEverywhere
    ? undefined
    : "encryption.mode: Encrypt has to wait, because some API servers have not yet restarted with the key. Run again " +
        "once `talos-fleet status` shows the control plane ready.";
}
