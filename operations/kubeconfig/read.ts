/** A tenant's kubeconfig, from the Secret that Kamaji keeps. No message here quotes any of it. */
import { load } from "js-yaml";
import { show } from "../../components/base/checks/problems";
import { secretValue } from "../../components/live/cluster";
import type { Inventory } from "../../components/live/inventory";
import { idOf } from "../../components/live/objects";
import { type Data, dig, digText } from "../../components/base/values/data";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { ports, secretNames, serviceNames, tenantId } from "../../components/base/kubernetes/names";
import { CannotRun } from "../../cli/outcome";
import { matchTenants } from "../common/tenants";

export interface KubeconfigOptions {
  readonly inCluster?: boolean;
  readonly server?: string;
}

/** With its namespace, a tenant is found by someone who may read nothing but its Secret. */
async function findTenant(cluster: Inventory, given: string): Promise<ClusterRef> {
  const ids = given.includes("/")
    ? [given]
    : matchTenants((await cluster.list("Cluster", { metadataOnly: true })).map(idOf), given);
  if (ids.length > 1) throw new CannotRun(`${show(given)} may be ${ids.join(" or ")}. Give the namespace too.`);
  const [, namespace, name] = /^([a-z0-9-]+)\/([a-z0-9][a-z0-9.-]*)$/.exec(ids[0]!) ?? [];
  if (!namespace || !name) throw new CannotRun(`${show(given)} is not a tenant. Write it like tenant-acme/acme.`);
  return { namespace, name };
}

function parse(text: string): unknown {
  try {
    return load(text);
  } catch {
    return undefined;
  }
}

/**
 * Takes only the address and the certificates. Whoever may edit the Secret could otherwise name a program for kubectl
 * to run. Kamaji calls every tenant's user the same, so each entry is renamed, and the files can be merged.
 */
export function rebuild(text: string, tenant: ClusterRef, server?: string): Data | undefined {
  const source = parse(text);
  const field = (list: string, key: string) => digText(source, `${list}s`, 0, list, key);
  const cluster = {
    server: server ?? field("cluster", "server"),
    "certificate-authority-data": field("cluster", "certificate-authority-data"),
  };
  const user = Object.fromEntries(
    ["client-certificate-data", "client-key-data"].map((key) => [key, field("user", key)]),
  );
  if (Object.values({ ...cluster, ...user }).some((value) => !value)) return undefined;
  const name = tenantId(tenant);
  // Kamaji's certificate covers loopback and the Service's names, and no other address that leads there.
  const isCovered = !server || ["localhost", "127.0.0.1"].includes(new URL(server).hostname);
  return {
    apiVersion: "v1",
    kind: "Config",
    clusters: [{ name, cluster: isCovered ? cluster : { ...cluster, "tls-server-name": serviceNames(tenant)[0] } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    "current-context": name,
  };
}

async function unreachableNote(cluster: Inventory, tenant: ClusterRef): Promise<string | undefined> {
  // The note is a courtesy, and needs a right that the kubeconfig does not.
  const plane = await cluster.get("KamajiControlPlane", tenant.namespace, tenant.name).catch(() => undefined);
  const network = dig(plane, "spec", "network");
  if (dig(network, "serviceType") !== "ClusterIP" || dig(network, "ingress")) return undefined;
  return (
    `${tenantId(tenant)} has no host, so this address works only inside the management cluster. From elsewhere, run ` +
    `\`kubectl -n ${tenant.namespace} port-forward service/${tenant.name} ${ports.apiServer}\` and add --server https://localhost:${ports.apiServer}.`
  );
}

export async function readKubeconfig(
  cluster: Inventory,
  given: string,
  { inCluster, server }: KubeconfigOptions,
): Promise<{ kubeconfig: Data; note?: string }> {
  if (inCluster && server) throw new CannotRun("--in-cluster and --server each choose the address. Give one of them.");
  if (server !== undefined && !(/^https:\/\/[^@?#\s]+$/.test(server) && URL.canParse(server))) {
    throw new CannotRun(`--server: ${show(server)} is not an API server's URL. Write it like https://localhost:6443.`);
  }
  const tenant = await findTenant(cluster, given);
  const name = secretNames(tenant).adminKubeconfig;
  const secret = await cluster.get("Secret", tenant.namespace, name);
  const remedy = `See: talos-fleet status ${tenantId(tenant)}`;
  if (!secret) {
    throw new CannotRun(
      `Secret ${tenant.namespace}/${name} does not exist: there is no such tenant, or its control plane has not started. ${remedy}`,
    );
  }
  const key = inCluster ? "admin.svc" : "admin.conf";
  const kubeconfig = rebuild(secretValue(secret, key) ?? "", tenant, server);
  if (!kubeconfig) throw new CannotRun(`Secret ${idOf(secret)} has no whole kubeconfig under ${key}. ${remedy}`);
  return { kubeconfig, note: inCluster || server ? undefined : await unreachableNote(cluster, tenant) };
}
