import { isDeepStrictEqual } from "node:util";
import { childOf, CLUSTER_LABEL, condition, fromBase64, secret, type KubeObject, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { Cluster } from "./adoption";
import type { Container, TenantControlPlane, Volume } from "./kamaji";
import type { Simulator, World } from "./loop";
import { canonical } from "./quantities";

interface Endpoint {
  host: string;
  port: number;
}

interface KamajiControlPlane extends KubeObject {
  spec: {
    version: string;
    replicas?: number;
    dataStoreName?: string;
    dataStoreSchema?: string;
    controlPlaneEndpoint?: Endpoint;
    network?: { serviceType?: string; additionalServicePorts?: object[]; ingress?: { hostname?: string } };
    deployment?: { extraContainers?: Container[]; extraVolumes?: Volume[] };
  };
}

const NEWEST_MINOR = 35;

/** Kamaji's Cluster API provider, for both v1alpha1 and v1alpha2. */
export const kamajiControlPlanes: Simulator<KamajiControlPlane> = {
  kind: "KamajiControlPlane",
  async reconcile(observed, world) {
    const { store } = world;
    const { namespace, name, ownerReferences } = observed.metadata;
    const owner = ownerReferences?.[0];
    const cluster = owner?.kind === "Cluster" && store.get<Cluster>("Cluster", namespace, owner.name);
    if (!cluster) return;

    let inner = store.get<TenantControlPlane>("TenantControlPlane", namespace, name);
    const refusal = inner?.metadata.deletionTimestamp
      ? "The previous TenantControlPlane is still being deleted"
      : refusedVersion(inner?.spec.kubernetes.version, observed.spec.version);
    if (!refusal) inner = await store.ensure(innerPlane(observed, cluster, world));

    const endpoint = endpointOf(observed, inner);
    const spec =
      endpoint && (throughGoTypes({ ...observed.spec, controlPlaneEndpoint: endpoint }) as typeof observed.spec);
    const plane =
      !spec || isDeepStrictEqual(spec, observed.spec) ? observed : await store.replace({ ...observed, spec });

    const version = inner?.metadata.deletionTimestamp
      ? undefined
      : inner?.status?.kubernetesResources?.version?.version;
    if (version && endpoint) {
      // Cluster API dials once the infrastructure is ready, and waits 30 s if it finds no kubeconfig then.
      await publishKubeconfig(plane, cluster, store);
      await readyInfrastructure(cluster, endpoint, store);
    }
    await store.setStatus(plane, statusOf(plane, version, refusal));
  },
};

/** Kamaji's webhook guards the inner object, so the outer one accepts a version that then never runs. */
function refusedVersion(current: string | undefined, wanted: string): string | undefined {
  const minorOf = (version: string) => Number(version.split(".")[1]);
  const step = minorOf(wanted) - minorOf(current ?? wanted);
  if (!(minorOf(wanted) <= NEWEST_MINOR)) return `${wanted} is not supported: the newest minor is v1.${NEWEST_MINOR}`;
  if (step < 0) return `Cannot go down from ${current} to ${wanted}`;
  return step > 1 ? `Cannot skip a minor version between ${current} and ${wanted}` : undefined;
}

function innerPlane(plane: KamajiControlPlane, cluster: Cluster, { versions }: World): TenantControlPlane {
  const { version, replicas = 2, dataStoreName = "default", dataStoreSchema, network, deployment } = plane.spec;
  return {
    apiVersion: versions.get("TenantControlPlane") ?? "",
    kind: "TenantControlPlane",
    metadata: { ...childOf(plane, plane.metadata.name), labels: plane.metadata.labels },
    spec: {
      dataStore: dataStoreName,
      dataStoreSchema,
      kubernetes: { version: version.replace(/^v?/, "v"), kubelet: {} },
      networkProfile: { serviceCidr: cluster.spec?.clusterNetwork?.services?.cidrBlocks?.[0] },
      controlPlane: {
        deployment: {
          replicas,
          additionalContainers: deployment?.extraContainers ?? [],
          additionalVolumes: deployment?.extraVolumes ?? [],
        },
        service: {
          serviceType: network?.serviceType ?? "LoadBalancer",
          additionalPorts: network?.additionalServicePorts ?? [],
        },
      },
    },
  };
}

function endpointOf(plane: KamajiControlPlane, inner: TenantControlPlane | undefined): Endpoint | undefined {
  const service = inner?.status?.controlPlaneEndpoint;
  if (!service) return undefined;
  const [host = "", port = "443"] = (plane.spec.network?.ingress?.hostname ?? service).split(":");
  return { host, port: Number(port) };
}

/** What decoding into Go structs and encoding again does: empty lists go, and quantities are spelt canonically. */
function throughGoTypes(value: unknown, field = ""): unknown {
  if (Array.isArray(value)) return value.map((item) => throughGoTypes(item));
  if (typeof value !== "object" || value === null) return value;
  const quantities = field === "limits" || field === "requests";
  const kept = Object.entries(value).filter(([, part]) => !(Array.isArray(part) && part.length === 0));
  return Object.fromEntries(
    kept.map(([key, part]) => [key, quantities ? canonical(part as string) : throughGoTypes(part, key)]),
  );
}

async function publishKubeconfig(plane: KamajiControlPlane, cluster: Cluster, store: Store): Promise<void> {
  const { namespace, name, annotations } = plane.metadata;
  const key = annotations?.["kamaji.clastix.io/kubeconfig-secret-key"] ?? "admin.conf";
  const value = store.get<Secret>("Secret", namespace, `${name}-admin-kubeconfig`)?.data?.[key];
  if (!value) throw new Error(`Secret ${name}-admin-kubeconfig has no key ${key}.`);
  const labels = { [CLUSTER_LABEL]: cluster.metadata.name };
  const metadata = { ...childOf(plane, `${cluster.metadata.name}-kubeconfig`), labels };
  await store.ensure(secret(metadata, { value: fromBase64(value) }, "cluster.x-k8s.io/secret"));
}

async function readyInfrastructure(cluster: Cluster, controlPlaneEndpoint: Endpoint, store: Store): Promise<void> {
  const reference = cluster.spec?.infrastructureRef;
  const infrastructure = reference && store.get(reference.kind, cluster.metadata.namespace, reference.name);
  if (!infrastructure) return;
  await store.setStatus(await store.patch(infrastructure, { spec: { controlPlaneEndpoint } }), { ready: true });
}

function statusOf(plane: KamajiControlPlane, version: string | undefined, refusal: string | undefined): object {
  const ready = version !== undefined;
  const { replicas = 2 } = plane.spec;
  const readyReplicas = ready ? replicas : 0;
  const state = (type: string, holds: boolean, message?: string) => ({
    ...condition(plane, type, holds, holds ? "Succeeded" : "Failed", message),
    observedGeneration: plane.metadata.generation,
  });
  const conditions = [
    state("TenantControlPlaneCreated", !refusal, refusal),
    state("KamajiControlPlaneIsInitialized", ready),
    state("KamajiControlPlaneIsReady", ready),
  ];
  const common = {
    externalManagedControlPlane: true,
    ready,
    replicas,
    readyReplicas,
    selector: `kamaji.clastix.io/name=${plane.metadata.name}`,
    version: version ?? "",
  };
  if (plane.apiVersion.endsWith("/v1alpha1")) {
    const unavailableReplicas = replicas - readyReplicas;
    return { ...common, initialized: ready, updatedReplicas: readyReplicas, unavailableReplicas, conditions };
  }
  return {
    ...common,
    initialization: { controlPlaneInitialized: ready },
    availableReplicas: readyReplicas,
    upToDateReplicas: readyReplicas,
    conditions: [...conditions, state("Available", ready)],
  };
}
