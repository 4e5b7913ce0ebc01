/** The objects of a pool that change in place. Their names and selectors never depend on a template. */
import { substrateOf } from "../substrate";
import { canonicalJson } from "../../base/values/canonical";
import { sortedEntries } from "../../base/values/data";
import { formatDuration, seconds } from "../../base/values/duration";
import { kinds } from "../../values/kinds";
import { type Labels, type Manifest, manifest } from "../../base/kubernetes/manifest";
import { deploymentName, keys, roleLabel } from "../../base/kubernetes/names";
import { builtFrom } from "./built-from";
import { ownNodeLabels } from "./machine-config";
import type { Pool } from "./resolve";
import { poolLabels, type TemplateNames } from "./templates";

/** What the `talos-fleet/worker-size` annotation holds. Sizes are in bytes. */
export interface WorkerSize {
  readonly cores?: number;
  readonly memory?: number;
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

const roleLabels = (pool: Pool): Labels => Object.fromEntries(pool.settings.roles.map((role) => [roleLabel(role), ""]));

/** An empty pool has no Node to measure, so the autoscaler can grow it only from what these declare. */
function capacityAnnotations(pool: Pool): Labels {
  const { gpus } = pool.settings;
  const labels = sortedEntries({ ...roleLabels(pool), ...ownNodeLabels(pool) }).map((label) => label.join("="));
  const declared = {
    ...pool.reservations.capacity,
    labels: labels.join(","),
    "gpu-count": gpus[0] && String(gpus.length),
    // Inside the tenant, the vendor's device plugin offers every model under one name.
    "gpu-type": gpus[0] && `${gpus[0].name.split("/")[0]}/gpu`,
  };
  return Object.fromEntries(
    Object.entries(declared).flatMap(([key, value]) =>
      value ? [[`capacity.cluster-autoscaler.kubernetes.io/${key}`, value]] : [],
    ),
  );
}

/** It sets no replicas: the autoscaler owns them, and any number here would undo its work at each update. */
export function machineDeployment(pool: Pool, names: TemplateNames): Manifest {
  const { cluster, settings, machine } = pool;
  const api = cluster.platform.clusterApi;
  const size: WorkerSize = {
    cores: machine.size.cores?.toNumber(),
    memory: machine.size.memory?.toNumber(),
    disk: machine.diskSize?.toNumber(),
  };
  const annotations = {
    [keys.minSize]: String(settings.minReplicas),
    [keys.maxSize]: String(settings.maxReplicas),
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
        ...api.rollout({ type: "RollingUpdate", rollingUpdate: { maxSurge: pool.maxSurge, maxUnavailable: 1 } }),
        template: {
          // Cluster API copies the roles to the Node, which a kubelet may not do for itself.
          metadata: { labels: { ...selector(pool), ...roleLabels(pool) } },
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
      minReplicas: substrateOf(cluster).workersArePods ? pool.settings.minReplicas : undefined,
      selector: { ...selector(pool), "cluster.x-k8s.io/role": "worker" },
    }),
  ];
}
