/** What the steps of one run share: the tenant, its stack, and a way to wait. */
import { tenantId } from "../../components/base/kubernetes/names";
import { type LiveCluster, poll } from "../../components/live/cluster";
import { ClusterError } from "../../components/live/errors";
import type { Cluster } from "../../components/model/cluster/cluster";
import type { StackTarget } from "../pulumi/target";
import { type Obstacle, StepFailed } from "./model";
import type { ThrowawayStack, Update } from "./stack";
import type { TenantApi } from "../kubeconfig/reach";
import type { Throwaway } from "./throwaway";

/** What one look found: the awaited thing, or what is there instead. */
export type Look<T> = { readonly found: T } | Obstacle;

export class Trial {
  /** The first update. It goes on to the pools while the control plane is being checked. */
  deployment?: Promise<Update>;
  api?: TenantApi;

  constructor(
    readonly target: StackTarget,
    readonly stack: ThrowawayStack,
    readonly throwaway: Throwaway,
    readonly patienceSeconds: number,
  ) {}

  get signal(): AbortSignal | undefined {
    return this.target.control?.signal;
  }

  get cluster(): Cluster {
    return this.throwaway.tenant.controlPlane.cluster;
  }

  /** The tenant's own API, once the step `control-plane` has passed. */
  get inside(): LiveCluster {
    return this.api!.live;
  }

  /** How a user looks into the tenant. */
  see(command: string): string {
    return `Run again with --keep. Then, with \`talos-fleet kubeconfig ${tenantId(this.cluster)}\`, see: kubectl ${command}`;
  }

  /** @throws StepFailed with the last obstacle, once the patience is spent. */
  async until<T>(look: () => Promise<Look<T>>): Promise<T> {
    let obstacle: Obstacle | undefined;
    const result = await poll(this.patienceSeconds, async () => {
      this.signal?.throwIfAborted();
      const seen = await look().catch((error: unknown) => {
        if (!(error instanceof ClusterError)) throw error;
        return unanswered(error);
      });
      if ("found" in seen) return seen;
      obstacle = seen;
      return undefined;
    });
    if (result) return result.found;
    throw new StepFailed(obstacle!);
  }
}

export const unanswered = ({ message }: ClusterError): Obstacle => ({
  link: "control-plane",
  message,
  remedy: "Check the control plane's pods, this machine's route to it, and your right to pods/portforward.",
});
