import type { ManagementCluster } from "../cluster/management";
import type { TenantApis } from "../cluster/tenant-apis";
import type { Faults } from "../faults";
import { Store } from "../kube/store";
import type { Settings } from "../settings";
import { adoption } from "./adoption";
import { dataVolumes } from "./cdi";
import { certificates, issuers } from "./cert-manager";
import { helmReleases } from "./flux";
import { closeOrphanedApis, tenantControlPlanes } from "./kamaji";
import { kamajiControlPlanes } from "./kamaji-provider";
import { loadBalancers } from "./load-balancer";
import { Loop, type Simulator } from "./loop";
import { kubevirtMachines, proxmoxMachines } from "./machine-providers";
import { talosConfigs } from "./talos-bootstrap";
import { workers } from "./worker";

const BUILT_IN_KINDS = {
  Secret: "v1",
  Service: "v1",
  PersistentVolumeClaim: "v1",
  StorageClass: "storage.k8s.io/v1",
};
const KINDS_ONLY_READ = ["Cluster", "Machine", "DataStore", "StorageProfile", "KubevirtCluster", "ProxmoxCluster"];

/** Starts every simulator, and returns a function that tells them of a change outside the cluster. */
export async function startSimulators(
  { apiServer, versions }: ManagementCluster,
  { settings, faults, tenants }: { settings: Settings; faults: Faults; tenants: TenantApis },
): Promise<() => void> {
  const simulators: Simulator[] = [
    ...(settings.tools.clusterApiManifests ? [] : [adoption]),
    issuers,
    certificates,
    dataVolumes,
    kamajiControlPlanes,
    tenantControlPlanes,
    loadBalancers,
    talosConfigs,
    kubevirtMachines,
    proxmoxMachines,
    workers("KubevirtMachine"),
    workers("ProxmoxMachine"),
    helmReleases,
  ];
  const loop = new Loop();
  const store = new Store(apiServer.admin, loop.wake);
  const used = new Set([...KINDS_ONLY_READ, ...simulators.map(({ kind }) => kind)]);
  const watched = [...Object.entries(BUILT_IN_KINDS), ...[...versions].filter(([kind]) => used.has(kind))];
  await Promise.all(watched.map(([kind, apiVersion]) => store.watch(apiVersion, kind)));

  const world = { store, faults, tenants, versions, lookAgain: loop.wake };
  loop.run(simulators, world, () => closeOrphanedApis(world));
  return () => loop.wake();
}
