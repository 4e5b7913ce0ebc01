// What an autoscaler can learn of its pools, and do to them, with the rights of its own ServiceAccount.
import { collectionPath, ignoring, type Client } from "../../kube/client";
import type { KubeObject } from "../../kube/objects";
import { amountOf } from "../quantities";
import { hasLabels, type Place, type Pod, type Resources, type Taint } from "./placement";
import { pairsIn, type Discovery, type Release } from "./program";

const GROUP = "cluster.x-k8s.io";

interface Reference {
  apiVersion?: string;
  apiGroup?: string;
  kind: string;
  name: string;
}

interface MachineDeployment extends KubeObject {
  spec: {
    clusterName: string;
    replicas?: number;
    selector: { matchLabels?: Record<string, string> };
    template: { spec: { infrastructureRef: Reference } };
  };
}

type Machine = KubeObject<unknown, { nodeRef?: { name: string } }>;

export interface Pool {
  readonly name: string;
  readonly path: string;
  readonly replicas: number;
  readonly maxSize: number;
  /** The Nodes of those Machines that are not being deleted. */
  readonly nodeNames: readonly string[];
  /** What a new Node would be, if the pool declares both its CPU and its memory. */
  readonly template?: Place;
}

/** The real one counts on a kube-proxy on each Node that it imagines. */
const KUBE_PROXY: Pod = {
  apiVersion: "v1",
  kind: "Pod",
  metadata: { name: "kube-proxy" },
  spec: { containers: [{ resources: { requests: { cpu: "100m" } } }] },
};

/** The Node that a pool's annotations describe. They win over the capacity in its machine template's status. */
export function templateOf(annotations: Record<string, string>, reported: Resources = {}): Place | undefined {
  const declared = (key: string) => annotations[`capacity.cluster-autoscaler.kubernetes.io/${key}`] ?? "";
  const amounts = Object.entries({
    cpu: declared("cpu"),
    memory: declared("memory"),
    "ephemeral-storage": declared("ephemeral-disk"),
    [declared("gpu-type")]: declared("gpu-count"),
    pods: declared("maxPods") || "110",
  }).filter(([resource, amount]) => resource && amount && !amountOf(amount).eq(0));
  const capacity = { ...reported, ...Object.fromEntries(amounts) };
  if (!capacity.cpu || !capacity.memory) return undefined;
  const taints = [...declared("taints").matchAll(/([^,=:]+)(?:=([^,:]*))?:(\w+)/g)];
  return {
    capacity,
    labels: { "kubernetes.io/os": "linux", "kubernetes.io/arch": "amd64", ...pairsIn(declared("labels")) },
    taints: taints.map(([, key = "", value, effect]): Taint => ({ key, value, effect })),
    pods: [KUBE_PROXY],
  };
}

/** The management cluster as one autoscaler sees it. A list that fails would leave the real one waiting for ever. */
export class Pools {
  /** The one namespace that it watches, or else all. */
  private readonly namespace?: string;

  constructor(
    private readonly client: Client,
    private readonly release: Release,
    private readonly discovery: readonly Discovery[],
  ) {
    this.namespace = discovery.find(({ namespace }) => namespace)?.namespace;
  }

  /** The pools that its flags select. `isReady` tells of a Node, which spares it a look at the machine template. */
  async find(isReady: (nodeName: string) => boolean): Promise<Pool[]> {
    const [version = ""] = await this.versionsOf(GROUP);
    const [deployments, machines] = await Promise.all([
      this.list<MachineDeployment>(version, "MachineDeployment"),
      this.list<Machine>(version, "Machine"),
      this.list(version, "MachineSet"),
      this.list(version, "MachinePool").catch(ignoring(404)),
    ]);
    const pools = deployments.filter((deployment) => this.selects(deployment));
    return Promise.all(
      pools.map(async ({ metadata: { namespace, name, annotations = {} }, spec }) => {
        const { replicas = 0, selector, template } = spec;
        const nodeNames = machines
          .filter(({ metadata }) => metadata.namespace === namespace && !metadata.deletionTimestamp)
          .filter(({ metadata }) => hasLabels(metadata.labels, selector.matchLabels))
          .flatMap(({ status }) => status?.nodeRef?.name ?? []);
        const measured = replicas > 0 && nodeNames.some(isReady);
        const reported = measured ? {} : await this.reportedCapacity(template.spec.infrastructureRef, namespace);
        return {
          name,
          path: `${collectionPath(version, "MachineDeployment", namespace)}/${name}`,
          replicas,
          maxSize: Number(annotations[`${GROUP}/cluster-api-autoscaler-node-group-max-size`] ?? 0),
          nodeNames,
          template: templateOf(annotations, reported),
        };
      }),
    );
  }

  async grow(pool: Pool, by: number): Promise<void> {
    const path = `${pool.path}/scale`;
    const scale = await this.client.call<{ spec: { replicas?: number } }>("GET", path);
    const replicas = (scale.spec.replicas ?? 0) + by;
    if (replicas > pool.maxSize) throw new Error(`${pool.name} may not have ${replicas} replicas`);
    const { scalesWith } = this.release;
    await this.client.call(scalesWith, path, { ...(scalesWith === "PUT" && scale), spec: { replicas } });
  }

  private selects({ metadata, spec }: MachineDeployment): boolean {
    const matches = ({ namespace, clusterName, labels }: Discovery) =>
      (!namespace || namespace === metadata.namespace) &&
      (!clusterName || clusterName === spec.clusterName) &&
      hasLabels(metadata.labels, labels);
    return this.discovery.length === 0 || this.discovery.some(matches);
  }

  private async reportedCapacity(reference: Reference, namespace?: string): Promise<Resources | undefined> {
    const apiVersion = reference.apiVersion ?? (await this.versionFor(reference));
    if (!apiVersion) return undefined;
    const templates = await this.list<KubeObject<unknown, { capacity?: Resources }>>(apiVersion, reference.kind);
    const found = templates.find(
      ({ metadata }) => metadata.namespace === namespace && metadata.name === reference.name,
    );
    return found?.status?.capacity;
  }

  private async versionFor({ apiGroup = "", kind }: Reference): Promise<string | undefined> {
    if (!this.release.versionOf) return undefined;
    const versions = await this.versionsOf(apiGroup);
    if (this.release.versionOf === "group") return versions[0];
    for (const version of versions) {
      const { resources } = await this.client.call<{ resources: { kind: string }[] }>("GET", `/apis/${version}`);
      if (resources.some((resource) => resource.kind === kind)) return version;
    }
    return undefined;
  }

  /** The API versions of a group, the preferred one first. */
  private async versionsOf(group: string): Promise<string[]> {
    const { versions } = await this.client.call<{ versions: { groupVersion: string }[] }>("GET", `/apis/${group}`);
    return versions.map(({ groupVersion }) => groupVersion);
  }

  private list<T extends KubeObject>(apiVersion: string, kind: string): Promise<T[]> {
    return this.client.list<T>(apiVersion, kind, this.namespace);
  }
}
