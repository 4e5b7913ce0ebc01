/** What a diff had to assume, because only a stack's state or its cluster can tell. */
import { isDeepStrictEqual } from "node:util";
import type { Fleet } from "../../components/model/fleet/load";
import { type Changes, poolsOf, type Unknown } from "../plan/model";
import { keepsStamp, type TenantPair } from "./pairs";

const messages = {
  deployed:
    "The old fleet is assumed to be deployed as it is written. A plan also sees edits by hand, and runs the policies and " +
    "the checks of the management cluster.",
  workers: "Live workers are not known, so a pool counts at its maxReplicas.",
  stamps:
    "Each pool is assumed to have been created with the old fleet's defaults. If it was created with other defaults " +
    "or from another golden image, it may roll differently or be refused.",
  restamped:
    "A pool with a higher defaultsGeneration rolls if any default has changed since it last took them, however long ago.",
  "dropped-goldens": "A golden image cannot be dropped while an older pool that was created from it still clones it.",
  "template-names":
    "An adopted pool keeps its templates only while they exist and their fingerprint matches. That depends on the " +
    "defaults that the pool was created with.",
  versions:
    "The new version is compared with the one in the old fleet. A plan compares it with the one that the control plane runs.",
  "data-stores": "Another DataStore is accepted once `migrate` has moved the tenant there.",
  existing: "A new tenant is assumed not to exist yet. If it does, it is refused unless it is adopted.",
};

/** Each topic that bears on these changes, with the tenants that it concerns. */
export function unknownsOf(before: Fleet, after: Fleet, pairs: readonly TenantPair[], changes: Changes): Unknown[] {
  const changed = new Map(changes.tenants.map((change) => [change.tenant, change]));
  const sets = (field: string) => (pair: TenantPair) => changed.get(pair.id)?.settings.some((it) => it.field === field);
  const rolled = new Set(poolsOf(changes).flatMap(({ tenant, action }) => (action === "rolled" ? [tenant] : [])));
  const isDropped = changes.goldens.some(({ action }) => action === "dropped");
  const sameGoldens = isDeepStrictEqual(before.catalog?.goldens, after.catalog?.goldens);
  const mayChangeDisks = ({ id, pools }: TenantPair) =>
    rolled.has(id) ||
    !sameGoldens ||
    pools.some(({ old, next }) => !isDeepStrictEqual(diskSource(old), diskSource(next)) && old && next);

  const concerns: Record<Exclude<keyof typeof messages, "deployed">, (pair: TenantPair) => unknown> = {
    workers: ({ id }) => changed.get(id)?.pools.some(({ vms, scale }) => vms ?? scale),
    stamps: (pair) => pair.pools.some(keepsStamp) && mayChangeDisks(pair),
    restamped: ({ pools }) =>
      pools.some((pool) => pool.old && pool.next && !pool.next.settings.stamp && !keepsStamp(pool)),
    "dropped-goldens": ({ pools }) => isDropped && pools.some(keepsStamp),
    "template-names": ({ id, pools }) =>
      changed.has(id) && pools.some(({ old, next }) => old?.settings.templateNames ?? next?.settings.templateNames),
    versions: sets("version"),
    "data-stores": sets("platform.dataStore"),
    existing: ({ old }) => !old,
  };
  const found = Object.entries(concerns).flatMap(([topic, applies]) => {
    const tenants = pairs.filter(applies).map(({ id }) => id);
    return tenants.length > 0 ? [{ topic, message: messages[topic as keyof typeof concerns], tenants }] : [];
  });
  return [{ topic: "deployed", message: messages.deployed, tenants: [] }, ...found];
}

/** The settings that override a stamp, so that setting or removing one may roll a pool whose stamp is older. */
const diskSource = (pool: TenantPair["pools"][number]["old"]) =>
  pool && [pool.settings.osImage, pool.settings.image, pool.settings.stamp, pool.settings.talos, pool.cluster.talos];
