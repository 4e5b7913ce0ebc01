/** Sets each tenant and pool of the old fleet beside the same one of the new. */
import { isDeepStrictEqual } from "node:util";
import { isError, type Problem, Report } from "../../components/base/checks/problems";
import { sortedEntries } from "../../components/base/values/data";
import type { Fleet, FleetTenant } from "../../components/model/fleet/load";
import { idOf } from "../../components/model/fleet/part";
import type { Stamp } from "../../components/model/platform/stamp";
import { type Pool, resolvePool, stampFor } from "../../components/model/pool/resolve";

/** At least one side is there. */
export interface Pair<T> {
  readonly old?: T;
  readonly next?: T;
}

export interface PoolPair extends Pair<Pool> {
  readonly name: string;
  /** The old pool's stamp, if the new one keeps it and would get another today. `next` is resolved with it. */
  readonly kept?: Stamp;
  /** What is wrong with the new pool under the stamp that it keeps. */
  readonly errors: readonly Problem[];
}

export interface TenantPair extends Pair<FleetTenant> {
  /** `namespace/name`. */
  readonly id: string;
  readonly pools: readonly PoolPair[];
}

/** In order of key. */
function paired<T>(old: readonly T[], next: readonly T[], keyOf: (item: T) => string): [string, Pair<T>][] {
  const pairs = new Map<string, Pair<T>>(old.map((item) => [keyOf(item), { old: item }]));
  for (const item of next) pairs.set(keyOf(item), { old: pairs.get(keyOf(item))?.old, next: item });
  return sortedEntries(Object.fromEntries(pairs));
}

/** Whether the new pool takes its defaults from what state holds of the old one. */
export const keepsStamp = ({ old, next }: Pair<Pool>): boolean =>
  Boolean(old && next && !next.settings.stamp && old.settings.defaultsGeneration === next.settings.defaultsGeneration);

/** The old pool is taken to have the stamp that the old fleet would give it. */
function withStamp(name: string, pair: Pair<Pool>, tenant: FleetTenant | undefined): PoolPair {
  const { old, next } = pair;
  const kept = old && keepsStamp(pair) ? stampFor(old, new Report()) : undefined;
  if (!kept || !next || isDeepStrictEqual(kept, stampFor(next, new Report()))) return { name, old, next, errors: [] };
  const report = new Report().at("nodeGroups", name);
  const stamped = resolvePool(next, kept, report);
  return { name, old, next: stamped, kept, errors: report.findings.filter(isError).map(tenant!.section.locate) };
}

export function pairTenants(before: Fleet, after: Fleet): TenantPair[] {
  return paired(before.tenants, after.tenants, idOf).map(([id, { old, next }]) => {
    const pools = paired(old?.tenant.pools ?? [], next?.tenant.pools ?? [], ({ name }) => name);
    return { id, old, next, pools: pools.map(([name, pair]) => withStamp(name, pair, next)) };
  });
}
