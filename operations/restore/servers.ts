/**
 * Stops and starts a tenant's API servers. Kamaji is paused and its Deployment scaled, because `up` would undo an edit of
 * the KamajiControlPlane, and the provider one of the TenantControlPlane's spec. Neither removes an annotation.
 */
import { kinds } from "../../components/base/kubernetes/kinds";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { type LiveCluster, poll } from "../../components/live/cluster";
import { readControlPlane } from "../../components/live/endpoint";
import type { Plane } from "../backup/storage";
import { Refused } from "../change/draft";

export const pausedKey = "kamaji.clastix.io/paused";
const ourPause = "talos-fleet restore";

export const isPausedByOthers = ({ metadata }: Plane): boolean =>
  (metadata.annotations?.[pausedKey] ?? ourPause) !== ourPause;

export const isPausedByRestore = ({ metadata }: Plane): boolean => metadata.annotations?.[pausedKey] === ourPause;

/** It goes by the cluster, since the files may hold an edit of `hibernated` or `replicas` that is not applied. */
export const hasNoServers = async (live: LiveCluster, tenant: ClusterRef): Promise<boolean> =>
  (await readControlPlane(live, tenant))?.spec?.replicas === 0;

export class ApiServers {
  private stoppedAt?: number;

  constructor(
    private readonly live: LiveCluster,
    private readonly tenant: ClusterRef,
    private readonly seconds: number,
  ) {}

  private deployment() {
    return this.live.get(kinds.Deployment, this.tenant);
  }

  private pause(value: string | null): Promise<void> {
    return this.live.patch(kinds.TenantControlPlane, this.tenant, {
      metadata: { annotations: { [pausedKey]: value } },
    });
  }

  /** A Deployment does not count a pod that is terminating, though it may still write. */
  private async hasPods(): Promise<boolean> {
    const labels = { "kamaji.clastix.io/name": this.tenant.name, "kamaji.clastix.io/component": "deployment" };
    const pods = await this.live.list(kinds.Pod, this.tenant.namespace, labels);
    return pods.some(({ status }) => status?.phase !== "Failed" && status?.phase !== "Succeeded");
  }

  private late(what: string): Refused {
    const { namespace, name } = this.tenant;
    const see = `kubectl -n ${namespace} get pods -l kamaji.clastix.io/name=${name}`;
    return new Refused([
      `The API servers of ${tenantId(this.tenant)} did not ${what} in ${this.seconds} s. See: ${see}`,
    ]);
  }

  async stop(): Promise<void> {
    await this.pause(ourPause);
    this.stoppedAt = await poll(this.seconds, async () => {
      const { metadata, spec, status } = (await this.deployment()) ?? {};
      if (metadata && spec?.replicas !== 0) {
        // This is repeated, since a reconciliation that began before the pause may put the number back.
        await this.live.patch(kinds.Deployment, this.tenant, { spec: { replicas: 0 } });
        return undefined;
      }
      const isEmpty = status?.observedGeneration === metadata?.generation && !status?.replicas;
      return isEmpty && !(await this.hasPods()) ? (metadata?.generation ?? 0) : undefined;
    });
    if (this.stoppedAt === undefined) throw this.late("stop");
  }

  /** @throws Refused if one may have run since `stop`, even for a moment. */
  async confirmStopped(): Promise<void> {
    if (((await this.deployment())?.metadata.generation ?? 0) === this.stoppedAt) return;
    throw new Refused([
      `Something changed Deployment ${tenantId(this.tenant)} while its API servers had to be stopped.`,
    ]);
  }

  /** Kamaji then gives the Deployment its replicas back. */
  release(): Promise<void> {
    return this.pause(null);
  }

  async untilServing(): Promise<void> {
    if (await hasNoServers(this.live, this.tenant)) return;
    const serving = await poll(this.seconds, async () => {
      const { metadata, status } = (await this.deployment()) ?? {};
      return (status?.readyReplicas && status.observedGeneration === metadata?.generation) || undefined;
    });
    if (!serving) throw this.late("start");
  }
}
