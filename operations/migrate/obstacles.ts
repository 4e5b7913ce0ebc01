/** Why a migration must not start. Kamaji checks little, and only after it has made the tenant read-only. */
import { kinds } from "../../components/base/kubernetes/kinds";
import { tenantId } from "../../components/base/kubernetes/names";
import type { LiveCluster } from "../../components/live/cluster";
import { conditionOf } from "../../components/live/objects";
import type { Cluster } from "../../components/model/cluster/cluster";
import { some } from "../common/lists";
import type { Standing } from "./standing";

const clusterApiPause = "cluster.x-k8s.io/paused";
const kamajiPause = "kamaji.clastix.io/paused";

export const sameServers = (from: string, to: string): string =>
  `DataStores ${from} and ${to} describe the same servers, so there is nowhere to move the data. Name another one.`;

/** What keeps Kamaji or its provider from acting on a change. */
export async function tenantObstacles(live: LiveCluster, cluster: Cluster, standing: Standing): Promise<string[]> {
  const { plane, inner, status } = standing;
  const id = tenantId(cluster);
  const owner = await live.get(cluster.platform.clusterApi.kinds.Cluster, cluster);
  const passedOn = conditionOf(plane, "TenantControlPlaneCreated");
  const pause =
    (inner.metadata.annotations?.[kamajiPause] !== undefined && `${kamajiPause} on its TenantControlPlane`) ||
    (plane.metadata.annotations?.[clusterApiPause] !== undefined && `${clusterApiPause} on its KamajiControlPlane`) ||
    (owner?.spec?.paused && "spec.paused on its Cluster");
  return [
    [owner, plane, inner].some((object) => object?.metadata.deletionTimestamp) && `${id} is being deleted.`,
    pause && `${id} is paused by ${pause}, so nothing would move it. Remove that once its reason has passed.`,
    status !== "Ready" && `The control plane of ${id} is ${status}, and must be Ready. See talos-fleet status.`,
    passedOn?.status === "False" &&
      `Kamaji refuses the last change of ${id}, and so would refuse this one: ${passedOn.message}. Undo that first.`,
  ].filter((obstacle) => typeof obstacle === "string");
}

export async function dataStoreObstacles(live: LiveCluster, standing: Standing, to: string): Promise<string[]> {
  const { holder: from, schema } = standing;
  const [all, planes] = await Promise.all([live.list(kinds.DataStore), live.list(kinds.TenantControlPlane)]);
  const [source, target] = [from, to].map((name) => all.find(({ metadata }) => metadata.name === name));
  if (!source) return [`DataStore ${from}, which has the data, does not exist. Create it again first.`];
  const driver = source.spec?.driver;
  if (!target) {
    const fitting = all.filter((it) => it !== source && it.spec?.driver === driver).map((it) => it.metadata.name);
    const remedy = fitting.length > 0 ? `, or name one of ${some(fitting, 10)}` : "";
    return [`DataStore ${to} does not exist. Create it${remedy}.`];
  }
  const namesake = planes.find(
    ({ spec, status }) =>
      [spec?.dataStore, status?.storage?.dataStoreName].includes(to) &&
      (status?.storage?.setup?.schema ?? spec?.dataStoreSchema) === schema,
  )?.metadata;
  return [
    target.spec?.driver !== driver &&
      `DataStore ${to} has the driver ${target.spec?.driver} and ${from} has ${driver}, but Kamaji moves data only ` +
        "within one driver. Name another DataStore, or create a new tenant there and move the workloads.",
    ...[source, target].map(
      ({ metadata: { name }, status }) =>
        !status?.ready && `DataStore ${name} is not ready. See: kubectl describe datastore ${name}`,
    ),
    target.metadata.deletionTimestamp && `DataStore ${to} is being deleted. Name another one.`,
    target.spec?.endpoints?.some((endpoint) => source.spec?.endpoints?.includes(endpoint)) && sameServers(from, to),
    namesake &&
      `${namesake.namespace}/${namesake.name} already has the schema ${schema} in DataStore ${to}, and its data ` +
        "would be overwritten. Name another DataStore.",
  ].filter((obstacle) => typeof obstacle === "string");
}
