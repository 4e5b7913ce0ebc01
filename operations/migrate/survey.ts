/** Works out a migration by reading alone. */
import { tenantId } from "../../components/base/kubernetes/names";
import { prefixOf, withDataStore } from "../../components/live/datastore";
import type { ControlPlane } from "../../components/model/control-plane/resolve";
import { Refused } from "../change/draft";
import { counted } from "../common/outcome";
import type { StackTarget } from "../pulumi/target";
import { dataStoreObstacles, sameServers, tenantObstacles } from "./obstacles";
import { readStanding, type Standing } from "./standing";

export interface Survey {
  readonly standing: Standing;
  /** The same as the wanted DataStore if the tenant, its files and Kamaji all have that already. */
  readonly from: string;
  /** Whether Kamaji has been asked already, by an earlier run or by hand. */
  readonly resumed: boolean;
  /** Whether the target's data of this schema is to be erased before the copy. */
  readonly erase: boolean;
  /** How many keys that erases, if they can be counted. */
  readonly staleKeys?: number;
}

export const usesEtcd = ({ inner }: Standing): boolean => inner.status?.storage?.driver === "etcd";

/** The tenant's keys in a DataStore of etcd, and which etcd that is. */
export const inspect = (target: StackTarget, dataStore: string, schema: string) =>
  withDataStore(target.live, target, dataStore, async (etcd) => ({
    keys: await etcd.count(prefixOf(schema)),
    cluster: (await etcd.position()).clusterId,
  }));

/** @throws Refused with every reason not to start. */
export async function survey(
  target: StackTarget,
  { cluster, dataStore: declared }: ControlPlane,
  { datastore: to, overwrite = false }: { datastore: string; overwrite?: boolean },
): Promise<Survey> {
  const { live } = target;
  const id = tenantId(cluster);
  const standing = await readStanding(live, cluster);
  if (!standing) {
    throw new Refused([`${id} has no data yet. Set its platform.dataStore in the fleet, and run talos-fleet up.`]);
  }
  const { asked, holder, note, schema } = standing;
  if (asked === to) {
    const from = note?.from ?? (holder === to ? declared : holder);
    return { standing, from, resumed: from !== to, erase: false };
  }
  if (note || asked !== holder) {
    throw new Refused([`${id} is being moved to ${asked}. Finish that first, with --datastore ${asked}.`]);
  }

  const found = await Promise.all([tenantObstacles(live, cluster, standing), dataStoreObstacles(live, standing, to)]);
  if (found.flat().length > 0) throw new Refused(found.flat());
  if (!usesEtcd(standing)) return { standing, from: holder, resumed: false, erase: overwrite };

  const [source, destination] = await Promise.all([inspect(target, holder, schema), inspect(target, to, schema)]);
  // The erasing would then take the tenant's only data.
  if (source.cluster === destination.cluster && destination.keys > 0) throw new Refused([sameServers(holder, to)]);
  if (destination.keys > 0 && !overwrite) {
    throw new Refused([
      `DataStore ${to} already has ${counted(destination.keys, "key")} under ${prefixOf(schema)}. An earlier ` +
        "migration leaves such keys, but a tenant of another management cluster may also be using them. If none is, " +
        "pass --overwrite to erase them.",
    ]);
  }
  return { standing, from: holder, resumed: false, erase: true, staleKeys: destination.keys };
}
