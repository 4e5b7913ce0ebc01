import type { TenantApi } from "../cluster/tenant-apis";
import { kubeconfigText } from "../kube/kubeconfig";
import { childOf, secret, type KubeObject, type Metadata } from "../kube/objects";
import type { Store } from "../kube/store";
import { type DataStore, ensureStorage, eraseStorage, recordOf, type StorageStatus } from "./kamaji-datastore";
import { setFrozen } from "./kamaji-freeze";
import { awaitsMigration } from "./kamaji-migration";
import type { Deployment } from "./kamaji-pods";
import { ACCOUNT_KEY, CA, ensureSecret, FRONT_PROXY_CA, identityOf, valuesOf } from "./kamaji-secrets";
import { addressOf, type Service } from "./load-balancer";
import type { Simulator, World } from "./loop";

export interface Container {
  name: string;
  args?: string[];
  env?: { name: string; value?: string; valueFrom?: { secretKeyRef?: { name: string; key: string } } }[];
  volumeMounts?: { name: string; mountPath: string; subPath?: string }[];
}

interface VolumeSource {
  optional?: boolean;
  items?: { key: string; path: string }[];
}

export interface Volume {
  name: string;
  secret?: VolumeSource & { secretName: string };
  configMap?: VolumeSource & { name: string };
}

/** No scheduler reads these, but the API server judges them in the Deployment. */
export interface Scheduling {
  nodeSelector?: object;
  tolerations?: object[];
  topologySpreadConstraints?: object[];
}

export interface PodSpec extends Scheduling {
  containers: Container[];
  volumes: Volume[];
}

export type PodMetadata = Pick<Metadata, "labels" | "annotations">;

export interface TenantControlPlane extends KubeObject {
  spec: {
    dataStore: string;
    dataStoreSchema?: string;
    dataStoreUsername?: string;
    kubernetes: { version: string; kubelet: object };
    networkProfile: { serviceCidr?: string; certSANs?: string[]; loadBalancerSourceRanges?: string[] };
    controlPlane: {
      deployment: Scheduling & {
        replicas: number;
        podAdditionalMetadata?: PodMetadata;
        additionalContainers?: Container[];
        additionalVolumes?: Volume[];
        additionalVolumeMounts?: { apiServer?: Container["volumeMounts"] };
        extraArgs?: { apiServer?: string[] };
        resources?: { apiServer?: object };
      };
      service: { serviceType: string; additionalPorts?: object[] };
    };
  };
  status?: KubeObject["status"] & {
    controlPlaneEndpoint?: string;
    storage?: StorageStatus;
    kubernetesResources?: { version?: { version?: string; status?: string } };
  };
}

const FINALIZER = "finalizer.kamaji.clastix.io";
const PAUSED = "kamaji.clastix.io/paused";
const KUBECONFIG_KEYS = ["admin.conf", "admin.svc", "super-admin.conf", "super-admin.svc"];
export const API_PORT = 6443;

/** Kamaji, and the pods of the Deployment that it writes, which go on when Kamaji stands still. */
export const tenantControlPlanes: Simulator<TenantControlPlane> = {
  kind: "TenantControlPlane",
  finalizes: true,
  async reconcile(observed, world) {
    const { store, tenants } = world;
    const { namespace, name, uid, annotations, deletionTimestamp } = observed.metadata;
    const dataStore = store.get<DataStore>("DataStore", undefined, observed.spec.dataStore);
    const acts = annotations?.[PAUSED] === undefined && dataStore?.status?.ready;
    if (deletionTimestamp) return acts ? finalize(observed, dataStore, world) : undefined;

    const migrating = acts && (await awaitsMigration(observed, store));
    const plane = acts && !migrating ? await provision(observed, dataStore, world) : observed;
    const tenant = tenants.find(namespace, name);
    if (!tenant || tenant.owner.uid !== uid) return;
    const rolledOut = await runPods(plane, tenant, world);
    if (!acts) return;

    const version = migrating ? { status: "Migrating" } : versionOf(plane, tenant, rolledOut);
    await store.setStatus(plane, { kubernetesResources: { version } });
    if (tenant.server && (migrating || version.status === "Ready")) await setFrozen(tenant.server.admin, !!migrating);
  },
};

/** Makes a tenant's Service, Secrets, place in the DataStore and Deployment, in Kamaji's order. */
async function provision(observed: TenantControlPlane, dataStore: DataStore, { store, tenants }: World) {
  const held = await store.setFinalizer(observed, FINALIZER, true);
  const { name } = held.metadata;
  const address = addressOf(await ensureService(held, store));
  if (!address) return held;
  const ca = await ensureSecret(held, store, CA);
  const frontProxyCa = await ensureSecret(held, store, FRONT_PROXY_CA);
  const accountKey = await ensureSecret(held, store, ACCOUNT_KEY);
  const tenant = await tenants.open(held.metadata, identityOf(valuesOf(ca), "ca"));
  const kubeconfig = kubeconfigText(name, tenant.connection);
  const kubeconfigs = Object.fromEntries(KUBECONFIG_KEYS.map((key) => [key, kubeconfig]));
  await store.ensure(secret(childOf(held, `${name}-admin-kubeconfig`), kubeconfigs));
  const plane = await store.setStatus(held, {
    controlPlaneEndpoint: `${address}:${API_PORT}`,
    certificates: { ca: recordOf(ca), frontProxyCA: recordOf(frontProxyCa), sa: recordOf(accountKey) },
    storage: await ensureStorage(held, dataStore, store),
  });
  await tenant.pods.deploy(plane, store);
  return plane;
}

/** Resolves to whether all pods are from the Deployment's present template. */
async function runPods(plane: TenantControlPlane, tenant: TenantApi, { store, faults, tenants }: World) {
  const deployment = store.get<Deployment>("Deployment", plane.metadata.namespace, plane.metadata.name);
  tenant.pods.follow(deployment, store, faults.hit("control-plane-stalls", plane), plane.spec.networkProfile.certSANs);
  await tenants.serve(tenant, tenant.pods.running?.apiServer);
  tenant.front.routeTo(faults.hit("tenant-api-down", plane) ? undefined : tenant.server?.port);
  return deployment !== undefined && tenant.pods.report(deployment, store);
}

function versionOf({ spec, status }: TenantControlPlane, { pods }: TenantApi, rolledOut: boolean) {
  const wanted = spec.kubernetes.version;
  if (spec.controlPlane.deployment.replicas === 0) return { status: "Sleeping", version: wanted };
  if (!pods.running) return { status: "NotReady" };
  if (rolledOut) return { status: "Ready", version: wanted };
  const running = status?.kubernetesResources?.version?.version;
  return { status: !running ? "Provisioning" : running === wanted ? "Unknown" : "Upgrading" };
}

/** Stops the API servers whose TenantControlPlane is gone, whoever removed its finalizer. */
export function closeOrphanedApis({ store, tenants, lookAgain }: World): void {
  for (const tenant of tenants.list()) {
    const { namespace, name, uid } = tenant.owner;
    if (store.get("TenantControlPlane", namespace, name)?.metadata.uid === uid) continue;
    // The freed place may go to a tenant that has no server yet.
    void tenants.close(tenant).then(() => lookAgain(0));
  }
}

/** Erases the tenant from the DataStore that its spec names, which during a migration is not where its data is. */
async function finalize(plane: TenantControlPlane, dataStore: DataStore, world: World): Promise<void> {
  const { store, faults, tenants, lookAgain } = world;
  const { namespace, name, finalizers } = plane.metadata;
  if (!finalizers?.includes(FINALIZER) || faults.hit("kamaji-deletion-stuck", plane)) return;
  const config = store.get("Secret", namespace, `${name}-datastore-config`);
  if (!config && plane.status?.storage) throw new Error(`Secret ${name}-datastore-config is gone.`);
  const tenant = tenants.find(namespace, name);
  if (tenant) await tenants.close(tenant);
  lookAgain(0);
  if (config) await eraseStorage(config, dataStore, store);
  await store.setFinalizer(store.get("TenantControlPlane", namespace, name) ?? plane, FINALIZER, false);
  if (config) await store.patch(config, { metadata: { finalizers: null } });
}

async function ensureService(plane: TenantControlPlane, store: Store): Promise<Service> {
  const { namespace, name } = plane.metadata;
  const { serviceType: type, additionalPorts = [] } = plane.spec.controlPlane.service;
  const live = store.get<Service>("Service", namespace, name);
  // The server adds defaults to the ports, so they are written again only when the control plane has changed.
  const annotations = { "talos-fleet/simulated-generation": String(plane.metadata.generation) };
  if (live && Object.entries(annotations).every(([key, value]) => live.metadata.annotations?.[key] === value))
    return live;
  const ports = [
    { name: "kube-apiserver", port: API_PORT },
    { name: "konnectivity-server", port: 8132 },
    ...additionalPorts,
  ];
  const { loadBalancerSourceRanges } = plane.spec.networkProfile;
  const spec = { type, ports, loadBalancerSourceRanges, selector: { "kamaji.clastix.io/name": name } };
  return store.ensure<Service>({
    apiVersion: "v1",
    kind: "Service",
    metadata: { ...childOf(plane, name), annotations },
    spec,
  });
}
