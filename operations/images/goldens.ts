/** The goldens of a cluster, whoever made them. */
import type { Address, LiveObject } from "../../components/base/kubernetes/live-object";
import { keys } from "../../components/base/kubernetes/names";
import { sortedEntries } from "../../components/base/values/data";
import { addressText, type Found } from "../../components/live/objects";
import type { LiveView } from "../../components/live/view";
import { diskOf } from "../../components/model/catalog/disk";
import { cloneGrantName } from "../../components/model/catalog/manifests";
import { parseGoldenName } from "../../components/model/talos/flavour";
import type { User, Users } from "./users";

export interface LiveGolden extends Address {
  /** Absent if only its users or its grant are left. */
  readonly volume?: Found<"DataVolume">;
  /** The RoleBinding and the Role that let tenants clone it. */
  readonly grant: readonly LiveObject[];
  readonly users: readonly User[];
}

/** Cozystack's goldens have our names and not our label. A worker's disk may be named alike, but has an owner. */
export const isGolden = (volume: Found<"DataVolume">): boolean =>
  volume.metadata.labels?.[keys.golden] === "true" ||
  (parseGoldenName(volume.metadata.name) !== undefined &&
    !volume.metadata.ownerReferences?.length &&
    !diskOf(volume, undefined).source);

export function goldensOf(view: LiveView, users: Users): LiveGolden[] {
  const prefix = cloneGrantName("");
  const grantedBy = ({ metadata: { namespace, name } }: LiveObject) => ({ namespace, name: name.slice(prefix.length) });
  const own = view.all("RoleBinding", "Role").filter(({ metadata }) => metadata.name.startsWith(prefix));
  const addresses = [
    ...view
      .all("DataVolume")
      .filter(isGolden)
      .map(({ metadata }) => metadata),
    ...own.map(grantedBy),
    ...users.sources(),
  ];
  return sortedEntries(Object.fromEntries(addresses.map((address) => [addressText(address), address]))).map(
    ([id, { namespace, name }]) => ({
      namespace,
      name,
      volume: view.find("DataVolume", { namespace, name }),
      grant: own.filter((grant) => addressText(grantedBy(grant)) === id),
      users: users.ofGolden({ namespace, name }),
    }),
  );
}
