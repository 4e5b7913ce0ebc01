/** Which tenants go together, and in which order. */
import { nearest } from "../../components/checks/nearest";
import { show } from "../../components/base/checks/problems";
import { byName, groupBy } from "../../operations/common/lists";
import { CannotRun } from "../outcome";
import type { PoolChange, TenantChange } from "../../operations/plan/model";

export const canary = "canary";

/** A tenant of the files. */
export interface Member {
  /** `namespace/name`. */
  readonly tenant: string;
  readonly ring?: string;
  readonly paused: boolean;
}

export interface Load {
  /** The VMs that are replaced in all. */
  readonly replaced: number;
  /** The most that are being replaced or deleted at one time. */
  readonly inFlight: number;
}

export interface Pending extends Load {
  readonly tenant: string;
  readonly ring?: string;
  /** It belongs to a wave that halted, so its change is taken for the remedy. */
  readonly remedy?: boolean;
}

export interface Wave extends Load {
  /** A `resume` applies nothing: it sees an earlier wave to its end. */
  readonly kind: "remedy" | "resume" | "ring";
  readonly ring?: string;
  readonly tenants: readonly string[];
}

/** A roll makes its surge of new workers, and one more in place of the one that may be unavailable. */
function poolLoad({ action, vms, extra }: PoolChange): Load {
  const count = vms?.count ?? 0;
  if (action !== "rolled") return { replaced: 0, inFlight: count };
  return { replaced: count, inFlight: Math.min(count, (extra?.vms ?? count) + 1) };
}

const total = (loads: readonly Load[]): Load => ({
  replaced: loads.reduce((sum, load) => sum + load.replaced, 0),
  inFlight: loads.reduce((sum, load) => sum + load.inFlight, 0),
});

export const loadOf = (change: TenantChange | undefined): Load => total(change?.pools.map(poolLoad) ?? []);

/** The canary, the rings that are listed, the others by name, and last the tenants that name none. */
export function ringOrder(members: readonly Member[], listed: readonly string[] = []): (string | undefined)[] {
  const named = [...new Set(members.flatMap(({ ring }) => ring ?? []))].sort(byName);
  for (const ring of listed) requireRing(named, ring, "--rings");
  return [...new Set([...named.filter((ring) => ring === canary), ...listed, ...named]), undefined];
}

export function requireRing(rings: readonly (string | undefined)[], ring: string, option: string): void {
  const named = rings.filter((known) => known !== undefined);
  if (named.includes(ring)) return;
  const remedy = named.length > 0 ? `The nearest is ${nearest(ring, named)}.` : "Give tenants a `ring` in the files.";
  throw new CannotRun(`${option}: no tenant is in the ring ${show(ring)}. ${remedy}`);
}

/** Fills one wave after another, in the order given. A tenant is never split, so one above the cap is alone. */
export function wavesOf(queue: readonly Pending[], cap: number): Wave[] {
  const groups = groupBy(queue, ({ remedy, ring }) => (remedy ? null : ring));
  return [...groups.values()].flatMap((group) => {
    const waves: Pending[][] = [];
    for (const next of group) {
      const last = waves.at(-1);
      if (last && total([...last, next]).inFlight <= cap) last.push(next);
      else waves.push([next]);
    }
    const { remedy, ring } = group[0];
    const label = remedy ? { kind: "remedy" as const } : { kind: "ring" as const, ring };
    return waves.map((wave) => ({ ...label, tenants: wave.map(({ tenant }) => tenant), ...total(wave) }));
  });
}
