/** Stops a tenant's workers, and starts as many again. Each step looks first, so a later run finishes one that was cut short. */
import { knownKinds } from "../base/kubernetes/kinds";
import type { Address } from "../base/kubernetes/live-object";
import { keys, tenantId } from "../base/kubernetes/names";
import { canonicalJson } from "../base/values/canonical";
import { formatDuration, seconds } from "../base/values/duration";
import type { Cluster } from "../model/cluster/cluster";
import { awakeSizeOf, boundAnnotations, type Bounds, isHibernated, noWorkers } from "../model/cluster/hibernation";
import { type LiveCluster, poll } from "./cluster";
import { readControlPlane } from "./endpoint";
import { ClusterError } from "./errors";
import { atVersion, conditionOf, type Found } from "./objects";

type Deployment = Found<"MachineDeployment">;

/** What a MachineDeployment is to have. `awakeSize` is the annotation's text, or null to remove it. */
interface Sizing {
  readonly replicas: number;
  readonly bounds: Bounds;
  readonly awakeSize: string | null;
}

/** With these Cluster API deletes a Machine whatever still runs on it. */
const withoutDrain = {
  "machine.cluster.x-k8s.io/exclude-node-draining": "true",
  "machine.cluster.x-k8s.io/exclude-wait-for-node-volume-detach": "true",
};

const replicasOf = ({ spec }: Deployment) => spec?.replicas ?? 0;

function boundsOf(deployment: Deployment): Bounds {
  const bound = (key: string) => Number(deployment.metadata.annotations?.[key] ?? replicasOf(deployment));
  return { minReplicas: bound(keys.minSize), maxReplicas: bound(keys.maxSize) };
}

/** The bounds go to zero along with the count, or the autoscaler would order new workers for the evicted pods. */
function stopped(deployment: Deployment): Sizing | undefined {
  const [replicas, bounds] = [replicasOf(deployment), boundsOf(deployment)];
  if (replicas === 0 && bounds.maxReplicas === 0) return undefined;
  const earlier = bounds.maxReplicas === 0 || replicas === 0 ? awakeSizeOf(deployment) : undefined;
  return { replicas: 0, bounds: noWorkers, awakeSize: canonicalJson(earlier ?? { ...bounds, replicas }) };
}

/** @param declared By default the live bounds, or those from before, if hibernation has left them at zero. */
function started(deployment: Deployment, declared?: Bounds): Sizing | undefined {
  const [size, own] = [awakeSizeOf(deployment), boundsOf(deployment)];
  if (!size) return undefined;
  const bounds = declared ?? (own.maxReplicas === 0 ? size : own);
  const wanted = Math.max(size.replicas, replicasOf(deployment), bounds.minReplicas);
  return { replicas: Math.min(wanted, bounds.maxReplicas), bounds, awakeSize: null };
}

/** Whether it has ever served. */
export const hasStarted = (plane: Found<"KamajiControlPlane"> | undefined): boolean =>
  (plane?.status?.initialized ?? plane?.status?.initialization?.controlPlaneInitialized) === true;

export const isServing = (plane: Found<"KamajiControlPlane">): boolean =>
  plane.status?.ready ?? conditionOf(plane, "KamajiControlPlaneIsReady")?.status === "True";

/** The workers of one cluster, whoever declared their pools. */
export class Workers {
  constructor(
    private readonly live: LiveCluster,
    private readonly cluster: Cluster,
    private readonly say: (message: string) => void,
  ) {}

  private get kinds() {
    const { apiVersion } = this.cluster.platform.clusterApi.kinds.MachineDeployment;
    return {
      deployment: atVersion(knownKinds.MachineDeployment, apiVersion),
      machine: atVersion(knownKinds.Machine, apiVersion),
    };
  }

  private async pools(): Promise<Deployment[]> {
    const all = await this.live.list(this.kinds.deployment, this.cluster.namespace);
    return all.filter(({ spec }) => spec?.clusterName === this.cluster.name);
  }

  private async resize(pool: Address, decide: (deployment: Deployment) => Sizing | undefined): Promise<void> {
    for (let attempt = 1; ; attempt++) {
      const found = await this.live.get(this.kinds.deployment, pool);
      const sizing = found && decide(found);
      if (!found || !sizing) return;
      const { replicas, bounds, awakeSize } = sizing;
      const annotations = { ...boundAnnotations(bounds), [keys.awakeSize]: awakeSize };
      try {
        // The version makes this fail, and not record a stale count, if the autoscaler has just acted.
        const metadata = { resourceVersion: found.metadata.resourceVersion, annotations };
        await this.live.patch(found, pool, { metadata, spec: { replicas } });
        if (replicas !== replicasOf(found))
          this.say(`MachineDeployment ${pool.namespace}/${pool.name} goes from ${replicasOf(found)} to ${replicas}.`);
        return;
      } catch (error) {
        if (!(error instanceof ClusterError && error.status === 409 && attempt < 20)) throw error;
      }
    }
  }

  /**
   * Resolves once the workers are gone. Cluster API needs the tenant's API server to drain a worker and to delete its
   * Node, so that must run until then.
   * @param only The name of one MachineDeployment. By default all go.
   */
  async stop(only?: string): Promise<void> {
    const { namespace, name, platform } = this.cluster;
    const [drain, rest] = [seconds(platform.timeouts.hibernationDrain), seconds(platform.timeouts.teardown)];
    let left: string[] = [];

    const look = (skipDrain: boolean) => async () => {
      const pools = (await this.pools()).filter(({ metadata }) => !only || metadata.name === only);
      if (pools.length === 0) return true;
      const running = pools.filter(stopped);
      await Promise.all(running.map(({ metadata }) => this.resize(metadata, stopped)));
      const machines = (await this.live.list(this.kinds.machine, namespace, { [keys.clusterName]: name })).filter(
        ({ metadata }) => pools.some((pool) => pool.metadata.name === metadata.labels?.[keys.deploymentName]),
      );
      const isSkipped = ({ metadata }: Found<"Machine">) =>
        Object.keys(withoutDrain).every((key) => metadata.annotations?.[key]);
      // Only one that is being deleted: any other could outlive a hibernation that is called off.
      for (const machine of machines.filter((it) => skipDrain && it.metadata.deletionTimestamp && !isSkipped(it))) {
        this.say(`Worker ${machine.metadata.name} is stopped without waiting longer for its drain.`);
        await this.live.patch(machine, machine.metadata, { metadata: { annotations: withoutDrain } });
      }
      left = machines.map(({ metadata }) => metadata.name);
      return (running.length === 0 && left.length === 0) || undefined;
    };

    // With every worker leaving, a pod under a disruption budget has nowhere to go, and would hold its drain for ever.
    if ((await poll(drain, look(false))) ?? (await poll(rest, look(true)))) return;
    throw new Error(
      `Tenant ${tenantId(this.cluster)} is not hibernated yet, and its API server still runs: after ` +
        `${formatDuration(drain + rest)} these workers remain: ${left.join(", ")}. See \`kubectl -n ${namespace} ` +
        `describe machine ${left[0] ?? ""}\`, then run again. To call it off, take \`hibernated\` away.`,
    );
  }

  /** Gives a pool the workers that it had, within its present bounds. False if it must stay empty for now. */
  async start(pool: Address, bounds: Bounds): Promise<boolean> {
    if (!awakeSizeOf(await this.live.get(this.kinds.deployment, pool))) return true;
    // Another stack's pool can be updated while the control plane sleeps.
    if (isHibernated(await readControlPlane(this.live, this.cluster))) return false;
    await this.resize(pool, (deployment) => started(deployment, bounds));
    return true;
  }

  /** Starts the pools that no update will start: another stack's, and those whose hibernation was never applied. */
  startUndeclared(): Promise<void> {
    return this.startAll((pool) => !isHibernated(pool));
  }

  async startAll(wanted: (pool: Deployment) => boolean = () => true): Promise<void> {
    const pools = (await this.pools()).filter((pool) => wanted(pool) && started(pool));
    await Promise.all(pools.map(({ metadata }) => this.resize(metadata, started)));
  }
}

/** Resolves once a control plane that is waking serves. One that is not Kamaji's, or has no pods, is not waited for. */
export async function awaitWaking(live: LiveCluster, cluster: Cluster): Promise<void> {
  const patience = seconds(cluster.platform.timeouts.controlPlane);
  const { namespace, name } = cluster;
  const awake = await poll(patience, async () => {
    const plane = await readControlPlane(live, cluster);
    if (isHibernated(plane))
      throw new Error(`The control plane of ${tenantId(cluster)} is hibernated. Wake it first, in its own stack.`);
    return !plane || plane.spec?.replicas === 0 || isServing(plane) || undefined;
  });
  if (awake) return;
  throw new Error(
    `The control plane of ${tenantId(cluster)} has not woken within ${formatDuration(patience)}, so no worker is ` +
      `started. See \`kubectl -n ${namespace} describe pods -l kamaji.clastix.io/name=${name}\`, then run again.`,
  );
}
