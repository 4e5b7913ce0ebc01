/**
 * The Leases under which the calling code runs. They follow its asynchronous calls, so that whatever writes can stop
 * when one is lost, without being handed it.
 */
import { AsyncLocalStorage } from "node:async_hooks";

const lost = new AsyncLocalStorage<AbortSignal | undefined>();

/** Is aborted once any of the caller's Leases is lost. Undefined if it holds none. */
export const leaseSignal = (): AbortSignal | undefined => lost.getStore();

/** @throws LeaseLost if one of the caller's Leases is lost. */
export const requireLeases = (): void => leaseSignal()?.throwIfAborted();

/** @param signal Is aborted when the Lease is lost. */
export function underLease<T>(signal: AbortSignal, work: () => T): T {
  const outer = leaseSignal();
  return lost.run(outer ? AbortSignal.any([outer, signal]) : signal, work);
}

/** For the upkeep of a Lease, which goes on when another is lost. */
export const apartFromLeases = <T>(work: () => T): T => lost.run(undefined, work);
