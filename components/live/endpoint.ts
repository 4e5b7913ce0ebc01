/** The API's host on a substrate whose infrastructure cluster keeps the first endpoint that it is given. */
import type { ClusterRef } from "../base/kubernetes/manifest";
import { ports } from "../base/kubernetes/names";
import type { Cluster } from "../model/cluster/cluster";
import { kamajiApis } from "../model/platform/cluster-api";
import { substrateOf } from "../model/substrate";
import type { LiveHosts } from "../model/tenant/change-rules";
import type { LiveCluster } from "./cluster";

/** At whichever API version is served: an edit may name one that is not, which looks the same as an absent object. */
export async function readControlPlane(live: LiveCluster, tenant: ClusterRef) {
  for (const { kind } of Object.values(kamajiApis)) {
    const found = await live.get(kind, tenant);
    if (found) return found;
  }
  return undefined;
}

/** Cluster API's contract gives every provider's infrastructure cluster this field. */
interface InfrastructureCluster {
  readonly metadata: object;
  readonly spec?: { readonly controlPlaneEndpoint?: { readonly host?: string; readonly port?: number } };
}

/** Undefined until there is an endpoint, and empty if that is the Service's own address and not a host. */
export function pinnedHostOf(infrastructure: InfrastructureCluster | undefined): string | undefined {
  const { host, port } = infrastructure?.spec?.controlPlaneEndpoint ?? {};
  if (!host) return undefined;
  return port === ports.apiServer ? "" : host;
}

export async function readHosts(live: LiveCluster, cluster: Cluster): Promise<LiveHosts> {
  const [plane, infrastructure] = await Promise.all([
    readControlPlane(live, cluster),
    live.get(substrateOf(cluster).clusterKind, cluster),
  ]);
  const hostname = plane?.spec?.network?.ingress?.hostname ?? "";
  return { applied: plane && hostname.split(":")[0], pinned: pinnedHostOf(infrastructure) };
}
