/** Whether a tenant's data is in a place where its keys, and no others, can be read and written. */
import { kinds } from "../../components/base/kubernetes/kinds";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { prefixOf, type Storage, storageOf } from "../../components/live/datastore";
import { type Found, idOf } from "../../components/live/objects";
import { CannotRun } from "../common/outcome";

export type Plane = Found<"TenantControlPlane">;

const ownTools = { MySQL: "mysqldump", PostgreSQL: "pg_dump", NATS: "nats stream backup" };

/** @throws CannotRun unless all of the tenant's data is at rest in one DataStore. */
export function settledStorage(tenant: ClusterRef, plane: Plane | undefined): Storage {
  const id = tenantId(tenant);
  const storage = storageOf(plane);
  if (!plane?.spec || !storage) {
    throw new CannotRun(`The control plane of ${id} has not started, so it has no data. See: talos-fleet status ${id}`);
  }
  const { dataStore = storage.dataStore, dataStoreOverrides } = plane.spec;
  if (dataStore !== storage.dataStore) {
    throw new CannotRun(
      `${id} is moving from DataStore ${storage.dataStore} to ${dataStore}. Run this again once the move has ended.`,
    );
  }
  if (dataStoreOverrides?.length) {
    throw new CannotRun(
      `${id} has dataStoreOverrides, so no one revision covers its data. Take a snapshot of each etcd with etcdctl.`,
    );
  }
  return storage;
}

/**
 * @param planes Every control plane of the management cluster.
 * @throws CannotRun if the DataStore is missing or is not etcd, or if another tenant's keys lie among this one's.
 */
export async function checkStorage(
  live: LiveCluster,
  tenant: ClusterRef,
  { dataStore, schema }: Storage,
  planes: readonly Plane[],
): Promise<void> {
  const id = tenantId(tenant);
  const driver = (await live.get(kinds.DataStore, { name: dataStore }))?.spec?.driver;
  if (!driver) {
    const remedy = "Create it, or give a tenant that returns another with --datastore.";
    throw new CannotRun(`DataStore ${dataStore}, which ${id} names, does not exist. ${remedy}`);
  }
  if (driver !== "etcd") {
    throw new CannotRun(
      `DataStore ${dataStore} is ${driver}, and only etcd can be backed up and restored. For ${id}, save ${schema} ` +
        `with \`${ownTools[driver]}\`, and keep the Secrets that docs/guides/backup.md lists beside it.`,
    );
  }
  const own = prefixOf(schema);
  const rival = planes.find((plane) => {
    const other = storageOf(plane);
    if (idOf(plane) === id || other?.dataStore !== dataStore) return false;
    return own.startsWith(prefixOf(other.schema)) || prefixOf(other.schema).startsWith(own);
  });
  if (!rival) return;
  throw new CannotRun(
    `${id} and ${idOf(rival)} both keep keys under ${own} in DataStore ${dataStore}, so theirs cannot be told apart. ` +
      "Take a snapshot of the whole etcd with etcdctl.",
  );
}
