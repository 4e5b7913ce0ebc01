/** Finds where Kamaji keeps a tenant's data, and reaches that etcd as its DataStore describes it. */
import { isIP } from "node:net";
import type { ContentRef } from "../base/kubernetes/groups/kamaji";
import { kinds } from "../base/kubernetes/kinds";
import type { LiveCluster } from "./cluster";
import type { Connection } from "./credentials";
import { ClusterError } from "./errors";
import { Etcd, type EtcdAddress } from "./etcd";
import type { Found } from "./objects";
import { openTunnel, type ServicePort, type Tunnel } from "./tunnel";

export interface Storage {
  readonly dataStore: string;
  readonly schema: string;
}

/** The last slash keeps `acme` from taking in the keys of `acme2`. */
export const prefixOf = (schema: string): string => `/${schema}/`;

/** Where the data is now, which during a migration is not where the spec says. Undefined until Kamaji has set it up. */
export function storageOf(plane: Found<"TenantControlPlane"> | undefined): Storage | undefined {
  const { dataStoreName: dataStore, setup } = plane?.status?.storage ?? {};
  return dataStore && setup?.schema ? { dataStore, schema: setup.schema } : undefined;
}

async function contentOf(live: LiveCluster, title: string, { content, secretReference }: ContentRef): Promise<Buffer> {
  const { namespace, name = "", keyPath = "" } = secretReference ?? {};
  const encoded = content || (name && (await live.get(kinds.Secret, { namespace, name }))?.data?.[keyPath]);
  if (encoded) return Buffer.from(encoded, "base64");
  throw new ClusterError(`${title} names the key ${keyPath} of Secret ${namespace}/${name}, which does not exist.`);
}

/** Kamaji logs in to etcd with the certificate alone, and ignores `basicAuth`. */
async function tlsOf(live: LiveCluster, title: string, store: Found<"DataStore">): Promise<EtcdAddress["tls"]> {
  if (!store.spec?.tlsConfig) return undefined;
  const { certificateAuthority, clientCertificate: client } = store.spec.tlsConfig;
  return {
    rootCertificate: await contentOf(live, title, certificateAuthority.certificate),
    certChain: client && (await contentOf(live, title, client.certificate)),
    privateKey: client && (await contentOf(live, title, client.privateKey)),
  };
}

/** The Service behind `[pod.]service.namespace.svc[.domain]`, or behind `service.namespace` if there is one. */
async function serviceBehind(live: LiveCluster, host: string, port: number): Promise<ServicePort | undefined> {
  const [, name, namespace] = /^(?:[^.]+\.)??([^.]+)\.([^.]+)\.svc(?:\.|$)/.exec(host) ?? [];
  if (name && namespace) return { namespace, name, port };
  const [first = "", second, ...more] = host.split(".");
  if (!second || more.length > 0) return undefined;
  const short = { namespace: second, name: first, port };
  return (await live.get(kinds.Service, short)) && short;
}

/**
 * Does some work on the first endpoint of a DataStore that answers.
 * @throws ClusterError if there is no such DataStore, if it is not etcd, or if no endpoint answers.
 */
export async function withDataStore<T>(
  live: LiveCluster,
  connection: Connection,
  name: string,
  work: (etcd: Etcd) => Promise<T>,
): Promise<T> {
  const title = `DataStore ${name}`;
  const store = await live.get(kinds.DataStore, { name });
  if (store?.spec?.driver !== "etcd") throw new ClusterError(`${title} does not exist, or is not etcd.`);
  const tls = await tlsOf(live, title, store);
  const failures: string[] = [];
  for (const endpoint of store.spec.endpoints) {
    const [, host = "", port] = /^\[?(.*?)\]?:(\d+)$/.exec(endpoint) ?? [];
    const service = isIP(host) ? undefined : await serviceBehind(live, host, Number(port));
    const tunnel: Tunnel | undefined = service && (await openTunnel(live, connection, service));
    try {
      const address = tunnel ? { endpoint: `127.0.0.1:${tunnel.port}`, serverName: host, tls } : { endpoint, tls };
      const etcd = await Etcd.connect(address, `${title} at ${endpoint}`).catch((error: Error) => {
        const forwarding = tunnel?.failure && `${title} at ${endpoint} cannot be forwarded: ${tunnel.failure.message}`;
        failures.push(forwarding ?? error.message);
      });
      if (etcd) return await work(etcd).finally(() => etcd.close());
    } finally {
      tunnel?.close();
    }
  }
  throw new ClusterError(
    `No endpoint of ${title} answers. One that is not the name of a Service must be reachable from this machine. ` +
      failures.join(" "),
  );
}
