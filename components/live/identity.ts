/** Reads a running tenant's identity from the management cluster. */
import { loadAll } from "js-yaml";
import type { Cluster } from "../model/cluster/cluster";
import { type LiveCluster, secretValue } from "./cluster";
import { substrateOf } from "../model/substrate";
import { dig, digText } from "../base/values/data";
import { kinds } from "../values/kinds";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { secretNames } from "../base/kubernetes/names";
import type { JoinInputs } from "../model/identity/join";
import { tokenNames, type Tokens } from "../model/identity/tokens";

const readSecret = (live: LiveCluster, { namespace }: ClusterRef, name: string) =>
  live.get(kinds.Secret, { namespace, name });

/** Where each run-time input is read from, for messages. */
export function joinSources(cluster: ClusterRef): Record<keyof JoinInputs, string> {
  const { talosCa, kubernetesCa } = secretNames(cluster);
  return {
    apiAddress: `the address of Service ${cluster.namespace}/${cluster.name}`,
    resolver: "Service kube-system/kube-dns",
    talosCa: `the certificate in Secret ${cluster.namespace}/${talosCa}`,
    kubernetesCa: `the certificate in Secret ${cluster.namespace}/${kubernetesCa}`,
  };
}

/** Whatever exists so far. Both Secrets also hold a CA's private key, which goes no further than this function. */
export async function readJoinInputs(live: LiveCluster, cluster: Cluster): Promise<Partial<JoinInputs>> {
  const names = secretNames(cluster);
  const dnsAddress = async () =>
    digText(await live.get(kinds.Service, { namespace: "kube-system", name: "kube-dns" }), "spec", "clusterIP");
  const [service, resolver, talosCa, kubernetesCa] = await Promise.all([
    live.get(kinds.Service, cluster),
    cluster.platform.resolver ?? dnsAddress(),
    readSecret(live, cluster, names.talosCa),
    readSecret(live, cluster, names.kubernetesCa),
  ]);
  return {
    apiAddress: service && substrateOf(cluster).apiAddress(service),
    resolver,
    talosCa: digText(talosCa, "data", "tls.crt"),
    kubernetesCa: digText(kubernetesCa, "data", "ca.crt"),
  };
}

/** Undefined if the tenant has no Talos secrets. */
export async function readTokens(live: LiveCluster, cluster: ClusterRef): Promise<Partial<Tokens> | undefined> {
  const secret = await readSecret(live, cluster, secretNames(cluster).talos);
  return secret && Object.fromEntries(tokenNames.map((name) => [name, secretValue(secret, name)]));
}

export interface SentToken {
  readonly token: string;
  readonly revoked: boolean;
}

/** Every bootstrap token that has been sent into the tenant, from the first generation. */
export async function readBootstrapTokens(live: LiveCluster, cluster: ClusterRef): Promise<SentToken[]> {
  const payload = await readSecret(live, cluster, secretNames(cluster).bootstrapTokens);
  return loadAll(secretValue(payload, "objects.yaml") ?? "").map((secret) => ({
    token: ["token-id", "token-secret"].map((key) => digText(secret, "stringData", key)).join("."),
    revoked: digText(secret, "stringData", "usage-bootstrap-authentication") !== "true",
  }));
}

/** How many times cert-manager has issued the signer's certificate. */
export async function readSignerRevision(live: LiveCluster, cluster: ClusterRef): Promise<number> {
  const certificate = await live.get(kinds.Certificate, { ...cluster, name: secretNames(cluster).signer });
  return Number(dig(certificate, "status", "revision") ?? 0);
}

/** Why a stack that has no secrets for this tenant may not make them. The message never quotes one. */
export async function foreignSecretsProblem(
  live: LiveCluster,
  cluster: ClusterRef,
  seed: Partial<Tokens>,
): Promise<string | undefined> {
  const tokens = await readTokens(live, cluster);
  const differing = tokenNames.filter((name) => tokens?.[name] !== undefined && tokens[name] !== seed[name]);
  if (differing.length === 0) return undefined;
  return (
    `Secret ${cluster.namespace}/${secretNames(cluster).talos} exists, but this stack does not know it, and new values ` +
    `for ${differing.join(", ")} would lock every worker out. ${adoptRemedy}`
  );
}

export const adoptRemedy =
  "If the tenant is Cozystack's or this stack's state was lost, run `talos-fleet adopt <namespace>/<name> --stack " +
  "<stack>` (docs/adopt.md). Otherwise choose another name.";
