/** Which tenants go together, in which order, and when. */
import { type NextWindow, nextWindow } from "../../components/model/maintenance/calendar";
import type { Maintenance } from "../../components/model/maintenance/resolve";
import { groupBy } from "../common/lists";
import type { PoolChange, TenantChange } from "../plan/model";
import type { Pace } from "./rings";

export interface Load {
  /** The VMs that are replaced in all. */
  readonly replaced: number;
  /** The most that are being replaced or deleted at one time. */
  readonly inFlight: number;
}

export interface Pending extends Load {
  readonly tenant: string;
  readonly ring?: string;
  /** It belongs to a wave that halted, so its change is assumed to be the fix, and goes first. */
  readonly remedy?: boolean;
  /** The windows that it waits for. Absent if its change disturbs nobody. */
  readonly maintenance?: Maintenance;
  /** How it failed to fit when that was last read. It then gets a wave of its own, after the rest of its ring. */
  readonly cramped?: "beside others" | "alone";
}

export interface Wave extends Load {
  /** A `resume` applies nothing: it sees an earlier wave to its end. */
  readonly kind: "remedy" | "resume" | "ring";
  readonly ring?: string;
  readonly tenants: readonly string[];
  /** How many seconds it must stay healthy. */
  readonly soak: number;
  /** The earliest that its tenants' windows let it start, in ISO 8601. Absent if they do not hold it back. */
  readonly opens?: string;
}

/** A rolling pool has as many VMs in flight as its maxSurge and its maxUnavailable together. */
function poolLoad({ action, vms, extra, unavailable = 1 }: PoolChange): Load {
  const count = vms?.count ?? 0;
  if (action !== "rolled") return { replaced: 0, inFlight: count };
  return { replaced: count, inFlight: Math.min(count, (extra?.vms ?? count) + unavailable) };
}

export const total = (loads: readonly Load[]): Load => ({
  replaced: loads.reduce((sum, load) => sum + load.replaced, 0),
  inFlight: loads.reduce((sum, load) => sum + load.inFlight, 0),
});

export const loadOf = (change: Pick<TenantChange, "pools"> | undefined): Load =>
  total(change?.pools.map(poolLoad) ?? []);

export interface Bounds {
  readonly paceOf: (ring: string | undefined) => Pace;
  /** False if these tenants are known not to fit the management cluster at once. */
  readonly fits: (tenants: readonly string[]) => boolean;
}

/** Says when a calendar is next open, for times that never go back. Most tenants share theirs with many others. */
function openings(): (maintenance: Maintenance | undefined, time: number) => number {
  const known = new Map<string, NextWindow>();
  return (maintenance, time) => {
    if (!maintenance) return time;
    const key = JSON.stringify(maintenance);
    if (!known.has(key) || time >= (known.get(key)!.end ?? Infinity)) known.set(key, nextWindow(maintenance, time));
    return Math.max(time, known.get(key)!.start);
  };
}

/** A tenant is never split, so one above the cap is alone. */
function fill(ready: readonly Pending[], { maxInFlight, maxTenants }: Pace, fits: Bounds["fits"]): Pending[] {
  const [first, ...rest] = ready.filter(({ cramped }) => !cramped);
  if (!first) return [ready[0]!];
  const wave = [first];
  for (const next of rest.slice(0, maxTenants - 1)) {
    const larger = [...wave, next];
    if (total(larger).inFlight > maxInFlight || !fits(larger.map(({ tenant }) => tenant))) break;
    wave.push(next);
  }
  return wave;
}

/**
 * Fills one wave after another from the tenants whose windows are open, and ends each ring before it begins the next.
 * The times of later waves assume that each wave takes no longer than its soak.
 */
export function* wavesOf(queue: readonly Pending[], { paceOf, fits }: Bounds, now: number): Generator<Wave> {
  const opening = openings();
  let time = now;
  for (const group of groupBy(queue, ({ remedy, ring }) => (remedy ? null : ring)).values()) {
    const { remedy, ring } = group[0];
    const pace = paceOf(ring);
    for (let left: readonly Pending[] = group; left.length > 0;) {
      // One that does not fit alone halts the rollout, so it also waits for those whose windows open later.
      const fitting = left.filter(({ cramped }) => cramped !== "alone");
      const due = fitting.length > 0 ? fitting : left;
      const times = due.map(({ maintenance }) => opening(maintenance, time));
      const start = times.reduce((a, b) => Math.min(a, b));
      const ready = due.filter((_, i) => times[i] === start);
      const wave = fill(ready, pace, fits);
      yield {
        ...(remedy ? { kind: "remedy" } : { kind: "ring", ring }),
        tenants: wave.map(({ tenant }) => tenant),
        ...total(wave),
        soak: pace.soak,
        ...(start > time && { opens: new Date(start).toISOString() }),
      };
      left = left.filter((next) => !wave.includes(next));
      time = start + pace.soak * 1000;
    }
  }
}
