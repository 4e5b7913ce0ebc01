/** Checks the shape of one tenant after another. */
import * as z from "zod";
import type { Report } from "../../base/checks/problems";
import { checkShape, unnamed } from "../../base/checks/shape";
import { type Data, dig, isData } from "../../base/values/data";
import type { PoolSettings } from "../pool/schema";
import { fleetTenantSchema } from "./schema";

type Settings = z.output<typeof fleetTenantSchema>;

/** With fewer tenants, compiling their schema takes longer than it saves. */
const worthCompiling = 400;

/**
 * A pool that tenants take unchanged from a class or an anchor is one object in all of them, and is checked once.
 * @param count How many tenants there are.
 */
export function tenantShapes(count: number): (entry: unknown, report: Report) => Settings | undefined {
  const schema = count < worthCompiling ? fleetTenantSchema : z.compile(fleetTenantSchema);
  const passed = new Map<unknown, { name: string; settings: PoolSettings }>();
  return (entry, report) => {
    const groups = dig(entry, "nodeGroups");
    if (!isData(groups)) return checkShape(schema, entry, report, unnamed);
    const pools = Object.entries(groups);
    const known = ([name, pool]: [string, unknown]) => passed.get(pool)?.name === name;
    const [old, fresh] = [pools.filter(known), pools.filter((pool) => !known(pool))];
    const settings = checkShape(schema, { ...(entry as Data), nodeGroups: Object.fromEntries(fresh) }, report, unnamed);
    if (!settings) return undefined;
    const nodeGroups = { ...settings.nodeGroups };
    for (const [name, pool] of old) nodeGroups[name] = passed.get(pool)!.settings;
    for (const [name, pool] of report.findings.length === 0 ? fresh : []) {
      if (isData(pool) && !passed.has(pool)) passed.set(pool, { name, settings: nodeGroups[name]! });
    }
    return { ...settings, nodeGroups };
  };
}
