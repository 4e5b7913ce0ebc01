/** A client for a tenant's own API server. */
import type { Discovered } from "../../components/base/kubernetes/discovery";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { ports } from "../../components/base/kubernetes/names";
import { LiveCluster } from "../../components/live/cluster";
import { ClusterError, ifReadable, unreadable } from "../../components/live/errors";
import { LiveView } from "../../components/live/view";
import { openTunnel } from "../../components/live/tunnel";
import type { StackTarget } from "../pulumi/target";
import { readKubeconfig } from "./read";

export type Management = Pick<StackTarget, "live" | "context" | "kubeconfig">;

export const serverVersion = async (live: LiveCluster): Promise<string | undefined> =>
  ((await live.request("GET", "/version")) as Discovered<"/version"> | undefined)?.gitVersion;

export interface Patience {
  /** Ends every request to the tenant. */
  readonly signal: AbortSignal;
  /** How long its own address may be silent before the other way is tried. */
  readonly directSeconds: number;
  /** Spares the requests that it has made already. */
  readonly view: LiveView;
}

export interface TenantApi {
  readonly live: LiveCluster;
  /** The version that the server reports. */
  readonly version: string;
  /** The address in the tenant's kubeconfig, if this machine got no answer there. */
  readonly silentAddress?: string;
  close(): void;
}

async function dial(target: Management, tenant: ClusterRef, patience?: Patience, server?: string) {
  const id = `${tenant.namespace}/${tenant.name}`;
  const { kubeconfig } = await readKubeconfig(patience?.view ?? new LiveView(target.live), id, { server });
  const options = {
    title: "The tenant",
    timeoutSeconds: server ? undefined : Math.max(5, patience?.directSeconds ?? 0),
  };
  const client = new LiveCluster(() => ({ kubeconfig: JSON.stringify(kubeconfig) }), options);
  const live = patience ? client.until(patience.signal) : client;
  const probe = patience && !server ? live.until(AbortSignal.timeout(1000 * patience.directSeconds)) : live;
  const version = async () => (await serverVersion(probe)) ?? "";
  return { live, version, address: kubeconfig.clusters[0]?.cluster.server };
}

/**
 * A tenant with no host has an address only inside the management cluster, and a new host may not resolve yet. Such a
 * tenant is reached through the management API server.
 * @throws ClusterError if it answers neither way.
 */
export async function reachTenant(target: Management, tenant: ClusterRef, patience?: Patience): Promise<TenantApi> {
  const direct = await dial(target, tenant, patience);
  const version = await ifReadable(direct.version());
  if (version !== unreadable) return { live: direct.live, version, close: () => undefined };
  if (patience?.signal.aborted) throw new ClusterError("The tenant did not answer in time.");

  const tunnel = await openTunnel(target.live, target, { ...tenant, port: ports.apiServer });
  try {
    const through = await dial(target, tenant, patience, `https://127.0.0.1:${tunnel.port}`);
    const close = () => tunnel.close();
    return { live: through.live, version: await through.version(), silentAddress: direct.address, close };
  } catch (error) {
    tunnel.close();
    if (!(error instanceof ClusterError)) throw error;
    const why = (tunnel.failure ?? error).message;
    throw new ClusterError(
      `The tenant answers neither at ${direct.address} nor through a port-forward. ${why}`,
      error.status,
      { cause: error },
    );
  }
}
