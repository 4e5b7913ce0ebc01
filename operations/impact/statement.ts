/** Makes the impact statement of a plan, and joins those of its parts. */
import { refOf } from "../../components/base/kubernetes/names";
import { byName, groupBy } from "../common/lists";
import { workloadDemand } from "./control-plane";
import { joined } from "./demand";
import { fitOfEach } from "./fit";
import type { Demand, HostRoom, Impact, Reading, Room } from "./model";
import { attempt, type Reads } from "./reads";
import type { Subject } from "./subject";
import { type Draft, draftOf } from "./tenant";

function judged(drafts: readonly Draft[], room: Room): Impact {
  const sorted = drafts.toSorted((a, b) => byName(a.tenant, b.tenant));
  const fits = fitOfEach(sorted, room);
  return { tenants: sorted.map((draft, i) => ({ ...draft, ...fits[i]! })), room };
}

/** KubeVirt gives each Node some hundreds of labels, and a plan keeps only those that choose a host for it. */
function withLabelsOf(demands: readonly Demand[], hosts: readonly HostRoom[]): HostRoom[] {
  const asked = new Set(
    demands
      .flatMap(({ pods }) => pods)
      .flatMap(({ nodeSelector = {}, terms = [] }) => [
        ...Object.keys(nodeSelector),
        ...terms.flat().map(({ key }) => key),
      ]),
  );
  return hosts.map((host) => ({
    ...host,
    labels: Object.fromEntries(Object.entries(host.labels).filter(([key]) => asked.has(key))),
  }));
}

/** @param ignoreWindows Whether the change is to be applied without waiting for any tenant's window. */
export function readImpact(given: readonly Subject[], reads: Reads, ignoreWindows = false): Promise<Impact> {
  const subjects = ignoreWindows ? given.map((subject): Subject => ({ ...subject, window: { state: "any" } })) : given;
  return reads.within(async () => {
    // A silent tenant leaves no time for reads that would start after it.
    if (subjects.some((it) => it.pools.some(({ shrinks }) => !shrinks) || workloadDemand(it).pods[0]))
      reads.expectRoom();
    const drafting = subjects.map((subject) => draftOf(subject, reads));
    const changing = subjects.filter(({ action }) => action !== "deleted");
    const namespaces = [...new Set(changing.map(({ tenant }) => refOf(tenant).namespace))];
    const quotas = namespaces.map(async (namespace) => [namespace, await attempt(reads.quotas(namespace))] as const);
    const drafts = await Promise.all(drafting);
    const demands = drafts.map(({ demand }) => demand);
    const needs = (part: "pods" | "storage") => demands.some((demand) => Object.keys(demand[part]).length > 0);
    const [hosts, storage] = await Promise.all([
      needs("pods") ? attempt(reads.hosts().then((all) => withLabelsOf(demands, all))) : undefined,
      needs("storage") ? attempt(reads.storage()) : undefined,
    ]);
    return judged(drafts, { quotas: Object.fromEntries(await Promise.all(quotas)), hosts, storage });
  });
}

const best = <T>(readings: readonly (Reading<T> | undefined)[]) =>
  readings.find((reading) => reading && "value" in reading) ?? readings.find(Boolean);

/**
 * Tenants of several stacks can share a namespace, and all share the hosts, so each is judged again. A tenant that is in
 * several parts has the first one's statement, with the demands of all.
 */
export function joinImpacts(parts: readonly Impact[]): Impact {
  const rooms = parts.map(({ room }) => room);
  const namespaces = new Set(rooms.flatMap(({ quotas }) => Object.keys(quotas)));
  const hosts = best(rooms.map((room) => room.hosts));
  const labels = new Map<string, HostRoom["labels"]>();
  for (const host of rooms.flatMap((room) => (room.hosts && "value" in room.hosts ? room.hosts.value : [])))
    labels.set(host.name, { ...labels.get(host.name), ...host.labels });
  const byTenant = groupBy(
    parts.flatMap(({ tenants }) => tenants),
    ({ tenant }) => tenant,
  );
  return judged(
    [...byTenant.values()].map((all) => ({ ...all[0], demand: joined(all.map(({ demand }) => demand)) })),
    {
      quotas: Object.fromEntries([...namespaces].map((name) => [name, best(rooms.map(({ quotas }) => quotas[name]))!])),
      hosts:
        hosts && "value" in hosts
          ? { value: hosts.value.map((host) => ({ ...host, labels: labels.get(host.name)! })) }
          : hosts,
      storage: best(rooms.map((room) => room.storage)),
    },
  );
}
