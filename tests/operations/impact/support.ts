/** A plan with its impact statement, of an edit to a fleet that runs on a cluster in memory. */
import { memberOf } from "../../../components/model/tenant/member";
import { Reads } from "../../../operations/impact/reads";
import { readImpact } from "../../../operations/impact/statement";
import { readLive } from "../../../operations/plan/live";
import { subjectsOf } from "../../../operations/plan/subjects";
import { applied, MemoryCluster, minutesAgo, now } from "../../support/memory-cluster";
import { baseFleet, edited } from "../plan/support/edits";
import { deploy, planOf, stepsBetween } from "../plan/support/simulate";

export const GiB = 2 ** 30;
export const MiB = 2 ** 20;
export const roll = { "pool.diskSize": "30Gi" };

const ready = { conditions: [{ type: "Ready", status: "True" }] };

export function addHost(cluster, name, allocatable = {}, { labels = {}, ...spec } = {}) {
  const all = { cpu: "32", memory: "128Gi", "ephemeral-storage": "100Gi", pods: "110", ...allocatable };
  const metadata = { labels: { "kubevirt.io/schedulable": "true", ...labels } };
  cluster.add("Node", name, { metadata, spec, status: { ...ready, allocatable: all } });
}

export const addQuota = (cluster, hard, used = {}, spec = {}, id = "tenant-acme/quota") =>
  cluster.add("ResourceQuota", id, {
    spec: { hard, ...spec },
    status: { used: { ...Object.fromEntries(Object.keys(hard).map((name) => [name, "0"])), ...used } },
  });

/** Each worker took four minutes to join. */
function addWorkers(cluster, deployment, replicas) {
  const { namespace, name } = deployment.metadata;
  const { clusterName, template } = deployment.spec;
  deployment.spec.replicas = replicas;
  for (let i = 0; i < replicas; i++) {
    const conditions = [{ type: "NodeReady", status: "True", lastTransitionTime: minutesAgo(296) }];
    cluster.add("Machine", `${namespace}/${name}-${i}`, {
      metadata: { labels: template.metadata.labels, creationTimestamp: minutesAgo(300) },
      spec: { clusterName },
      status: { nodeRef: { name: `${name}-${i}` }, conditions, lastUpdated: minutesAgo(297) },
    });
  }
}

function clusterOf(objects, replicas) {
  const cluster = new MemoryCluster(objects.map((object) => applied(object)));
  for (const object of cluster.objects.filter(({ kind }) => kind === "MachineDeployment"))
    addWorkers(cluster, object, replicas);
  const isDefault = { annotations: { "storageclass.kubernetes.io/is-default-class": "true" } };
  cluster.add("StorageClass", "replicated", { metadata: isDefault });
  cluster.add("StorageProfile", "replicated", { status: { claimPropertySets: [{ volumeMode: "Block" }] } });
  cluster.add("CSIStorageCapacity", "kube-system/all", { storageClassName: "replicated", capacity: "1000Ti" });
  for (const [name, cpu, memory] of [
    ["medium", 1, "4Gi"],
    ["large", 2, "8Gi"],
  ]) {
    const spec = { cpu: { guest: cpu }, memory: { guest: memory } };
    cluster.add("VirtualMachineClusterInstancetype", `u1.${name}`, { spec });
  }
  addHost(cluster, "host-1");
  return cluster;
}

/**
 * @param values An edit as `edited` takes it, or a function from the fleet to the edited one.
 * @param arrange Changes the cluster before the plan is made.
 * @param blur Changes the objects as the preview shows them.
 * @param guards The budgets that every tenant has, or null to read them from the tenants.
 */
export async function planWithImpact(values, options = {}) {
  const { fleet = baseFleet(), given = {}, replicas = 4, arrange, guards = [], seconds = 600, kubeconfig } = options;
  const current = edited(fleet, given);
  const before = deploy(current);
  const after = deploy(typeof values === "function" ? values(current) : edited(current, values), before);
  if (!after.objects) throw new Error(JSON.stringify(after.errors));
  const live = clusterOf(before.objects, replicas);
  arrange?.(live);
  options.blur?.(after.objects);
  const steps = stepsBetween(before.objects, after.objects);
  const plan = planOf(steps, await readLive(live, steps), after.objects);
  const members = after.fleet.tenants.map(({ tenant }) => memberOf(tenant));
  const reads = new Reads({ live, kubeconfig }, seconds);
  if (guards) reads.guards = async () => guards;
  const subjects = subjectsOf(steps, plan, { members, fleet: after.fleet, now });
  const impact = await readImpact(subjects, reads, options.ignoreWindows);
  reads.end();
  return { ...plan, impact };
}

export const impactOf = async (values, options?) => (await planWithImpact(values, options)).impact.tenants[0];

/** A budget that lets none of its pods go, with one on each of these Nodes. */
export const guard = (name, nodes, status = {}) => ({
  name,
  budget: { metadata: {}, status: { disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, ...status } },
  pods: nodes.map((nodeName) => ({ spec: { nodeName }, status: ready })),
});

export const everyTenant = (values) => (fleet) =>
  fleet.tenants.reduce((data, _, tenant) => edited(data, values, { tenant }), fleet);
