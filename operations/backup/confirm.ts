/** A backup takes no lock, so it must see for itself that what it has read is worth putting in an archive's place. */
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import type { Storage } from "../../components/live/datastore";
import { readControlPlane } from "../../components/live/endpoint";
import { hasStarted } from "../../components/live/hibernation";
import { isHibernated } from "../../components/model/cluster/hibernation";
import { CannotRun } from "../common/outcome";
import { readJournal } from "./journal";

/** The tenant was created hibernated, and has not been woken. */
export class NeverRan extends CannotRun {}

export async function refuseDuringRestore(live: LiveCluster, tenant: ClusterRef): Promise<void> {
  const journal = await readJournal(live, tenant);
  if (!journal) return;
  throw new CannotRun(
    `The restore of ${tenantId(tenant)} from ${journal.file} is not finished, so its data may be half written. Let that ` +
      "restore end or run it again, and then take the backup.",
  );
}

/** @throws CannotRun if a restore has begun during the reading, or if no key was read, as when a deletion came first. */
export async function confirmReading(live: LiveCluster, tenant: ClusterRef, { dataStore }: Storage, keys: number) {
  await refuseDuringRestore(live, tenant);
  if (keys > 0) return;
  const id = tenantId(tenant);
  const plane = await readControlPlane(live, tenant);
  if (isHibernated(plane) && !hasStarted(plane))
    throw new NeverRan(`${id} has been hibernated since it was created, so it has no data to back up.`);
  throw new CannotRun(
    `DataStore ${dataStore} holds no data of ${id}, so no archive is written. See: talos-fleet status ${id}`,
  );
}
