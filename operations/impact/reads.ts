/** The reads of one statement. Each is made once, and all of them end together. */
import { refOf } from "../../components/base/kubernetes/names";
import { ClusterError } from "../../components/live/errors";
import type { Found } from "../../components/live/objects";
import { LiveView } from "../../components/live/view";
import { CannotRun } from "../common/outcome";
import { type Management, reachTenant } from "../kubeconfig/reach";
import { type Guard, readGuards } from "./budgets";
import { hostRoom } from "./hosts";
import type { HostRoom, QuotaRoom, Reading, StorageRoom } from "./model";
import { quotaRoom } from "./quota";
import { defaultClassOf, storageRoom } from "./storage";

export const defaultImpactSeconds = 10;

export async function attempt<T>(read: Promise<T>): Promise<Reading<T>> {
  try {
    return { value: await read };
  } catch (error) {
    if (error instanceof ClusterError || error instanceof CannotRun) return { unread: error.message };
    throw error;
  }
}

export class Reads {
  readonly view: LiveView;
  private readonly management: Management;
  private readonly ending = new AbortController();

  /** @param seconds How long `within` waits. */
  constructor(
    management: Management,
    private readonly seconds: number,
  ) {
    this.management = { ...management, live: management.live.until(this.ending.signal) };
    this.view = new LiveView(this.management.live);
  }

  /** Reads that are under way fail, and so do later ones. */
  end(): void {
    this.ending.abort();
  }

  /** Ends the reads when the time is up, which leaves the work nothing to wait for. */
  async within<T>(work: () => Promise<T>): Promise<T> {
    const timer = setTimeout(() => this.end(), 1000 * this.seconds);
    try {
      return await work();
    } finally {
      clearTimeout(timer);
    }
  }

  /** A view that has the namespace's pools and Machines. */
  workers(namespace: string): Promise<LiveView> {
    const load = () => this.view.in(namespace).load({ MachineDeployment: {}, Machine: {} });
    return this.view.once(["workers", namespace], load);
  }

  async quotas(namespace: string): Promise<QuotaRoom[]> {
    if (!/^[a-z0-9-]+$/.test(namespace)) throw new ClusterError("The namespace is not known before the update.");
    return (await this.view.list("ResourceQuota", { namespace })).flatMap(quotaRoom);
  }

  /** Of the whole management cluster. This is the one large read, so it waits until there are hosts to need it. */
  async pods(): Promise<Found<"Pod">[]> {
    if ((await this.view.list("Node")).length === 0) throw new ClusterError("The management cluster lists no Node.");
    return this.view.list("Pod");
  }

  hosts(): Promise<HostRoom[]> {
    return this.view.once(["hosts"], async () => {
      const pods = await this.pods();
      return hostRoom(await this.view.list("Node"), pods);
    });
  }

  /** Empty if there is none. */
  async defaultClass(): Promise<string> {
    return defaultClassOf(await this.view.list("StorageClass"))?.metadata.name ?? "";
  }

  async storage(): Promise<StorageRoom[]> {
    return storageRoom(...(await Promise.all([this.view.list("StorageClass"), this.view.list("CSIStorageCapacity")])));
  }

  /** From the tenant's own API server. All tenants are asked side by side, so that none waits for a silent one. */
  guards(tenant: string): Promise<Guard[]> {
    const { view, management, ending, seconds } = this;
    return view.once(["guards", tenant], async () => {
      const patience = { signal: ending.signal, directSeconds: seconds / 2, view };
      const api = await reachTenant(management, refOf(tenant), patience);
      try {
        return await readGuards(api.live);
      } finally {
        api.close();
      }
    });
  }

  /** Starts the reads that new workers of a tenant will need, while the preview is still running. */
  expect(tenant: string): void {
    const ref = refOf(tenant);
    const { view } = this;
    const budgets = async () => {
      const { machines } = (await this.workers(ref.namespace)).tenant(ref);
      if (machines.some(({ node }) => node)) await this.guards(tenant);
    };
    const settings = [
      view.list("KubeVirt"),
      view.served("VirtualMachineClusterInstancetype"),
      view.served("StorageProfile"),
    ];
    // Whoever needs one of these later meets its failure then.
    void Promise.allSettled([budgets(), this.quotas(ref.namespace), ...settings]);
    this.expectRoom();
  }

  expectRoom(): void {
    void Promise.allSettled([this.hosts(), this.storage()]);
  }
}
