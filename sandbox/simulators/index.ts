import type { ManagementCluster } from "../cluster/management";
import type { TenantApis } from "../cluster/tenant-apis";
import type { Faults } from "../faults";
import { Store } from "../kube/store";
import type { Settings } from "../settings";
import { adoption } from "./adoption";
import { apiIngresses } from "./api-ingress";
import { autoscalers } from "./autoscaler";
import { dataVolumes } from "./cdi";
import { certificates, issuers } from "./cert-manager";
import { addonSimulators } from "./flux";
import { closeOrphanedApis, tenantControlPlanes } from "./kamaji";
import { dataStores } from "./kamaji-datastore";
import { migrationJobs } from "./kamaji-migration";
import { kamajiControlPlanes } from "./kamaji-provider";
import { loadBalancers } from "./load-balancer";
import { Loop, type Simulator } from "./loop";
import { kubevirtMachines, proxmoxMachines } from "./machine-providers";
import { talosConfigs } from "./talos-bootstrap";
import { workers } from "./worker";

const BUILT_IN_KINDS = {
  ConfigMap: "v1",
  Deployment: "apps/v1",
  Ingress: "networking.k8s.io/v1",
  Job: "batch/v1",
  Secret: "v1",
  Service: "v1",
  PersistentVolumeClaim: "v1",
  StorageClass: "storage.k8s.io/v1",
};
const KINDS_ONLY_READ = ["Cluster", "Machine", "StorageProfile", "KubevirtCluster", "ProxmoxCluster"];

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
    dataStores,
    tenantControlPlanes,
    migrationJobs(),
    apiIngresses(),
    loadBalancers,
    talosConfigs,
    kubevirtMachines(),
    proxmoxMachines(),
    workers("KubevirtMachine"),
    workers("ProxmoxMachine"),
    autoscalers(),
    ...addonSimulators(settings.profile),
  ];
  const loop = new Loop();
  const store = new Store(apiServer.admin, loop.wake);
  const used = new Set([...KINDS_ONLY_READ, ...simulators.flatMap(({ kind, reads = [] }) => [kind, ...reads])]);
  const watched = [...Object.entries(BUILT_IN_KINDS), ...[...versions].filter(([kind]) => used.has(kind))];
  await Promise.all(watched.map(([kind, apiVersion]) => store.watch(apiVersion, kind)));

  const world = { store, faults, tenants, versions, lookAgain: loop.wake };
  loop.run(simulators, world, () => closeOrphanedApis(world));
  return () => loop.wake();
}
