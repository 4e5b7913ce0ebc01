/** The goldens of a cluster, whoever made them. */
import { parseGoldenName } from "../../components/model/talos/flavour";
import { cloneGrantName } from "../../components/model/catalog/manifests";
import type { Address, LiveObject } from "../../components/live/cluster";
import { addressText, diskOf, idOf } from "../../components/live/objects";
import { sortedEntries } from "../../components/base/values/data";
import { keys } from "../../components/base/kubernetes/names";
import type { Holdings, User, Users } from "./users";

export interface LiveGolden extends Address {
  /** Absent if only its users or its grant are left. */
  readonly volume?: LiveObject;
  readonly grant: readonly LiveObject[];
  readonly users: readonly User[];
}

/** Cozystack's goldens have our names and not our label. A worker's disk may be named alike, but has an owner. */
export const isGolden = (volume: LiveObject): boolean =>
  volume.metadata.labels?.[keys.golden] === "true" ||
  (parseGoldenName(volume.metadata.name) !== undefined &&
    !volume.metadata.ownerReferences?.length &&
    !diskOf(volume, undefined).source);

export function goldensOf({ volumes, grants }: Holdings, users: Users): LiveGolden[] {
  const prefix = cloneGrantName("");
  const grantedBy = ({ metadata: { namespace, name } }: LiveObject) => ({ namespace, name: name.slice(prefix.length) });
  const own = grants.filter(({ metadata }) => metadata.name.startsWith(prefix));
  const addresses = [
    ...volumes.filter(isGolden).map(({ metadata }) => metadata),
    ...own.map(grantedBy),
    ...users.sources(),
  ];
  const byId = new Map(volumes.map((volume) => [idOf(volume), volume]));
  return sortedEntries(Object.fromEntries(addresses.map((address) => [addressText(address), address]))).map(
    ([id, { namespace, name }]) => ({
      namespace,
      name,
      volume: byId.get(id),
      grant: own.filter((grant) => addressText(grantedBy(grant)) === id),
      users: users.ofGolden({ namespace, name }),
    }),
  );
}
