/** A tenant's kubeconfig, from the Secret that Kamaji keeps. No message here quotes any of it. */
import { dnsName } from "../../components/base/checks/fields";
import { show } from "../../components/base/checks/problems";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { keys, ports, secretNames, tenantId } from "../../components/base/kubernetes/names";
import { secretValue } from "../../components/live/cluster";
import { adminKey, rebuild, serverProblem, type TenantKubeconfig } from "../../components/live/kubeconfig";
import { type Found, idOf } from "../../components/live/objects";
import type { LiveView } from "../../components/live/view";
import { CannotRun } from "../common/outcome";
import { matchTenants } from "../common/tenants";

export interface KubeconfigAddress {
  /** Dials the tenant's Service, for a pod on the management cluster. */
  readonly inCluster?: boolean;
  /** Dials this URL, such as that of a port-forward. */
  readonly server?: string;
}

/** `namespace/name` is taken on trust, so that a user who may read only the Secret needs no right to list Clusters. */
export async function findTenant(cluster: LiveView, given: string): Promise<ClusterRef> {
  const ids = given.includes("/")
    ? [given]
    : matchTenants((await cluster.list("Cluster", { metadataOnly: true })).map(idOf), given);
  if (ids.length > 1) throw new CannotRun(`${show(given)} may be ${ids.join(" or ")}. Give the namespace too.`);
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9][a-z0-9.-]*)$/.exec(ids[0]!) ?? [];
  if (!namespace || !name) throw new CannotRun(`${show(given)} is not a tenant. Write it like tenant-acme/acme.`);
  return { namespace, name };
}

type Plane = Found<"KamajiControlPlane"> | undefined;

function publicHostOf(plane: Plane): string | undefined {
  const host = plane?.metadata.annotations?.[keys.publicHost];
  return host && !dnsName(host) ? host : undefined;
}

function unreachableNote(plane: Plane, tenant: ClusterRef): string | undefined {
  const network = plane?.spec?.network;
  if (network?.serviceType !== "ClusterIP" || network.ingress || publicHostOf(plane)) return undefined;
  return (
    `${tenantId(tenant)} has no host, so this address works only inside the management cluster. From elsewhere, run ` +
    `\`kubectl -n ${tenant.namespace} port-forward service/${tenant.name} ${ports.apiServer}\` and add --server https://localhost:${ports.apiServer}.`
  );
}

export async function readKubeconfig(
  cluster: LiveView,
  given: string,
  { inCluster, server }: KubeconfigAddress,
): Promise<{ tenant: ClusterRef; kubeconfig: TenantKubeconfig; note?: string }> {
  if (inCluster && server) throw new CannotRun("--in-cluster and --server each choose the address. Give one of them.");
  const problem = server === undefined ? undefined : serverProblem(server);
  if (problem) throw new CannotRun(`--server: ${problem}`);
  const tenant = await findTenant(cluster, given);
  const name = secretNames(tenant).adminKubeconfig;
  const secret = await cluster.get("Secret", tenant.namespace, name);
  const remedy = `See: talos-fleet status ${tenantId(tenant)}`;
  if (!secret) {
    throw new CannotRun(
      `Secret ${tenant.namespace}/${name} does not exist: there is no such tenant, or its control plane has not started. ${remedy}`,
    );
  }
  const key = adminKey(inCluster);
  // A user who may read the Secret but not the control plane still gets the kubeconfig, with Kamaji's address.
  const plane =
    inCluster || server
      ? undefined
      : await cluster.get("KamajiControlPlane", tenant.namespace, tenant.name).catch(() => undefined);
  const kubeconfig = rebuild(secretValue(secret, key) ?? "", tenant, server, publicHostOf(plane));
  if (!kubeconfig) throw new CannotRun(`Secret ${idOf(secret)} has no whole kubeconfig under ${key}. ${remedy}`);
  return { tenant, kubeconfig, note: unreachableNote(plane, tenant) };
}
