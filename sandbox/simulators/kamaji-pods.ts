// A control plane's Deployment, which the real API server judges, and the pods that would run from it.
import type { ServerInputs } from "../cluster/tenant-apis";
import { ApiError, collectionPath, ignoring } from "../kube/client";
import { childOf, type KubeObject, type Secret } from "../kube/objects";
import type { Store } from "../kube/store";
import type { PodMetadata, PodSpec, TenantControlPlane } from "./kamaji";
import { DATA_STORE_CERTIFICATE, type DataStore } from "./kamaji-datastore";
import { FLAG_COUNT, mergedFlags, mountedFiles, obeyedFlags, volumeFiles } from "./kamaji-extras";
import { ACCOUNT_KEY, CA, checksumOf, FRONT_PROXY_CA, identityOf, valuesOf } from "./kamaji-secrets";
import { type Signer, startSigner } from "./signer";

/** The volumes that Kamaji mounts in the API server, by name. */
const OWN_MOUNTS = {
  "etc-kubernetes-pki": "/etc/kubernetes/pki",
  "etc-ca-certificates": "/etc/ca-certificates",
  "usr-share-ca-certificates": "/usr/share/ca-certificates",
  "usr-local-share-ca-certificates": "/usr/local/share/ca-certificates",
  "konnectivity-uds": "/run/konnectivity",
  "egress-selector-configuration": "/etc/kubernetes/konnectivity/configurations",
};

export interface Deployment extends KubeObject {
  spec: { replicas: number; selector: object; template: { metadata: PodMetadata; spec: PodSpec } };
}

/** Labels that change with the Secrets and the DataStore, so that the pods are replaced when one of those is. */
function inputLabels({ metadata, status }: TenantControlPlane, store: Store): Record<string, string> {
  const hash = (component: string) =>
    checksumOf(valuesOf(store.get<Secret>("Secret", metadata.namespace, `${metadata.name}-${component}`)));
  return {
    "component.kamaji.clastix.io/ca": hash(CA.component),
    "component.kamaji.clastix.io/front-proxy-ca-certificate": hash(FRONT_PROXY_CA.component),
    "component.kamaji.clastix.io/service-account": hash(ACCOUNT_KEY.component),
    "component.kamaji.clastix.io/datastore": status?.storage?.dataStoreName ?? "",
  };
}

/** Those of Kamaji's own flags that differ between tenants. */
function ownFlags({ spec, status }: TenantControlPlane, store: Store): string[] {
  const dataStore = store.get<DataStore>("DataStore", undefined, status?.storage?.dataStoreName ?? "");
  return [
    `--etcd-prefix=/${status?.storage?.setup.schema}`,
    `--etcd-servers=${dataStore?.spec.endpoints.map((endpoint) => `https://${endpoint}`).join(",")}`,
    `--service-cluster-ip-range=${spec.networkProfile.serviceCidr ?? "10.96.0.0/16"}`,
  ];
}

const apiServerOf = (deployment: Deployment | undefined) =>
  deployment?.spec.template.spec.containers.find(({ name }) => name === "kube-apiserver");

function deploymentOf(plane: TenantControlPlane, store: Store): Deployment {
  const { namespace, name } = plane.metadata;
  const live = store.get<Deployment>("Deployment", namespace, name);
  const given = plane.spec.controlPlane.deployment;
  const { replicas, podAdditionalMetadata: pod, additionalContainers = [], additionalVolumes = [] } = given;
  const { nodeSelector, tolerations, topologySpreadConstraints } = given;
  const extra = given.extraArgs?.apiServer ?? [];
  const selected = { "kamaji.clastix.io/name": name };
  const labels = { ...selected, "kamaji.clastix.io/component": "deployment" };
  // Kamaji overwrites whatever has one of its own names.
  const others = <T extends { name: string }>(items: T[] = []) => items.filter((it) => !(it.name in OWN_MOUNTS));
  const own = Object.entries(OWN_MOUNTS).map(([name, mountPath]) => ({ name, mountPath }));
  const apiServer = {
    name: "kube-apiserver",
    image: `kube-apiserver:${plane.spec.kubernetes.version}`,
    args: mergedFlags(ownFlags(plane, store), extra, {
      args: apiServerOf(live)?.args,
      count: live?.metadata.annotations?.[FLAG_COUNT],
    }),
    resources: given.resources?.apiServer,
    volumeMounts: [...others(given.additionalVolumeMounts?.apiServer), ...own],
  };
  const template = {
    metadata: { labels: { ...labels, ...inputLabels(plane, store), ...pod?.labels }, annotations: pod?.annotations },
    spec: {
      nodeSelector,
      tolerations,
      topologySpreadConstraints,
      containers: [...additionalContainers, apiServer],
      volumes: [...others(additionalVolumes), ...own.map(({ name }) => ({ name, emptyDir: {} }))],
    },
  };
  return {
    apiVersion: "apps/v1",
    kind: "Deployment",
    metadata: { ...childOf(plane, name), labels, annotations: { [FLAG_COUNT]: String(extra.length) } },
    spec: { replicas, selector: { matchLabels: selected }, template },
  };
}

/** When a control plane is changed, Kamaji's webhook tries its Deployment out on the API server. */
export async function deploymentRefusal(
  wanted: TenantControlPlane,
  current: TenantControlPlane,
  store: Store,
): Promise<string | undefined> {
  const { metadata, ...deployment } = deploymentOf(wanted, store);
  const path = `${collectionPath("apps/v1", "Deployment", metadata.namespace)}?dryRun=All`;
  try {
    const trial = { ...deployment, metadata: childOf(current, metadata.name) };
    await store.client.call("POST", path, trial).catch(ignoring(409));
    return undefined;
  } catch (error) {
    if (!(error instanceof ApiError && error.code === 422)) throw error;
    return `Its Deployment would be invalid: ${error.message}`;
  }
}

/** A pod waits for every volume, and for every Secret that it reads a variable from. */
function hasInputs({ metadata, spec }: Deployment, store: Store): boolean {
  const { containers, volumes } = spec.template.spec;
  const needed = containers.flatMap(({ env = [] }) =>
    env.flatMap((entry) => entry.valueFrom?.secretKeyRef?.name ?? []),
  );
  return (
    volumes.every((volume) => volumeFiles(volume, metadata.namespace, store)) &&
    needed.every((name) => store.get("Secret", metadata.namespace, name))
  );
}

/** What the API server of a new pod would read, or undefined while one of Kamaji's Secrets is missing. */
function serverInputs(deployment: Deployment, store: Store, hosts?: string[]): ServerInputs | undefined {
  const { metadata, spec } = deployment;
  const read = (component: string) =>
    valuesOf(store.get<Secret>("Secret", metadata.namespace, `${metadata.name}-${component}`));
  const container = apiServerOf(deployment);
  const { "service-cluster-ip-range": serviceRange = "", ...given } = obeyedFlags(container?.args ?? []);
  const ca = identityOf(read(CA.component), "ca");
  const accountKey = read(ACCOUNT_KEY.component)["sa.key"];
  const etcd = read(DATA_STORE_CERTIFICATE);
  const files = {
    "etcd-cafile": etcd["ca.crt"] ?? "",
    "etcd-certfile": etcd["server.crt"] ?? "",
    "etcd-keyfile": etcd["server.key"] ?? "",
    "requestheader-client-ca-file": read(FRONT_PROXY_CA.component)["front-proxy-ca.crt"] ?? "",
  };
  if (![ca.cert, ca.key, accountKey, ...Object.values(files)].every(Boolean)) return undefined;
  const flags = {
    "etcd-compaction-interval": 0,
    "requestheader-allowed-names": "front-proxy-client",
    "requestheader-username-headers": "X-Remote-User",
    "requestheader-group-headers": "X-Remote-Group",
    "requestheader-extra-headers-prefix": "X-Remote-Extra-",
    ...given,
  };
  const mounted = container && mountedFiles(container, spec.template.spec.volumes, metadata.namespace, store);
  return { ca, accountKey, serviceRange, hosts, flags, files, mounted };
}

/** One control plane's pods. They read their Secrets once, and are replaced only when their template changes. */
export class Pods {
  /** The pods that serve. They stay until their successors are ready. */
  running?: { readonly template: string; readonly signer?: Signer; readonly apiServer: ServerInputs };
  private written?: string;

  /** Kamaji's part: writes the Deployment, and undoes anyone else's change to it. */
  async deploy(plane: TenantControlPlane, store: Store): Promise<void> {
    const wanted = deploymentOf(plane, store);
    const stateOf = (live?: KubeObject) => JSON.stringify([wanted, live?.metadata.uid, live?.metadata.generation]);
    const live = store.get("Deployment", wanted.metadata.namespace, wanted.metadata.name);
    if (stateOf(live) !== this.written)
      this.written = stateOf(await (live ? store.replace(wanted) : store.create(wanted)));
  }

  /** Starts or stops pods as the live Deployment asks, whoever wrote it. */
  follow(deployment: Deployment | undefined, store: Store, stalled: boolean, hosts?: string[]): void {
    if (!deployment?.spec.replicas) return void (this.running = undefined);
    const template = JSON.stringify(deployment.spec.template);
    if (this.running?.template === template || stalled || !hasInputs(deployment, store)) return;
    const signer = startSigner(deployment.spec.template.spec, deployment.metadata.namespace, store);
    const apiServer = serverInputs(deployment, store, hosts);
    if (signer !== "crashes" && apiServer) this.running = { template, signer, apiServer };
  }

  /** Writes the Deployment's status, and resolves to whether all pods are from the present template. */
  async report(deployment: Deployment, store: Store): Promise<boolean> {
    const { replicas, template } = deployment.spec;
    const done = this.running?.template === JSON.stringify(template);
    const ready = this.running ? replicas : 0;
    // The server leaves a count of zero out.
    await store.setStatus(deployment, {
      observedGeneration: deployment.metadata.generation,
      replicas: (done ? replicas : replicas + ready) || null,
      updatedReplicas: replicas || null,
      readyReplicas: ready || null,
      availableReplicas: ready || null,
    });
    return done;
  }
}
