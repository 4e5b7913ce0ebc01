/** The objects of a pool that change in place. Their names and selectors never depend on a template. */
import type { Labels } from "../../base/kubernetes/common";
import { kinds, type Named } from "../../base/kubernetes/kinds";
import { type Manifest, manifest } from "../../base/kubernetes/manifest";
import { deploymentName, keys } from "../../base/kubernetes/names";
import { canonicalJson } from "../../base/values/canonical";
import { sortedEntries } from "../../base/values/data";
import { formatDuration, seconds } from "../../base/values/duration";
import { declaredBounds, whileAwake } from "../cluster/hibernation";
import { substrateOf } from "../substrate";
import { ephemeralCapacity } from "../substrate/worker-size";
import { builtFrom } from "./built-from";
import type { Pool } from "./resolve";
import { formatTaint } from "./taints";
import { poolLabels, type TemplateNames } from "./templates";

/** What the `talos-fleet/worker-size` annotation holds. Sizes are in bytes. */
export interface WorkerSize {
  readonly cores?: number;
  readonly memory?: number;
  /** All of its disks together. */
  readonly disk?: number;
}

const metadata = (pool: Pool) => ({
  name: deploymentName(pool.cluster, pool.name),
  namespace: pool.cluster.namespace,
  labels: poolLabels(pool),
});

const selector = (pool: Pool): Labels => ({
  [keys.clusterName]: pool.cluster.name,
  [keys.deploymentName]: deploymentName(pool.cluster, pool.name),
});

/** An empty pool has no Node to measure, so the autoscaler can grow it only from what these declare. */
function capacityAnnotations(pool: Pool): Labels {
  const { gpus, flavour, diskSize, templateDiskSize } = pool.machine;
  const disk = diskSize ?? templateDiskSize;
  // The autoscaler would take every empty pool for amd64.
  const nodeLabels = { "kubernetes.io/arch": flavour.arch, ...pool.labels.copied, ...pool.labels.own };
  const labels = sortedEntries(nodeLabels).map((label) => label.join("="));
  const declared = {
    ...pool.reservations.capacity,
    "ephemeral-disk": disk && ephemeralCapacity(disk),
    labels: labels.join(","),
    taints: pool.taints.map(formatTaint).join(","),
    maxPods: pool.settings.kubelet.maxPods?.toString(),
    "gpu-count": gpus[0] && String(gpus.length),
    // Inside the tenant, the vendor's device plugin offers every model under one name.
    "gpu-type": gpus[0] && `${gpus[0].split("/")[0]}/gpu`,
  };
  return Object.fromEntries(
    Object.entries(declared).flatMap(([key, value]) =>
      value ? [[`capacity.cluster-autoscaler.kubernetes.io/${key}`, value]] : [],
    ),
  );
}

/** It sets no replicas: the autoscaler owns them, and any number here would undo its work at each update. */
export function machineDeployment(pool: Pool, names: TemplateNames): Manifest<Named<"MachineDeployment">> {
  const { cluster, settings, machine } = pool;
  const api = cluster.platform.clusterApi;
  const size: WorkerSize = {
    cores: machine.size.cores?.toNumber(),
    memory: machine.size.memory?.toNumber(),
    disk: machine.diskSize && machine.extraDisks.reduce((sum, { size }) => sum.plus(size), machine.diskSize).toNumber(),
  };
  const annotations = {
    ...declaredBounds(cluster, settings),
    "cluster.x-k8s.io/autoscaling-options-maxnodeprovisiontime": formatDuration(pool.provisionSeconds),
    ...capacityAnnotations(pool),
    [keys.builtFrom]: canonicalJson(builtFrom(pool)),
    [keys.workerSize]: canonicalJson(size),
  };
  return manifest(
    api.kinds.MachineDeployment,
    { ...metadata(pool), annotations },
    {
      spec: {
        clusterName: cluster.name,
        selector: { matchLabels: selector(pool) },
        ...api.rollout({ type: "RollingUpdate", rollingUpdate: pool.rollLimits }),
        template: {
          // Cluster API copies these to the Node, and replaces no Machine when they change.
          metadata: { labels: { ...selector(pool), ...pool.labels.copied } },
          spec: {
            clusterName: cluster.name,
            version: pool.version,
            bootstrap: { configRef: api.reference(kinds.TalosConfigTemplate, names.config, cluster.namespace) },
            infrastructureRef: api.reference(
              substrateOf(cluster).machineTemplateKind,
              names.machine,
              cluster.namespace,
            ),
            ...(settings.drainTimeout ? api.drain(seconds(settings.drainTimeout)) : {}),
          },
        },
      },
    },
  );
}

/** The objects that watch over a pool's workers. Which of them exist does not depend on the pool's stamp. */
export function watchers(pool: Pool): Manifest[] {
  const { cluster } = pool;
  const { clusterApi: api, profile } = cluster.platform;
  return [
    manifest(api.kinds.MachineHealthCheck, metadata(pool), {
      spec: { clusterName: cluster.name, selector: { matchLabels: selector(pool) }, ...api.healthCheck(pool.health) },
    }),
    ...profile.monitors(metadata(pool), {
      type: "worker",
      minReplicas: substrateOf(cluster).workersArePods ? whileAwake(cluster, pool.settings.minReplicas) : undefined,
      selector: { ...selector(pool), "cluster.x-k8s.io/role": "worker" },
    }),
  ];
}
