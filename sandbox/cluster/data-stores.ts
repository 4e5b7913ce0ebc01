// The etcds that hold tenants' data, each described to Kamaji by a DataStore and two Secrets.
import { join } from "node:path";
import { issue, traditional } from "../certificates";
import { type Client, ignoring } from "../kube/client";
import { EtcdClient } from "../kube/etcd";
import { type Manifest, secret } from "../kube/objects";
import { layout } from "../paths";
import type { Settings } from "../settings";
import { startEtcd } from "./etcd";
import { filesIn } from "./files";
import { freePort } from "./ports";

/** Where Kamaji would run. It holds the DataStores' credentials and the jobs that migrate tenants. */
export const KAMAJI_NAMESPACE = "kamaji-system";

export class DataStores {
  private readonly clients = new Map<string, EtcdClient>();

  constructor(private readonly settings: Settings) {}

  /** Starts an etcd that admits only clients of its own CA. The function that it returns declares it to a cluster. */
  async start(name: string): Promise<(cluster: Client) => Promise<void>> {
    if (!/^[a-z0-9]([-a-z0-9]{0,38}[a-z0-9])?$/.test(name)) {
      throw new Error(`"${name}" cannot name a DataStore here. Use up to 40 lower-case letters, digits and dashes.`);
    }
    if (this.clients.has(name)) throw new Error(`The sandbox already has a DataStore ${name}.`);
    const ca = await issue({ commonName: `etcd of ${name}`, isCA: true });
    const root = await issue({ commonName: "root", usage: "client", issuer: ca });
    // It has no single usage, because etcd's JSON gateway is a client of etcd with this certificate.
    const serving = await issue({ commonName: "etcd", hosts: ["127.0.0.1", "localhost"], issuer: ca });
    const endpoint = `127.0.0.1:${await freePort()}`;
    const client = new EtcdClient({ server: `https://${endpoint}`, ca: ca.cert, ...root });
    this.clients.set(name, client);
    const file = filesIn(join(layout(this.settings.dir).run, `datastore-${name}-tls`));
    await startEtcd(this.settings, {
      name: `datastore-${name}`,
      url: `https://${endpoint}`,
      ready: () => client.healthy(),
      flags: {
        "cert-file": file("tls.crt", serving.cert),
        "key-file": file("tls.key", serving.key),
        "trusted-ca-file": file("ca.crt", ca.cert),
        "client-cert-auth": true,
      },
    });

    const credentials = [
      secret(inKamaji(`${name}-certs`), { "ca.crt": ca.cert, "ca.key": traditional(ca.key) }),
      secret(inKamaji(`${name}-root-client-certs`), { "tls.crt": root.cert, "tls.key": root.key }),
    ];
    return async (cluster) => {
      const namespace = { apiVersion: "v1", kind: "Namespace", metadata: { name: KAMAJI_NAMESPACE } };
      await cluster.create(namespace).catch(ignoring(409));
      await Promise.all(credentials.map((object) => cluster.create(object)));
      await cluster.patch(await cluster.create(dataStore(name, endpoint)), { status: { ready: true } }, "/status");
    };
  }

  keys(name: string, prefix: string): Promise<string[]> {
    const client = this.clients.get(name);
    if (!client) throw new Error(`The sandbox runs no DataStore ${name}.`);
    return client.keys(prefix);
  }
}

const inKamaji = (name: string) => ({ namespace: KAMAJI_NAMESPACE, name });

function dataStore(name: string, endpoint: string): Manifest {
  const pair = (secretName: string, file: string) => ({
    certificate: { secretReference: { ...inKamaji(secretName), keyPath: `${file}.crt` } },
    privateKey: { secretReference: { ...inKamaji(secretName), keyPath: `${file}.key` } },
  });
  const tlsConfig = {
    certificateAuthority: pair(`${name}-certs`, "ca"),
    clientCertificate: pair(`${name}-root-client-certs`, "tls"),
  };
  return {
    apiVersion: "kamaji.clastix.io/v1alpha1",
    kind: "DataStore",
    metadata: { name },
    spec: { driver: "etcd", endpoints: [endpoint], tlsConfig },
  };
}
