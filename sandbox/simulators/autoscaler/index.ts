import type { TenantApi } from "../../cluster/tenant-apis";
import { Client, collectionPath } from "../../kube/client";
import { ownerOf, type Secret } from "../../kube/objects";
import type { TenantControlPlane } from "../kamaji";
import type { Simulator, World } from "../loop";
import type { Pod } from "./placement";
import { Pools } from "./pools";
import { programOf, type Deployment, type Program } from "./program";
import { isPending, scan } from "./scan";

const SCAN_MILLISECONDS = 2000;
const FIRST_MINOR_WITH_RESOURCE_API = 34;

/** What one autoscaler remembers between scans. */
interface Memory {
  watching: boolean;
  /** Until the watch reports a pod without a Node, it asks nothing of any server. */
  mayBePending: boolean;
  nextScan: number;
  outcome?: string;
}

/** The cluster autoscaler, as far as it grows pools for pending pods. It logs each new outcome. */
export function autoscalers(): Simulator<Deployment> {
  const memories = new Map<string | undefined, Memory>();
  return {
    kind: "Deployment",
    async reconcile(deployment, world) {
      const { namespace, name, uid } = deployment.metadata;
      const program = programOf(deployment);
      const tenant = program && tenantOf(program, namespace, world);
      if (!program || !tenant?.server) return;
      const { admin } = tenant.server;
      const memory = memories.get(uid) ?? { watching: false, mayBePending: false, nextScan: 0 };
      memories.set(uid, memory);
      if (!memory.watching) watchPods(admin, memory, world);

      if (!memory.mayBePending) return;
      if (Date.now() < memory.nextScan) return world.lookAgain(memory.nextScan - Date.now());
      memory.nextScan = Date.now() + SCAN_MILLISECONDS;
      world.lookAgain(SCAN_MILLISECONDS);

      // Cleared before the list, so that a pod which arrives during it is not missed.
      memory.mayBePending = false;
      const pods = await admin.list<Pod>("v1", "Pod").catch((error: unknown) => {
        memory.mayBePending = true;
        throw error;
      });
      if (!pods.some(isPending)) return void (memory.outcome = undefined);
      memory.mayBePending = true;
      const outcome = await run(program, tenant, world, (pools) => scan(pods, admin, pools)).catch(
        (error: Error) => `Stuck: ${error.message.trim()}`,
      );
      if (outcome !== memory.outcome) console.log(new Date(), `Autoscaler ${namespace}/${name}: ${outcome}`);
      memory.outcome = outcome;
    },
  };
}

/** The tenant whose kubeconfig the pod mounts. */
function tenantOf({ kubeconfig }: Program, namespace: string | undefined, { store, tenants }: World) {
  const secret = kubeconfig && store.get<Secret>("Secret", namespace, kubeconfig.secretName);
  if (!kubeconfig || !secret?.data?.[kubeconfig.key]) return undefined;
  return tenants.find(namespace, ownerOf(secret, "TenantControlPlane")?.name ?? "");
}

function watchPods(tenant: Client, memory: Memory, { lookAgain }: World): void {
  memory.watching = true;
  const noticed = () => {
    memory.mayBePending = true;
    lookAgain(0);
  };
  void tenant.watch(`${collectionPath("v1", "Pod")}?watch=true&fieldSelector=spec.nodeName%3D`, noticed).then(() =>
    setTimeout(() => {
      memory.watching = false;
      lookAgain(0);
    }, SCAN_MILLISECONDS),
  );
}

/** Starts the program as its pod would: with a token of its ServiceAccount, and no other right. */
async function run(
  { release, account, usesOwnCluster, discovery }: Program,
  { owner }: TenantApi,
  { store, faults }: World,
  work: (pools: Pools) => Promise<string>,
): Promise<string> {
  const { namespace, name } = owner;
  for (const fault of ["autoscaler-stalls", "tenant-api-down"] as const)
    if (faults.hit(fault, { metadata: owner })) throw new Error(`The fault ${fault} is set`);
  if (!release) throw new Error("The image's tag names no release of the autoscaler");
  if (!usesOwnCluster) throw new Error("It looks for Cluster API in the tenant");
  // The sandbox's API servers are all one build, so only the version that was asked for can tell.
  const version = store.get<TenantControlPlane>("TenantControlPlane", namespace, name)?.spec.kubernetes.version ?? "";
  if (release.needsResourceApi && Number(version.split(".")[1]) < FIRST_MINOR_WITH_RESOURCE_API)
    throw new Error(`It waits for resource.k8s.io/v1, which Kubernetes ${version} does not serve`);

  const path = `${collectionPath("v1", "ServiceAccount", namespace)}/${account}/token`;
  const { status } = await store.client.call<{ status: { token: string } }>("POST", path, { spec: {} });
  const { server, ca } = store.client.connection;
  const client = new Client({ server, ca, token: status.token });
  try {
    return await work(new Pools(client, release, discovery));
  } finally {
    client.close();
  }
}
