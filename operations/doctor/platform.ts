/** What the platform must have in place before a tenant: namespaces, a DataStore, a resolver, hosts and instance types. */
import Big from "big.js";
import { formatBytes, parseQuantity } from "../../components/base/values/quantity";
import type { Found } from "../../components/live/objects";
import { builtInInstanceTypes, type InstanceSize } from "../../components/model/platform/instance-types";
import { machineTemplate, templateNames } from "../../components/model/pool/templates";
import { substrateOf } from "../../components/model/substrate";
import { vmSpecOf } from "../../components/model/substrate/kubevirt/disks";
import { groupBy, some } from "../common/lists";
import { type Check, error, fault, poolTitle, tenantTitle, warning } from "./check";

export const checkNamespaces: Check = async function* (cluster, { platform, catalog, tenants }) {
  if (!platform || platform.createNamespaces) return;
  const owners = [...(catalog?.managed ? [catalog] : []), ...tenants.map(({ controlPlane }) => controlPlane.cluster)];
  const present = new Set((await cluster.list("Namespace", { metadataOnly: true })).map((it) => it.metadata.name));
  for (const name of new Set(owners.map(({ namespace }) => namespace))) {
    if (present.has(name)) continue;
    yield error(`Namespace ${name}`, "It does not exist. Create it, or set platform.createNamespaces: true.");
  }
};

export const checkDataStores: Check = async function* (cluster, needs) {
  if (needs.platform && needs.tenants.length === 0) return;
  const stores = await cluster.list("DataStore");
  const names = stores.map(({ metadata }) => metadata.name);
  if (!needs.platform && names.length === 0) yield error("DataStore", "Kamaji has none. Create one for tenants' data.");
  for (const [name, tenants] of groupBy(needs.tenants, ({ controlPlane }) => controlPlane.dataStore)) {
    const store = stores[names.indexOf(name)];
    const effect = `so no control plane starts for ${some(tenants.map(tenantTitle))}`;
    if (!store) {
      const others = names.length > 0 ? `, or set platform.dataStore to one of ${some(names, 10)}` : "";
      yield error(`DataStore ${name}`, `It does not exist, ${effect}. Create it${others}.`);
    } else if (store.status?.ready === false) {
      yield fault(needs, `DataStore ${name}`, `It is not ready, ${effect}. See: kubectl describe datastore ${name}`);
    }
  }
};

export const checkResolver: Check = async function* (cluster, { tenants }) {
  const asks = tenants.some(
    ({ controlPlane: { cluster: own } }) => substrateOf(own).workersArePods && !own.platform.resolver,
  );
  if (!asks || (await cluster.get("Service", "kube-system", "kube-dns"))) return;
  yield error("Service kube-system/kube-dns", "It does not exist. Set platform.resolver to the cluster's DNS address.");
};

/** KubeVirt runs a VM only on a host of its own architecture. */
export const checkArchitectures: Check = async function* (cluster, { pools }) {
  const hosted = pools.filter((pool) => substrateOf(pool.cluster).workersArePods);
  if (hosted.length === 0) return;
  const nodes = await cluster.list("Node");
  const present = new Set(nodes.flatMap(({ metadata }) => metadata.labels?.["kubernetes.io/arch"] ?? []));
  for (const [arch, alike] of groupBy(hosted, ({ machine }) => machine.flavour.arch)) {
    if (present.size === 0 || present.has(arch)) continue;
    const found = `Every Node is ${[...present].join(" or ")}, so no VM starts for ${some(alike.map(poolTitle))}.`;
    yield warning(`Architecture ${arch}`, `${found} Add a host, or set arch under the pool's osImage.`);
  }
};

const sizeOf = ({ spec }: Found<"VirtualMachineClusterInstancetype">): InstanceSize => ({
  cores: new Big(spec?.cpu.guest ?? 0),
  memory: parseQuantity(spec?.memory.guest ?? "") ?? new Big(0),
});

const sizeText = ({ cores, memory }: InstanceSize) => `{cpu: ${cores.toFixed()}, memory: ${formatBytes(memory)}}`;

export const checkInstanceTypes: Check = async function* (cluster, { platform, pools, forChange }) {
  const used = groupBy(pools, (pool) => vmSpecOf(machineTemplate(pool, templateNames(pool)))?.instancetype?.name);
  used.delete(undefined);
  if (forChange && used.size === 0) return;
  const types = await cluster.list("VirtualMachineClusterInstancetype");
  const sizes = new Map(types.map((type) => [type.metadata.name, sizeText(sizeOf(type))]));
  for (const [name, size] of platform?.instanceTypes ?? builtInInstanceTypes) {
    const [subject, found] = [`Instance type ${name}`, sizes.get(name)];
    const users = some(used.get(name)?.map(poolTitle) ?? []);
    if (!found && users) {
      yield error(subject, `It does not exist, so no VM starts for ${users}. Install it, or set resources instead.`);
    } else if (found && found !== sizeText(size) && (users || !forChange)) {
      const message =
        `The cluster's is ${found}, but reservations and autoscaling are computed for ${sizeText(size)}. ` +
        `Put the cluster's size under platform.instanceTypes${users && `, which replaces the workers of ${users}`}.`;
      yield (users ? error : warning)(subject, message);
    }
  }
};
