import { isDeepStrictEqual } from "node:util";
import { childOf, CLUSTER_LABEL, condition, fromBase64, secret, type KubeObject, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { Cluster } from "./adoption";
import { isPaused } from "./paused";
import type { Container, PodMetadata, Scheduling, TenantControlPlane, Volume } from "./kamaji";
import { deploymentRefusal } from "./kamaji-pods";
import { planeRefusal } from "./kamaji-webhook";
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
    dataStoreUsername?: string;
    controlPlaneEndpoint?: Endpoint;
    network?: {
      serviceType?: string;
      certSANs?: string[];
      additionalServicePorts?: object[];
      loadBalancerConfig?: { loadBalancerSourceRanges?: string[] };
      ingress?: { hostname?: string };
    };
    apiServer?: { extraArgs?: string[]; extraVolumeMounts?: Container["volumeMounts"]; resources?: object };
    deployment?: Scheduling & {
      podAdditionalMetadata?: PodMetadata;
      extraContainers?: Container[];
      extraVolumes?: Volume[];
    };
  };
  status?: KubeObject["status"] & { version?: string };
}

/** What each TenantControlPlane was last given, by its UID. The server adds defaults, so its spec cannot tell. */
const applied = new Map<string | undefined, string>();

/** Kamaji's Cluster API provider, for both v1alpha1 and v1alpha2. */
export const kamajiControlPlanes: Simulator<KamajiControlPlane> = {
  kind: "KamajiControlPlane",
  async reconcile(observed, world) {
    const { store } = world;
    const { namespace, name, ownerReferences } = observed.metadata;
    const owner = ownerReferences?.[0];
    const cluster = owner?.kind === "Cluster" && store.get<Cluster>("Cluster", namespace, owner.name);
    if (!cluster || isPaused(cluster, observed)) return;

    let inner = store.get<TenantControlPlane>("TenantControlPlane", namespace, name);
    const wanted = innerPlane(observed, cluster, world);
    const dataStores = store.list("DataStore").map(({ metadata }) => metadata.name);
    const changed = inner && applied.get(inner.metadata.uid) !== JSON.stringify(wanted) ? inner : undefined;
    const refusal = inner?.metadata.deletionTimestamp
      ? "The previous TenantControlPlane is still being deleted"
      : (planeRefusal(wanted, inner, dataStores) ?? (changed && (await deploymentRefusal(wanted, changed, store))));
    if (!refusal && (changed || !inner)) {
      inner = await (inner ? store.replace(updated(inner, wanted)) : store.ensure(wanted));
      applied.set(inner.metadata.uid, JSON.stringify(wanted));
    }

    const endpoint = endpointOf(observed, inner);
    const spec =
      endpoint && (throughGoTypes({ ...observed.spec, controlPlaneEndpoint: endpoint }) as typeof observed.spec);
    const plane =
      !spec || isDeepStrictEqual(spec, observed.spec) ? observed : await store.replace({ ...observed, spec });

    const mismatch = endpoint && (await patchInfrastructure(cluster, endpoint, store));
    if (mismatch) {
      // The provider goes no further, so the rest of the status stays as it was.
      await store.setStatus(plane, statusOf(plane, plane.status?.version || undefined, { refusal, mismatch }));
      return;
    }

    const reported = inner?.metadata.deletionTimestamp ? undefined : inner?.status?.kubernetesResources?.version;
    const version = plane.status?.version || reported?.status === "Ready" ? reported?.version : undefined;
    const unready = version && !["Ready", "Upgrading"].includes(reported?.status ?? "") ? reported?.status : undefined;
    if (version && endpoint) {
      // Cluster API dials once the infrastructure is ready, and waits 30 s if it finds no kubeconfig then.
      await publishKubeconfig(plane, cluster, store);
      const infrastructure = infrastructureOf(cluster, store);
      if (infrastructure) await store.setStatus(infrastructure, { ready: true });
    }
    await store.setStatus(plane, statusOf(plane, version, { refusal, unready }));
  },
};

function innerPlane(plane: KamajiControlPlane, cluster: Cluster, { versions }: World): TenantControlPlane {
  const {
    version,
    replicas = 2,
    dataStoreName = "default",
    dataStoreSchema,
    network,
    deployment,
    apiServer,
  } = plane.spec;
  const { "kubectl.kubernetes.io/last-applied-configuration": _applied, ...annotations } =
    plane.metadata.annotations ?? {};
  const host = network?.ingress?.hostname?.split(":")[0];
  return {
    apiVersion: versions.get("TenantControlPlane") ?? "",
    kind: "TenantControlPlane",
    metadata: { ...childOf(plane, plane.metadata.name), labels: plane.metadata.labels, annotations },
    spec: {
      dataStore: dataStoreName,
      dataStoreSchema,
      dataStoreUsername: plane.spec.dataStoreUsername,
      kubernetes: { version: version.replace(/^v?/, "v"), kubelet: {} },
      networkProfile: {
        serviceCidr: cluster.spec?.clusterNetwork?.services?.cidrBlocks?.[0],
        certSANs: [...(network?.certSANs ?? []), ...(host === undefined ? [] : [host])],
        loadBalancerSourceRanges: network?.loadBalancerConfig?.loadBalancerSourceRanges,
      },
      controlPlane: {
        deployment: {
          replicas,
          nodeSelector: deployment?.nodeSelector,
          tolerations: deployment?.tolerations,
          topologySpreadConstraints: deployment?.topologySpreadConstraints,
          podAdditionalMetadata: deployment?.podAdditionalMetadata,
          additionalVolumeMounts: { apiServer: apiServer?.extraVolumeMounts ?? [] },
          extraArgs: { apiServer: apiServer?.extraArgs ?? [] },
          resources: { apiServer: apiServer?.resources },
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

/** The provider assigns whole fields, so what was taken out of the KamajiControlPlane goes. Annotations and source ranges stay. */
function updated(inner: TenantControlPlane, { metadata, spec }: TenantControlPlane): TenantControlPlane {
  const { dataStoreSchema = inner.spec.dataStoreSchema, dataStoreUsername = inner.spec.dataStoreUsername } = spec;
  const { loadBalancerSourceRanges = inner.spec.networkProfile.loadBalancerSourceRanges } = spec.networkProfile;
  const annotations = { ...inner.metadata.annotations, ...metadata.annotations };
  return {
    ...inner,
    metadata: { ...inner.metadata, ...metadata, annotations },
    spec: {
      ...spec,
      dataStoreSchema,
      dataStoreUsername,
      networkProfile: { ...spec.networkProfile, loadBalancerSourceRanges },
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

type Infrastructure = KubeObject<{ controlPlaneEndpoint?: Partial<Endpoint> }>;

function infrastructureOf({ metadata, spec }: Cluster, store: Store): Infrastructure | undefined {
  const reference = spec?.infrastructureRef;
  return reference && store.get(reference.kind, metadata.namespace, reference.name);
}

/** A KubevirtCluster's endpoint is overwritten, but a ProxmoxCluster's is only filled in. Says why that failed. */
async function patchInfrastructure(cluster: Cluster, endpoint: Endpoint, store: Store): Promise<string | undefined> {
  const infrastructure = infrastructureOf(cluster, store);
  if (!infrastructure) return "The infrastructure cluster does not exist";
  const held = infrastructure.spec?.controlPlaneEndpoint;
  if (infrastructure.kind === "ProxmoxCluster" && held?.host) {
    const part = (["host", "port"] as const).find((key) => held[key] !== endpoint[key]);
    return part && `The ProxmoxCluster was provisioned with a mismatching ${part}`;
  }
  await store.patch(infrastructure, { spec: { controlPlaneEndpoint: endpoint } });
  return undefined;
}

function statusOf(
  plane: KamajiControlPlane,
  version: string | undefined,
  { refusal, mismatch, unready }: { refusal?: string; mismatch?: string; unready?: string },
): object {
  const initialized = version !== undefined;
  const ready = initialized && !unready;
  const { replicas = 2 } = plane.spec;
  const readyReplicas = initialized ? replicas : 0;
  const state = (type: string, holds: boolean, message?: string) => ({
    ...condition(plane, type, holds, holds ? "Succeeded" : "Failed", message),
    observedGeneration: plane.metadata.generation,
  });
  const conditions = [
    state("TenantControlPlaneCreated", !refusal, refusal),
    state("InfrastructureClusterPatched", !mismatch, mismatch),
    state("KamajiControlPlaneIsInitialized", initialized),
    state("KamajiControlPlaneIsReady", ready, unready && `The TenantControlPlane is in ${unready} status`),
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
    return { ...common, initialized, updatedReplicas: readyReplicas, unavailableReplicas, conditions };
  }
  return {
    ...common,
    initialization: { controlPlaneInitialized: initialized },
    availableReplicas: readyReplicas,
    upToDateReplicas: readyReplicas,
    conditions: [...conditions, state("Available", ready)],
  };
}
