import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { unwrap } from "../../components/base/checks/normalise";
import { kubeletFieldsSchema } from "../../components/model/kubelet/fields";
import { withApiServer } from "../../sandbox/flag-table/server";
import { Client, ignoring } from "../../sandbox/kube/client";
import { canRunKubelet } from "../../sandbox/kubelet/confinement";
import { withKubelet } from "../../sandbox/kubelet/kubelet";
import { ensureCondaPrograms, findCondaProgram } from "../../sandbox/tools/conda";
import { waitFor } from "../../sandbox/wait";
import { machineConfig } from "../components/model/substrate/samples";
import { check, only, poolFleet, render } from "../support/fleets";
import { productionPool } from "../support/nodes";

const fleet = (pool) => poolFleet(pool, {}, { version: "v1.34" });
const machineOf = (pool) => machineConfig(render(fleet(pool)))[0].machine;
const isAccepted = (pool) => check(fleet(pool)).fleet !== undefined;

const nodeName = "worker";
const path = `/api/v1/nodes/${nodeName}`;

/** A value of the schema's type, with every field that it allows. */
function sampleOf(schema) {
  const { def } = unwrap(schema)._zod;
  if (def.type === "object")
    return Object.fromEntries(Object.entries(def.shape).map(([key, child]) => [key, sampleOf(child)]));
  if (def.type === "array") return [sampleOf(def.element)];
  if (def.type === "record")
    return unwrap(def.valueType)._zod.def.type === "unknown" ? {} : { memory: sampleOf(def.valueType) };
  const candidates = [true, 0.5, 2, 65536, "word", "5s", "1s", "10Mi", "10.0.0.1", ...Object.values(def.entries ?? {})];
  return candidates.find((value) => schema.safeParse(value).success);
}

describe("the real kubelet, under NodeRestriction", function () {
  this.timeout(600_000);
  let api, admin, release, stopped;

  before(async function () {
    if (!canRunKubelet()) {
      console.log("    skipped: the kubelet needs Linux with user namespaces");
      this.skip();
    }
    await ensureCondaPrograms(["etcd", "kube-apiserver"]);
    const programs = Object.fromEntries(["etcd", "kube-apiserver"].map((name) => [name, findCondaProgram(name)]));
    const flags = { "authorization-mode": "Node,RBAC", "enable-admission-plugins": "NodeRestriction" };
    const files = { "token-auth-file": `secret,system:node:${nodeName},1,system:nodes\n` };
    await new Promise((started, failed) => {
      stopped = withApiServer(programs, { flags, files }, (server) => {
        const ca = readFileSync(join(server.folder, "ca.crt"), "utf8");
        api = { server: `https://127.0.0.1:${server.port}`, ca, token: "secret" };
        admin = server.admin;
        started(undefined);
        return new Promise((resolve) => (release = resolve));
      }).catch(failed);
    });
  });

  after(async () => {
    release?.();
    await stopped;
  });

  const freshNode = () => admin.call("DELETE", path).catch(ignoring(404));

  /** The Node that a kubelet with this config registers, or else its log once it has ended. */
  async function outcomeOf(config, nodeLabels?) {
    await freshNode();
    return withKubelet({ config, nodeName, nodeLabels, api }, async (kubelet) => {
      const registered = () => admin.call("GET", path).catch(ignoring(404));
      const node = await waitFor("the Node", async () => kubelet.hasEnded() || (await registered()));
      return { node: node === true ? undefined : node, log: kubelet.output() };
    });
  }

  it("registers with the pool's taints, labels and room for pods, as the autoscaler is told", async () => {
    const { kubelet, nodeLabels } = machineOf(productionPool);
    const { node, log } = await outcomeOf(kubelet.extraConfig, nodeLabels);
    assert.ok(node, log);
    assert.doesNotMatch(log, /lenient decoding/);
    assert.deepEqual(node.spec.taints, productionPool.taints);

    const { annotations } = only(render(fleet(productionPool)), "MachineDeployment").metadata;
    const declared = (key) => annotations[`capacity.cluster-autoscaler.kubernetes.io/${key}`];
    assert.deepEqual([node.status.capacity.pods, declared("maxPods")], ["200", "200"]);
    const lacking = declared("labels")
      .split(",")
      .filter((label) => !Object.entries(node.metadata.labels).some((pair) => pair.join("=") === label))
      .filter((label) => !label.startsWith("kubernetes.io/arch="));
    assert.deepEqual(lacking, ["node-restriction.kubernetes.io/pool=batch"], "Only Cluster API may set that one.");
  });

  it("may set exactly the labels that go in the machine config, and no taint once it has registered", async () => {
    await freshNode();
    const asKubelet = new Client(api);
    const node = { apiVersion: "v1", kind: "Node", metadata: { name: nodeName } };
    const isAllowed = async (patch) => (await asKubelet.patch(node, patch).catch(ignoring(403))) !== undefined;
    const domains = ["kubernetes.io", "k8s.io"].flatMap((domain) =>
      ["", "not", "a.", "node.", "a.node.", "anode.", "kubelet.", "a.kubelet.", "topology.", "failure-domain.beta."]
        .concat("beta.", "node-role.", "a.node-role.", "node-restriction.", "a.node-restriction.")
        .map((prefix) => `${prefix}${domain}/`),
    );
    try {
      await asKubelet.create(node);
      for (const domain of ["", "example.org/", ...domains]) {
        for (const key of ["zone", "region", "instance-type", "tier"].map((name) => domain + name)) {
          const labels = { [key]: "a" };
          const inConfig = isAccepted({ labels }) && key in (machineOf({ labels }).nodeLabels ?? {});
          assert.equal(inConfig, await isAllowed({ metadata: { labels } }), key);
        }
      }
      assert.equal(await isAllowed({ spec: { taints: productionPool.taints } }), false);
    } finally {
      asKubelet.close();
    }
  });

  it("knows every field of extraConfig, with the type that is asked for", async () => {
    // The kubelet reads the whole file strictly before it judges a value, and this port then ends it.
    const everything = { ...sampleOf(kubeletFieldsSchema), featureGates: {}, port: 99999 };
    everything.logging.format = "text";
    const { log } = await outcomeOf(everything);
    assert.doesNotMatch(log, /lenient decoding|failed to load kubelet config/i);
    assert.match(log, /failed to validate kubelet configuration[^]*99999/);

    assert.match((await outcomeOf({ port: 99999, podPidLimit: 1 })).log, /lenient decoding/);
    assert.match((await outcomeOf({ port: 99999, podPidsLimit: "1" })).log, /failed to load kubelet config/);
  });

  it("does not start with the pairs of fields that are refused", async () => {
    const talosDefaults = { shutdownGracePeriod: "30s", shutdownGracePeriodCriticalPods: "10s" };
    const cases = [
      [{ imageGCHighThresholdPercent: 70 }, /imageGCLowThresholdPercent.* must be less/],
      [{ shutdownGracePeriod: "5s" }, /shutdownGracePeriodCriticalPods.* must be <=/],
      [{ shutdownGracePeriodByPodPriority: [{ priority: 0, shutdownGracePeriodSeconds: 9 }] }, /Cannot specify both/],
      [{ serializeImagePulls: true, maxParallelImagePulls: 2 }, /maxParallelImagePulls cannot be larger/],
      [{ logging: { format: "json", vmodule: [{ filePattern: "a", verbosity: 1 }] } }, /Only supported for text/],
      [{ evictionSoft: { "pid.available": "10%" } }, /grace period must be specified/],
      [{ cpuCFSQuotaPeriod: "10ms" }, /requires feature gate CustomCPUCFSQuotaPeriod/],
      [{ crashLoopBackOff: { maxContainerRestartPeriod: "9s" } }, /KubeletCrashLoopBackOffMax not enabled/],
      [{ featureGates: { AllBeta: false } }, /requires feature gate GracefulNodeShutdown/],
    ];
    for (const [extraConfig, complaint] of cases) {
      assert.equal(isAccepted({ kubelet: { extraConfig } }), false, JSON.stringify(extraConfig));
      const { node, log } = await outcomeOf({ ...talosDefaults, ...extraConfig });
      assert.equal(node, undefined);
      assert.match(log, complaint);
    }
  });
});
