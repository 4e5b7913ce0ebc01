/** A lock on the management cluster, which frees itself when its holder is killed. */
import { hostname } from "node:os";
import { kinds } from "../base/kubernetes/kinds";
import type { Address, LiveObject } from "../base/kubernetes/live-object";
import { manifest, type Metadata } from "../base/kubernetes/manifest";
import type { LiveCluster } from "./cluster";
import { ClusterError, ifReadable, unreadable } from "./errors";
import { apartFromLeases, underLease } from "./held-leases";
import type { Found } from "./objects";
import { hasEnded } from "./processes";

const lifeSeconds = 60;
const renewalSeconds = 5;
/** A holder that cannot renew stops well before anyone may take its place. */
const patienceSeconds = 45;

/** The Lease's address, with any labels and annotations that tell others what it is for. */
export type LeaseMetadata = Address & Pick<Metadata, "labels" | "annotations">;

export class LeaseHeld extends Error {
  /** `<host> (pid <number>)`. */
  readonly holder: string;
  readonly since: string;

  constructor(readonly lease: Found<"Lease">) {
    super(`It has been held by ${holderOf(lease)} since ${lease.spec?.acquireTime}.`);
    this.holder = holderOf(lease);
    this.since = lease.spec?.acquireTime ?? "";
  }
}

/** It is no `ClusterError`, so that nothing takes it for a passing failure and goes on. */
export class LeaseLost extends Error {}

/** The API server wants six digits after the seconds. */
const now = () => new Date().toISOString().replace("Z", "000Z");

const holderOf = (lease: Found<"Lease">) => lease.spec?.holderIdentity ?? "";

export function isAbandoned(lease: Found<"Lease">): boolean {
  const [, host, pid] = /^(\S+) \(pid (\d+)\)$/.exec(holderOf(lease)) ?? [];
  const renewed = Date.parse(lease.spec?.renewTime ?? "");
  const expires = renewed + 1000 * Number(lease.spec?.leaseDurationSeconds);
  return !(Date.now() < expires) || (host !== undefined && hasEnded(host, Number(pid)));
}

async function take(live: LiveCluster, metadata: LeaseMetadata): Promise<LiveObject> {
  const holderIdentity = `${hostname()} (pid ${process.pid})`;
  for (;;) {
    const held = await live.get(kinds.Lease, metadata);
    if (held && !isAbandoned(held)) throw new LeaseHeld(held);
    if (held) await live.deleteIfUnchanged(held);
    const spec = { holderIdentity, leaseDurationSeconds: lifeSeconds, acquireTime: now(), renewTime: now() };
    try {
      return await live.create(manifest(kinds.Lease, metadata, { spec }));
    } catch (error) {
      if (!(error instanceof ClusterError && error.status === 409)) throw error;
    }
  }
}

/** Renews a Lease until `release`. Whoever takes one over makes it anew, so it is ours while it has this UID. */
function keep(live: LiveCluster, address: Address, uid: string | undefined) {
  const loss = new AbortController();
  const lose = (how: string) => loss.abort(new LeaseLost(`The Lease ${address.namespace}/${address.name} ${how}.`));
  const ours = async () => {
    const lease = await live.get(kinds.Lease, address);
    return lease?.metadata.uid === uid ? lease : undefined;
  };
  let renewed = Date.now();
  /** Whether the last attempt has not succeeded, or not yet. After a pause of this process, one is made first. */
  let inDoubt = false;
  let renewal: Promise<unknown> | undefined;

  async function renew(): Promise<void> {
    const began = Date.now();
    inDoubt = true;
    if (!(await ours())) return lose("was deleted or taken over");
    await live.patch(kinds.Lease, address, { metadata: { uid }, spec: { renewTime: now() } });
    [renewed, inDoubt] = [began, false];
  }
  const timer = setInterval(() => {
    if (inDoubt && Date.now() - renewed > 1000 * patienceSeconds) lose(`could not be renewed for ${patienceSeconds} s`);
    renewal ??= ifReadable(renew()).finally(() => (renewal = undefined));
  }, 1000 * renewalSeconds);

  async function release(): Promise<void> {
    clearInterval(timer);
    await renewal;
    // A lease that cannot be released expires.
    const lease = await ifReadable(ours());
    if (lease && lease !== unreadable) await ifReadable(live.deleteIfUnchanged(lease));
  }
  return { signal: loss.signal, release };
}

/**
 * Once the Lease is lost, every request that `work` makes of a cluster throws.
 * @throws LeaseHeld if someone else is at work.
 * @throws LeaseLost in place of whatever `work` ends with, if the Lease was lost meanwhile.
 */
export async function withLease<T>(live: LiveCluster, metadata: LeaseMetadata, work: () => Promise<T>): Promise<T> {
  const { uid } = (await take(live, metadata)).metadata;
  const { signal, release } = apartFromLeases(() => keep(live, metadata, uid));
  try {
    return await underLease(signal, work).finally(() => signal.throwIfAborted());
  } finally {
    await apartFromLeases(release);
  }
}
