/**
 * One command at a time may write to an environment, which is a root stack with its shards on one management cluster.
 * Pulumi's own lock covers one run of one stack, and a command is many runs with other writes between them.
 */
import { AsyncLocalStorage } from "node:async_hooks";
import { userInfo } from "node:os";
import { kinds } from "../../components/base/kubernetes/kinds";
import { keys } from "../../components/base/kubernetes/names";
import { shortHash } from "../../components/base/values/canonical";
import type { LiveCluster } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import { isAbandoned, LeaseHeld, LeaseLost, withLease } from "../../components/live/lease";
import { CannotRun } from "../common/outcome";
import type { Reporting } from "../common/progress";
import { shortName, type StackTarget } from "./target";

/** It depends on no fleet file, since two branches must meet at one lock, and `prune` may have no files. */
const namespace = "default";

/** A label on each Lease of an environment, and the annotations that describe its holder. */
const lockKeys = {
  environment: "talos-fleet/lock",
  user: "talos-fleet/user",
  command: "talos-fleet/command",
  /** The stacks that it is confined to, with commas between. Without it, the whole environment is held. */
  only: "talos-fleet/only",
};

export type Environment = Pick<StackTarget, "project" | "stack" | "live">;

export interface LockRequest extends Reporting {
  /** As it follows `talos-fleet`, without its arguments. */
  readonly command: string;
  /** The only stacks that are written. Commands that name different ones may run at once. */
  readonly only?: readonly string[];
}

export interface LockHolder {
  readonly user: string;
  /** `<host> (pid <number>)`. */
  readonly process: string;
  readonly command: string;
  /** An RFC 3339 time. */
  readonly since: string;
}

/** Another command is writing to the environment. Nothing was changed. */
export class Locked extends CannotRun {
  constructor(
    environment: string,
    readonly holder: LockHolder,
  ) {
    super(
      `${environment} is locked: ${holder.user} has been running \`talos-fleet ${holder.command}\` on ${holder.process} ` +
        `since ${holder.since}. Nothing was changed. Wait for it to end. If it was killed, its lock expires within a minute.`,
    );
  }
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a number that has no name.
    return `user ${process.getuid?.()}`;
  }
}

function holderOf({ lease, holder, since }: LeaseHeld): LockHolder {
  const plain = (text = "unknown") => text.replace(/\p{Cc}/gu, " ").slice(0, 200);
  const { annotations = {} } = lease.metadata;
  const only = annotations[lockKeys.only];
  return {
    user: plain(annotations[lockKeys.user]),
    process: plain(holder),
    command: plain(annotations[lockKeys.command]) + (only ? ` --only ${plain(only)}` : ""),
    since: since.replace(/\.\d+Z$/, "Z"),
  };
}

/** Each command makes its Lease before it looks for others, so of two that overlap, at least one sees the other. */
async function refuseOverlap(live: LiveCluster, id: string, own: string, only?: readonly string[]): Promise<void> {
  for (const lease of await live.list(kinds.Lease, namespace, { [lockKeys.environment]: id })) {
    const theirs = lease.metadata.annotations?.[lockKeys.only]?.split(",");
    if (lease.metadata.name === own || (only && theirs && !only.some((stack) => theirs.includes(stack)))) continue;
    // Deleting it tells a holder that was only paused to stop.
    if (!isAbandoned(lease) || !(await live.deleteIfUnchanged(lease))) throw new LeaseHeld(lease);
  }
}

/** The environments that the calling code has locked, by their `project/stack`. */
const entered = new AsyncLocalStorage<readonly string[]>();

/**
 * Runs `work` while no other command writes to the environment. A call from within such work just runs.
 * @throws Locked if another command holds the lock.
 * @throws CannotRun if the lock is lost, which stops the work.
 */
export async function withEnvironmentLock<T>(
  { project, stack, live }: Environment,
  { command, only, onProgress }: LockRequest,
  work: () => Promise<T>,
): Promise<T> {
  const owner = `${project}/${shortName(stack)}`;
  const outer = entered.getStore() ?? [];
  if (outer.includes(owner)) return work();

  const id = shortHash(owner);
  const part = only?.toSorted().join(",");
  const name = `talos-fleet-lock-${id}${part ? `-${shortHash(part)}` : ""}`;
  const annotations = {
    [keys.owner]: owner,
    [lockKeys.user]: userName(),
    [lockKeys.command]: command,
    ...(part && { [lockKeys.only]: part }),
  };
  let started = false;
  const start = () => {
    started = true;
    return entered.run([...outer, owner], work);
  };
  try {
    return await withLease(live, { namespace, name, labels: { [lockKeys.environment]: id }, annotations }, async () => {
      await refuseOverlap(live, id, name, part ? only : undefined);
      return start();
    });
  } catch (error) {
    if (error instanceof LeaseLost) {
      throw new CannotRun(
        `It lost the lock of ${owner}, and stopped. ${error.message} Run it again once no other command is at work.`,
        { cause: error },
      );
    }
    if (started) throw error;
    if (error instanceof LeaseHeld) throw new Locked(owner, holderOf(error));
    if (!(error instanceof ClusterError && error.status === 403)) throw error;
  }
  // The role that release 0.1.0 documented has no right to Leases.
  onProgress?.(
    `warning: This runs without the lock of ${owner}, so nothing keeps another command from writing at the same time. ` +
      `Grant get, list, create, patch and delete on leases.coordination.k8s.io in the namespace ${namespace}.`,
  );
  return start();
}
