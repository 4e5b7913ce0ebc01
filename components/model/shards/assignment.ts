/** Which stack holds which tenant. Both the hash and the names are a stored format. */
import type { ClusterRef } from "../../base/kubernetes/manifest";
import { tenantId } from "../../base/kubernetes/names";
import { sha256 } from "../../base/values/canonical";

/**
 * Jump consistent hashing (Lamping and Veach). A key's bucket depends on no other key. Adding a bucket moves an even
 * share of keys into it, and moves none between the old buckets.
 */
function bucketOf(key: string, buckets: number): number {
  let state = BigInt(`0x${sha256(key).slice(0, 16)}`);
  let bucket = 0;
  for (let next = 0; next < buckets;) {
    bucket = next;
    state = BigInt.asUintN(64, state * 2862933555777941757n + 1n);
    next = Math.floor((bucket + 1) * (2 ** 31 / (Number(state >> 33n) + 1)));
  }
  return bucket;
}

/** Undefined for a tenant of the fleet's own stack. */
export function shardOf(tenant: ClusterRef, named: string | number | undefined, count: number): string | undefined {
  if (named !== undefined) return String(named);
  return count > 0 ? String(bucketOf(tenantId(tenant), count)) : undefined;
}

const separator = ".shard-";

/** @param root The fleet's own stack, which holds the catalog. */
export const stackName = (root: string, shard: string | undefined): string =>
  shard === undefined ? root : `${root}${separator}${shard}`;

export function parseStackName(stack: string): { root: string; shard?: string } {
  const at = stack.lastIndexOf(separator);
  return at > 0 ? { root: stack.slice(0, at), shard: stack.slice(at + separator.length) } : { root: stack };
}
