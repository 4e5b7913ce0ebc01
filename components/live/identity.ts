/** Reads a running tenant's identity from the management cluster. */
import { loadAll } from "js-yaml";
import type { Secret } from "kubernetes-types/core/v1";
import { kinds } from "../base/kubernetes/kinds";
import type { ClusterRef } from "../base/kubernetes/manifest";
import { keys, secretNames } from "../base/kubernetes/names";
import type { Cluster } from "../model/cluster/cluster";
import type { JoinInputs } from "../model/identity/join";
import { tokenNames, type Tokens } from "../model/identity/tokens";
import { substrateOf } from "../model/substrate";
import { type LiveCluster, secretValue } from "./cluster";
import { readControlPlane } from "./endpoint";
import { stackOf } from "./objects";
import { podAnnotationsOf, signerCertificateOf } from "./signer-address";

/** @param owner If given, a Secret that another has written counts as absent. */
async function readSecret(live: LiveCluster, { namespace }: ClusterRef, name: string, owner?: string) {
  const secret = await live.get(kinds.Secret, { namespace, name });
  return owner === undefined || stackOf(secret) === owner ? secret : undefined;
}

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
    (await live.get(kinds.Service, { namespace: "kube-system", name: "kube-dns" }))?.spec?.clusterIP;
  const [service, resolver, talosCa, kubernetesCa] = await Promise.all([
    live.get(kinds.Service, cluster),
    cluster.platform.resolver ?? dnsAddress(),
    readSecret(live, cluster, names.talosCa),
    readSecret(live, cluster, names.kubernetesCa),
  ]);
  return {
    apiAddress: service && substrateOf(cluster).apiAddress(service),
    resolver,
    talosCa: talosCa?.data?.["tls.crt"],
    kubernetesCa: kubernetesCa?.data?.["ca.crt"],
  };
}

/** Undefined if the tenant has no Talos secrets, or none that `owner` has written. */
export async function readTokens(
  live: LiveCluster,
  cluster: ClusterRef,
  owner?: string,
): Promise<Partial<Tokens> | undefined> {
  const secret = await readSecret(live, cluster, secretNames(cluster).talos, owner);
  return secret && Object.fromEntries(tokenNames.map((name) => [name, secretValue(secret, name)]));
}

export interface SentToken {
  readonly token: string;
  readonly revoked: boolean;
}

/** Every bootstrap token that has been sent into the tenant, from the first generation. */
export async function readBootstrapTokens(
  live: LiveCluster,
  cluster: ClusterRef,
  owner?: string,
): Promise<SentToken[]> {
  const payload = await readSecret(live, cluster, secretNames(cluster).bootstrapTokens, owner);
  const secrets = loadAll(secretValue(payload, "objects.yaml") ?? "") as (Secret | null)[];
  return secrets.map((secret) => ({
    token: ["token-id", "token-secret"].map((key) => secret?.stringData?.[key]).join("."),
    revoked: secret?.stringData?.["usage-bootstrap-authentication"] !== "true",
  }));
}

/**
 * The revision of the signer's certificate to write on the control plane's pods, where a new value restarts them. A
 * revision that was issued to add an address has caused its own restart, so the pods then keep their present value.
 */
export async function readSignerRevision(live: LiveCluster, cluster: ClusterRef): Promise<number> {
  const revision = (await signerCertificateOf(live, cluster))?.status?.revision ?? 0;
  if (revision <= 1) return revision;
  const annotations = podAnnotationsOf(await readControlPlane(live, cluster));
  const addedAddress = revision === Number(annotations[keys.signerAddressesRevision]);
  return addedAddress ? Number(annotations[keys.signerRevision] ?? 1) : revision;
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
  "<stack>` (docs/guides/adopt.md). Otherwise choose another name.";
