// Kamaji's DataStores, and a tenant's place in one: its user, its prefix and the two Secrets that describe them.
import { randomUUID } from "node:crypto";
import { issue, traditional } from "../certificates";
import { EtcdClient } from "../kube/etcd";
import { condition, fromBase64, type KubeObject, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { TenantControlPlane } from "./kamaji";
import {
  CHECKSUM,
  checksumOf,
  ensureSecret,
  isReadableKey,
  isValidPair,
  onceForEach,
  valuesOf,
} from "./kamaji-secrets";
import type { Simulator } from "./loop";

interface Content {
  content?: string;
  secretReference?: { namespace: string; name: string; keyPath: string };
}

interface Pair {
  certificate?: Content;
  privateKey?: Content;
}

export interface DataStore extends KubeObject {
  spec: { driver: string; endpoints: string[]; tlsConfig?: { certificateAuthority?: Pair; clientCertificate?: Pair } };
  status?: KubeObject["status"] & { ready?: boolean };
}

export interface StorageStatus {
  driver: string;
  dataStoreName: string;
  config: { secretName: string; checksum?: string };
  setup: { schema: string; user: string; checksum?: string };
  certificate: { secretName: string; checksum?: string };
}

export const SECRET_FINALIZER = "finalizer.kamaji.clastix.io/datastore-secret";
export const DATA_STORE_CERTIFICATE = "datastore-certificate";

export const prefixOf = (schema: string): string => `/${schema}/`;

function credentialsOf({ spec }: DataStore, store: Store) {
  const read = ({ content, secretReference: from }: Content = {}) =>
    fromBase64(content ?? (from && store.get<Secret>("Secret", from.namespace, from.name)?.data?.[from.keyPath]));
  const pair = ({ certificate, privateKey }: Pair = {}) => ({ cert: read(certificate), key: read(privateKey) });
  return { ca: pair(spec.tlsConfig?.certificateAuthority), client: pair(spec.tlsConfig?.clientCertificate) };
}

/** A DataStore is ready once its credentials exist. Kamaji does not try them. */
export const dataStores: Simulator<DataStore> = {
  kind: "DataStore",
  async reconcile(dataStore, { store }) {
    const { ca, client } = credentialsOf(dataStore, store);
    const ready = dataStore.spec.driver !== "etcd" || [ca.cert, ca.key, client.cert, client.key].every(Boolean);
    const users = store
      .list<TenantControlPlane>("TenantControlPlane")
      .filter(({ status }) => status?.storage?.dataStoreName === dataStore.metadata.name)
      .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
    const reason = ready ? "DataStoreIsValid" : "TLSConfigurationValidationFailed";
    const conditions = [condition(dataStore, "kamaji.clastix.io/DataStoreValidation", ready, reason)];
    await store.setStatus(dataStore, { ready, usedBy: users.length > 0 ? users.sort() : null, conditions });
  },
};

/** Runs `use` with a connection as the DataStore's root user. */
export async function connected<T>(dataStore: DataStore, store: Store, use: (etcd: EtcdClient) => Promise<T>) {
  const { driver, endpoints } = dataStore.spec;
  if (driver !== "etcd" || !endpoints.every((endpoint) => /^127\.0\.0\.1:\d+$/.test(endpoint))) {
    throw new Error(`The sandbox reaches only etcd on 127.0.0.1, which DataStore ${dataStore.metadata.name} is not.`);
  }
  const { ca, client } = credentialsOf(dataStore, store);
  const etcd = new EtcdClient({ server: `https://${endpoints[0]}`, ca: ca.cert, ...client });
  try {
    return await use(etcd);
  } finally {
    etcd.close();
  }
}

/** The DataStore in which each TenantControlPlane was last given its user, both by UID. */
const granted = new Map<string | undefined, string | undefined>();
const isClientPair = onceForEach((values) => isValidPair(values["server.crt"], values["server.key"]));

/** Gives the tenant its place in a DataStore. Keys that are already under its prefix become its data. */
export async function ensureStorage(
  plane: TenantControlPlane,
  dataStore: DataStore,
  store: Store,
): Promise<StorageStatus> {
  const { metadata, spec, status } = plane;
  const byDefault = `${metadata.namespace}_${metadata.name}`.replaceAll("-", "_");
  const schema = status?.storage?.setup?.schema ?? spec.dataStoreSchema ?? byDefault;
  const user = status?.storage?.setup?.user ?? spec.dataStoreUsername ?? byDefault;
  const settings = { DB_CONNECTION_STRING: "", DB_SCHEMA: schema, DB_USER: user };
  const config = await ensureSecret(plane, store, {
    component: "datastore-config",
    finalizers: [SECRET_FINALIZER],
    keep: (values, annotations) =>
      checksumOf({ ...values, ...settings }) === annotations?.[CHECKSUM] ? { ...values, ...settings } : undefined,
    generate: () => ({ ...settings, DB_PASSWORD: randomUUID() }),
  });

  if (granted.get(metadata.uid) !== dataStore.metadata.uid) {
    await connected(dataStore, store, (etcd) => etcd.grant(user, schema, prefixOf(schema)));
    granted.set(metadata.uid, dataStore.metadata.uid);
  }

  const { ca } = credentialsOf(dataStore, store);
  const certificate = await ensureSecret(plane, store, {
    component: DATA_STORE_CERTIFICATE,
    keep(values, annotations) {
      const current = { ...values, "ca.crt": ca.cert };
      return checksumOf(current) === annotations?.[CHECKSUM] && isClientPair(current) ? current : undefined;
    },
    async generate() {
      if (!isReadableKey(ca.key)) throw new Error(`The CA key of DataStore ${dataStore.metadata.name} is unreadable.`);
      const { cert, key } = await issue({ commonName: user, organization: "system:masters", issuer: ca });
      return { "ca.crt": ca.cert, "server.crt": cert, "server.key": traditional(key) };
    },
  });

  return {
    driver: dataStore.spec.driver,
    dataStoreName: dataStore.metadata.name,
    config: recordOf(config),
    setup: { schema, user, checksum: recordOf(config).checksum },
    certificate: recordOf(certificate),
  };
}

/** How a TenantControlPlane's status refers to one of its Secrets. */
export const recordOf = ({ metadata }: Secret) => ({
  secretName: metadata.name,
  checksum: metadata.annotations?.[CHECKSUM],
});

/** Erases the tenant that a `datastore-config` Secret describes. */
export async function eraseStorage(config: Secret, dataStore: DataStore, store: Store): Promise<void> {
  const { DB_SCHEMA: schema = "", DB_USER: user = "" } = valuesOf(config);
  await connected(dataStore, store, async (etcd) => {
    await etcd.erase(prefixOf(schema));
    await etcd.revoke(user, schema);
  });
}
