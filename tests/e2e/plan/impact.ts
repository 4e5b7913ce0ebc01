/** The impact statement against the real API servers and Cluster API, for the tenant of plan.test.ts. No engine runs here. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { KubeConfig } from "@kubernetes/client-node";
import { load } from "js-yaml";
import { kinds } from "../../../components/base/kubernetes/kinds";
import { templatesOf } from "../../../components/live/objects";
import { blocksOf, readGuards } from "../../../operations/impact/budgets";
import { chargeOf, noDemand } from "../../../operations/impact/demand";
import { podAmounts } from "../../../operations/impact/hosts";
import { quotaAnswer, quotaRoom } from "../../../operations/impact/quota";
import { Reads } from "../../../operations/impact/reads";
import { readImpact } from "../../../operations/impact/statement";
import { listenOnLoopback } from "../../../sandbox/cluster/ports";
import { startPortForwardingKubelet } from "../../../sandbox/stand-ins/port-forward";
import { projectRoot } from "../../support/shared-data";
import { patientClient } from "../support/lab";
import { eventually } from "../support/run";

const namespace = "tenant-acme";
const ready = { conditions: [{ type: "Ready", status: "True" }] };
const running = { phase: "Running", ...ready };

const adminOf = (lab) => ({ live: lab.live, kubeconfig: lab.sandbox.kubeconfig });
const tenantOf = async (lab) => patientClient(await lab.sandbox.tenantKubeconfig(namespace, "acme"));

/** No controller here writes the status of these kinds. */
async function put(live, kind, metadata, { status, ...rest }) {
  await live.create({ ...kinds[kind], metadata, ...rest });
  if (status) await live.patch(kinds[kind], metadata, { status }, "status");
}

function pod(live, name, nodeName, status = running, labels = { app: name }) {
  const spec = { nodeName, containers: [{ name: "app", image: "app" }] };
  return put(live, "Pod", { namespace: "default", name, labels }, { spec, status });
}

function budget(live, name, status = {}, spec = {}) {
  const tight = { observedGeneration: 1, disruptionsAllowed: 0, currentHealthy: 1, desiredHealthy: 1, expectedPods: 1 };
  return put(
    live,
    "PodDisruptionBudget",
    { namespace: "default", name },
    { spec: { minAvailable: 1, selector: { matchLabels: { app: name } }, ...spec }, status: { ...tight, ...status } },
  );
}

const quota = (live, metadata, hard, used) =>
  put(live, "ResourceQuota", metadata, { spec: { hard }, status: { hard, used } });

const crowded = {
  ResourceQuota: { namespace, name: "tight" },
  Node: { name: "host-1", labels: { "kubevirt.io/schedulable": "true", "kubernetes.io/arch": "amd64" } },
  CSIStorageCapacity: { namespace: "kube-system", name: "host-1" },
};

/** A host with room, a quota that has little, and a budget that guards a pod on this worker. */
export async function crowd(lab, worker) {
  const { live } = lab;
  await quota(live, crowded.ResourceQuota, { "requests.storage": "110Gi" }, { "requests.storage": "80Gi" });
  const allocatable = { cpu: "16", memory: "64Gi", "ephemeral-storage": "100Gi", pods: "110" };
  await put(live, "Node", crowded.Node, { status: { ...ready, allocatable, capacity: allocatable } });
  await put(live, "CSIStorageCapacity", crowded.CSIStorageCapacity, {
    storageClassName: "replicated",
    capacity: "1Ti",
  });
  const tenant = await tenantOf(lab);
  await Promise.all([pod(tenant, "db", worker), budget(tenant, "db")]);
}

export async function clearCrowd(lab) {
  for (const [kind, address] of Object.entries(crowded)) await lab.live.delete(kinds[kind], address);
  const tenant = await tenantOf(lab);
  await tenant.delete(kinds.PodDisruptionBudget, { namespace: "default", name: "db" });
  // No kubelet would end it, and a drain would wait for that.
  await tenant.request("DELETE", "/api/v1/namespaces/default/pods/db", { gracePeriodSeconds: 0 });
}

/** The statement of a roll of the pool `web` onto the templates that it has. */
async function statement(lab, management, limits = { maxSurge: 1, maxUnavailable: 0 }) {
  const address = { namespace, name: "acme-web" };
  const template = templatesOf(await lab.get("MachineDeployment", namespace, address.name)).machine;
  const pools = [{ pool: "web", address, action: "rolled", shrinks: false, limits, template }];
  const subject = { tenant: "tenant-acme/acme", action: "changed", pools, edits: [], window: { state: "any" } };
  return (await readImpact([subject], new Reads(management, 600))).tenants[0];
}

const verdictsOf = ({ outage, quota, capacity, budgets }) => [outage, quota, capacity, budgets].map((it) => it.verdict);

async function accountIn(lab, name) {
  await put(lab.live, "ServiceAccount", { namespace: "default", name }, {});
  const path = `/api/v1/namespaces/default/serviceaccounts/${name}/token`;
  const { status } = await lab.live.request("POST", path, { spec: {} });
  const config = new KubeConfig();
  config.loadFromFile(lab.sandbox.kubeconfig);
  config.users = [{ name: config.getCurrentUser().name, token: status.token }];
  const kubeconfig = config.exportConfig();
  return { kubeconfig, live: patientClient(kubeconfig) };
}

/** Gives acme's API server a second name, whose own address drops every connection, and whose Service leads there. */
async function hideTenant({ live }) {
  const { data } = await live.get(kinds.Secret, { namespace, name: "acme-admin-kubeconfig" });
  const config = load(atob(data["admin.conf"]));
  const { cluster } = config.clusters[0];
  const kubelet = await startPortForwardingKubelet({
    [`${namespace}/hidden:6443`]: Number(new URL(cluster.server).port),
  });
  const closed = createServer((socket) => socket.destroy());
  cluster.server = `https://127.0.0.1:${await listenOnLoopback(closed)}`;
  await put(
    live,
    "Secret",
    { namespace, name: "hidden-admin-kubeconfig" },
    { stringData: { "admin.conf": JSON.stringify(config) } },
  );
  const addresses = [{ type: "InternalIP", address: "127.0.0.1" }];
  const status = { addresses, daemonEndpoints: { kubeletEndpoint: { Port: kubelet.port } } };
  await live.patch(kinds.Node, crowded.Node, { status }, "status");
  const metadata = { namespace, name: "hidden", labels: { app: "hidden" } };
  const spec = { nodeName: crowded.Node.name, containers: [{ name: "api", image: "api" }] };
  await put(live, "Pod", metadata, { spec, status: running });
  await put(live, "Service", metadata, { spec: { selector: metadata.labels, ports: [{ port: 6443 }] } });
  return () => (closed.close(), kubelet.close());
}

export function impactSteps(lab, test) {
  test.step("states the impact with the rights that the manual lists, and knows nothing without them", async () => {
    const [worker] = await lab.names("Machine", namespace, { "cluster.x-k8s.io/deployment-name": "acme-web" });
    await crowd(lab, worker);
    const account = await accountIn(lab, "planner");
    const blind = await statement(lab, account);
    assert.deepEqual([verdictsOf(blind), blind.workers], [["unknown", "unknown", "unknown", "unknown"], {}]);
    assert.match(blind.budgets.reasons[0], /forbidden/);

    const page = readFileSync(join(projectRoot, "docs/reference/impact.md"), "utf8");
    const role = await lab.live.create(load(/```yaml\n(apiVersion: rbac.*?)```/s.exec(page)[1]));
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role.metadata.name };
    const subjects = [{ kind: "ServiceAccount", namespace: "default", name: "planner" }];
    await put(lab.live, "ClusterRoleBinding", { name: "planner" }, { roleRef, subjects });
    await eventually(async () =>
      assert.deepEqual(verdictsOf(await statement(lab, account)), ["fine", "fine", "fine", "problem"]),
    );

    const unhide = await hideTenant(lab);
    const guards = await new Reads(account, 600).guards(`${namespace}/hidden`).finally(unhide);
    assert.deepEqual(
      guards.map(({ name, pods }) => [name, pods.length]),
      [["default/db", 1]],
    );
    await clearCrowd(lab);
  });

  test.step("calls a drain blocked exactly where the tenant's API server refuses the eviction", async () => {
    const tenant = await tenantOf(lab);
    const unready = { phase: "Running", conditions: [{ type: "Ready", status: "False" }] };
    const short = { currentHealthy: 0 };
    const cases = {
      tight: [running],
      loose: [running, { disruptionsAllowed: 1, currentHealthy: 2 }],
      stale: [running, { disruptionsAllowed: 1, observedGeneration: 0 }],
      twice: [running, { disruptionsAllowed: 1 }],
      pending: [{ phase: "Pending" }],
      finished: [{ phase: "Succeeded" }],
      "unready-spare": [unready],
      "unready-needed": [unready, short],
      "unready-allowed": [unready, short, { unhealthyPodEvictionPolicy: "AlwaysAllow" }],
      "no-selector": [running, {}, { selector: undefined }],
      expression: [
        running,
        {},
        { selector: { matchExpressions: [{ key: "app", operator: "In", values: ["expression"] }] } },
      ],
    };
    for (const [name, [phase, status, spec]] of Object.entries(cases))
      await Promise.all([pod(tenant, name, name, phase), budget(tenant, name, status, spec)]);
    await budget(tenant, "again", { disruptionsAllowed: 1 }, { selector: { matchLabels: { app: "twice" } } });

    const isRefused = (name) => {
      const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name } };
      return tenant.request("POST", `/api/v1/namespaces/default/pods/${name}/eviction?dryRun=All`, eviction).then(
        () => [],
        (error) => (assert.match(error.message, /disruption ?budget/i), [name]),
      );
    };
    const names = Object.keys(cases);
    const refused = (await Promise.all(names.map(isRefused))).flat().sort();
    const blocks = blocksOf(await readGuards(tenant), new Set(names), false);
    assert.deepEqual(blocks.flatMap(({ nodes }) => nodes).sort(), refused);
    assert.deepEqual(refused, ["expression", "stale", "tight", "twice", "unready-needed"]);
  });

  test.step("finds a quota short exactly where the API server refuses the pod", async () => {
    const container = (name, cpu, memory, rest = {}) => ({
      name,
      image: "app",
      resources: { requests: { cpu, memory }, limits: { cpu: "1", memory: "1Gi" } },
      ...rest,
    });
    const spec = {
      initContainers: [container("log", "5m", "35M", { restartPolicy: "Always" }), container("setup", "10m", "900Mi")],
      containers: [container("compute", "200m", "512Mi")],
    };
    const amounts = chargeOf({ requests: podAmounts(spec, "requests"), limits: podAmounts(spec, "limits") });
    // With what is used, each of these is just enough.
    const used = { cpu: "100m", memory: "0", "limits.cpu": "0", "limits.memory": "1Gi", "count/pods": "1" };
    const exact = { cpu: "305m", memory: "978718400", "limits.cpu": "2", "limits.memory": "3Gi", "count/pods": "2" };
    const less = {
      cpu: "304m",
      memory: "978718399",
      "limits.cpu": "1999m",
      "limits.memory": "3071Mi",
      "count/pods": "1",
    };
    const variants = [{}, ...Object.entries(less).map((entry) => Object.fromEntries([entry]))];
    const outcomes = variants.map(async (variant, i) => {
      const home = `quota-${i}`;
      await put(lab.live, "Namespace", { name: home }, {});
      await quota(lab.live, { namespace: home, name: "q" }, { ...exact, ...variant }, used);
      const demand = { ...noDemand, amounts };
      const room = { value: (await lab.list("ResourceQuota", home)).flatMap(quotaRoom) };
      const { verdict } = quotaAnswer(home, demand, [demand], room);
      // Admission sees a quota a moment after it is written.
      await eventually(async () => {
        const made = lab.live.request("POST", `/api/v1/namespaces/${home}/pods?dryRun=All`, {
          metadata: { name: "p" },
          spec,
        });
        if (verdict === "fine") assert.ok(await made);
        else await assert.rejects(made, /exceeded quota/);
      });
      return verdict;
    });
    assert.deepEqual(await Promise.all(outcomes), ["fine", ...Object.keys(less).map(() => "problem")]);
  });

  test.step("names as the fewest ready workers those that Cluster API keeps while no new one starts", async () => {
    const edit = (spec) => lab.patch("MachineDeployment", namespace, "acme-web", { spec });
    const limits = { maxSurge: "10%", maxUnavailable: "60%" };
    await edit({ replicas: 3, rollout: { strategy: { rollingUpdate: limits } } });
    await lab.settled(namespace, "acme-web", 3);
    const { pools, demand } = await statement(lab, adminOf(lab), limits);
    assert.deepEqual([pools[0].ready, pools[0].fewest, demand.amounts.pods], [3, 2, 1]);

    await lab.sandbox.setFault({ kind: "machine-stalls", namespace, name: "acme-web-*" });
    await edit({ template: { spec: { failureDomain: "elsewhere" } } });
    await eventually(async () => {
      const sets = await lab.list("MachineSet", namespace, { "cluster.x-k8s.io/deployment-name": "acme-web" });
      const sizes = sets
        .filter(({ spec }) => spec.replicas > 0)
        .map(({ spec, status }) => [spec.replicas, status?.replicas, status?.readyReplicas]);
      assert.deepEqual(sizes.sort(), [
        [2, 2, 0],
        [2, 2, 2],
      ]);
    }, 300);
  });
}
