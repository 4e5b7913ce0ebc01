import { issue, type Identity } from "../certificates";
import { kubeconfigText } from "../kube/kubeconfig";
import { childOf, secret, type KubeObject } from "../kube/objects";
import type { Store } from "../kube/store";
import { identityIn } from "./cert-manager";
import { addressOf, type Service } from "./load-balancer";
import type { Simulator, World } from "./loop";

export interface Container {
  env?: { name: string; value?: string; valueFrom?: { secretKeyRef?: { name: string; key: string } } }[];
  volumeMounts?: { name: string; mountPath: string }[];
}

export interface Volume {
  name: string;
  secret?: { secretName: string; optional?: boolean };
}

export interface TenantControlPlane extends KubeObject {
  spec: {
    dataStore: string;
    dataStoreSchema?: string;
    kubernetes: { version: string; kubelet: object };
    networkProfile: { serviceCidr?: string };
    controlPlane: {
      deployment: { replicas: number; additionalContainers?: Container[]; additionalVolumes?: Volume[] };
      service: { serviceType: string; additionalPorts?: object[] };
    };
  };
  status?: KubeObject["status"] & {
    controlPlaneEndpoint?: string;
    kubernetesResources?: { version?: { version?: string; status?: string } };
  };
}

const FINALIZER = "finalizer.kamaji.clastix.io";
const SECRET_FINALIZER = `${FINALIZER}/datastore-secret`;
const KUBECONFIG_KEYS = ["admin.conf", "admin.svc", "super-admin.conf", "super-admin.svc"];
export const API_PORT = 6443;

/** Makes a tenant's Service, Secrets and API server, in Kamaji's order. */
export const tenantControlPlanes: Simulator<TenantControlPlane> = {
  kind: "TenantControlPlane",
  finalizes: true,
  async reconcile(observed, world) {
    const { store, faults, tenants } = world;
    const dataStore = store.get<KubeObject<unknown, { ready?: boolean }>>(
      "DataStore",
      undefined,
      observed.spec.dataStore,
    );
    if (!dataStore?.status?.ready) return;
    if (observed.metadata.deletionTimestamp) return finalize(observed, world);

    const plane = await store.setFinalizer(observed, FINALIZER, true);
    const { name } = plane.metadata;
    const address = addressOf(await ensureService(plane, store));
    if (!address) return;
    const tenant = await tenants.open(plane.metadata, await ensureCa(plane, store));
    const kubeconfig = kubeconfigText(name, tenant.connection);
    const kubeconfigs = Object.fromEntries(KUBECONFIG_KEYS.map((key) => [key, kubeconfig]));
    await store.ensure(secret(childOf(plane, `${name}-admin-kubeconfig`), kubeconfigs));
    await ensureDataStoreConfig(plane, store);

    const stalled = faults.hit("control-plane-stalls", plane) || !podCanStart(plane, store);
    if (!stalled) await tenants.serve(tenant, plane.spec.networkProfile.serviceCidr ?? "10.96.0.0/16");
    tenant.front.routeTo(faults.hit("tenant-api-down", plane) ? undefined : tenant.server?.port);

    const running = plane.status?.kubernetesResources?.version?.version;
    const wanted = plane.spec.kubernetes.version;
    const version =
      stalled && running !== wanted
        ? { status: running ? "Upgrading" : "Provisioning" }
        : { status: "Ready", version: wanted };
    await store.setStatus(plane, { controlPlaneEndpoint: `${address}:${API_PORT}`, kubernetesResources: { version } });
  },
};

/** Stops the API servers whose TenantControlPlane is gone, whoever removed its finalizer. */
export function closeOrphanedApis({ store, tenants, lookAgain }: World): void {
  for (const tenant of tenants.list()) {
    const { namespace, name, uid } = tenant.owner;
    if (store.get("TenantControlPlane", namespace, name)?.metadata.uid === uid) continue;
    // The freed place may go to a tenant that has no server yet.
    void tenants.close(tenant).then(() => lookAgain(0));
  }
}

async function finalize(plane: TenantControlPlane, { store, faults }: World): Promise<void> {
  if (faults.hit("kamaji-deletion-stuck", plane)) return;
  const config = store.get("Secret", plane.metadata.namespace, `${plane.metadata.name}-datastore-config`);
  if (config) await store.setFinalizer(config, SECRET_FINALIZER, false);
  await store.setFinalizer(plane, FINALIZER, false);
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
  const spec = { type, ports, selector: { "kamaji.clastix.io/name": name } };
  return store.ensure<Service>({
    apiVersion: "v1",
    kind: "Service",
    metadata: { ...childOf(plane, name), annotations },
    spec,
  });
}

async function ensureCa(plane: TenantControlPlane, store: Store): Promise<Identity> {
  const metadata = childOf(plane, `${plane.metadata.name}-ca`);
  const existing = identityIn(store.get("Secret", metadata.namespace, metadata.name));
  const ca = existing ?? (await issue({ commonName: "kubernetes", isCA: true }));
  const values = { "ca.crt": ca.cert, "ca.key": ca.key, "tls.crt": ca.cert, "tls.key": ca.key };
  await store.ensure({ ...secret(metadata, values), type: undefined });
  return ca;
}

async function ensureDataStoreConfig(plane: TenantControlPlane, store: Store): Promise<void> {
  const { namespace, name } = plane.metadata;
  const metadata = { ...childOf(plane, `${name}-datastore-config`), finalizers: [SECRET_FINALIZER] };
  if (store.get("Secret", namespace, metadata.name)) return;
  const schema = plane.spec.dataStoreSchema ?? `${namespace}_${name}`.replaceAll("-", "_");
  await store.ensure(secret(metadata, { DB_SCHEMA: schema }));
}

/** A pod waits for every Secret that it mounts or reads a variable from. */
function podCanStart({ metadata, spec }: TenantControlPlane, store: Store): boolean {
  const { additionalContainers = [], additionalVolumes = [] } = spec.controlPlane.deployment;
  const needed = [
    ...additionalVolumes.map((volume) => (volume.secret?.optional ? undefined : volume.secret?.secretName)),
    ...additionalContainers.flatMap(({ env = [] }) => env.map((entry) => entry.valueFrom?.secretKeyRef?.name)),
  ];
  return needed.every((name) => name === undefined || store.get("Secret", metadata.namespace, name));
}
