import type { Secret } from "kubernetes-types/core/v1";
import { kinds } from "../../base/kubernetes/kinds";
import { type ClusterRef, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { secretNames, tenantLabels } from "../../base/kubernetes/names";
import type { Profile } from "../platform/profile";

/** The secrets that a worker's machine config holds. */
export interface Tokens {
  /** Presented to the signer, for a Talos API certificate. */
  readonly token: string;
  /** Presented to the tenant's API server, for a kubelet certificate. */
  readonly bootstrapToken: string;
  readonly clusterId: string;
  readonly clusterSecret: string;
}

export const tokenNames = ["token", "bootstrapToken", "clusterId", "clusterSecret"] as const;

/** What `render` shows, and what template names are hashed over. */
export const tokenPlaceholders: Tokens = {
  token: "<secret:token>",
  bootstrapToken: "<secret:bootstrapTokenId>.<secret:bootstrapTokenSecret>",
  clusterId: "<secret:clusterId>",
  clusterSecret: "<secret:clusterSecret>",
};

interface Format {
  readonly pattern: RegExp;
  readonly expected: string;
  /** The random letters and digits to ask for. */
  readonly alphabet: { readonly length: number; readonly upper: boolean };
  fromRandom(random: string): string;
}

const token: Format = {
  pattern: /^[a-z0-9]{6}\.[a-z0-9]{16}$/,
  expected: "6 lower-case letters or digits, a dot, and 16 more",
  alphabet: { length: 22, upper: false },
  fromRandom: (random) => `${random.slice(0, 6)}.${random.slice(6)}`,
};

const identity: Format = {
  pattern: /^[\w+/-]{32,43}=?$/,
  expected: "32 letters or digits, or 32 bytes in base64",
  alphabet: { length: 32, upper: true },
  fromRandom: (random) => random,
};

export const tokenFormats: Record<keyof Tokens, Format> = {
  token,
  bootstrapToken: token,
  clusterId: identity,
  clusterSecret: identity,
};

/** The message never quotes the value. */
export function tokenProblem(name: keyof Tokens, value: unknown): string | undefined {
  const { pattern, expected } = tokenFormats[name];
  return typeof value === "string" && pattern.test(value) ? undefined : `The value is malformed. Give ${expected}.`;
}

export function splitBootstrapToken(bootstrapToken: string): { id: string; secret: string } {
  const [id = "", secret = ""] = bootstrapToken.split(".");
  return { id, secret };
}

export function secretsManifest(cluster: ClusterRef, profile: Profile, tokens: Tokens): Manifest<Secret> {
  const { id, secret } = splitBootstrapToken(tokens.bootstrapToken);
  const labels = { ...profile.identityLabels(cluster), ...tenantLabels(cluster) };
  return manifest(
    kinds.Secret,
    { name: secretNames(cluster).talos, namespace: cluster.namespace, labels },
    { type: "Opaque", stringData: { ...tokens, bootstrapTokenId: id, bootstrapTokenSecret: secret } },
  );
}
