/** One throwaway tenant meets each fault in turn. No kubelet runs here, so the test reports what became of each pod. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { load } from "js-yaml";
import { LiveCluster } from "../../components/live/cluster";
import { openTunnel } from "../../components/live/tunnel";
import { cleanUp } from "../../operations/verify/deletion";
import { prepareTrial } from "../../operations/verify/run";
import { runStep } from "../../operations/verify/steps";
import { Trial } from "../../operations/verify/trial";
import { startPortForwardingKubelet } from "../../sandbox/stand-ins/port-forward";
import { platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";

describe("the steps of verify", function () {
  const lab = useLab(this, { tenantApis: 1 });
  const environment = { ...process.env };
  let patient, started;

  /** A step that is to fail gets little patience. */
  function step(name, seconds = 300, prepared = patient) {
    const { target, stack, throwaway } = prepared;
    const trial = Object.assign(new Trial(target, stack, throwaway, seconds), started);
    return runStep(name, trial, [{ step: "control-plane", result: "passed" }]).finally(() => {
      started = { api: trial.api, deployment: trial.deployment };
    });
  }
  async function fails(name, link, message, seconds = 1) {
    const report = await step(name, seconds);
    assert.deepEqual([report.result, report.link], ["failed", link], report.message);
    assert.match(report.message, message);
    assert.ok(report.remedy);
  }
  async function passes(name) {
    const report = await step(name);
    assert.equal(report.result, "passed", report.message);
  }
  const inside = (name) => ({ namespace: "default", name: `verify-${name}` });
  const pod = (name) =>
    eventually(async () => (await started.api.live.get(lab.kinds.Pod, inside(name))) ?? assert.fail());
  const setStatus = (kind, name, status) => started.api.live.patch(kind, inside(name), { status }, "status");
  const prepare = async (seconds) =>
    (
      await prepareTrial({
        stack: "steps",
        cwd: join(lab.dir, "projects", "steps"),
        namespace: "default",
        patience: `${seconds}s`,
      })
    ).trial;

  before(async () => {
    Object.assign(process.env, (await lab.stack("steps")).write({ platform }).env);
    patient = await prepare(300);
  });
  after(() => {
    for (const name of Object.keys(process.env)) delete process.env[name];
    Object.assign(process.env, environment);
  });

  it("fails each under its fault with the broken link, and passes once the fault is gone", async () => {
    const under = async (kind, check) => {
      await lab.sandbox.setFault({ kind });
      await check().finally(() => lab.sandbox.clearFaults(kind));
    };
    await under("machine-stalls", async () => {
      await passes("control-plane");
      await eventually(() => fails("join", "machine", /^The VM of verify-\S+ has not started/));
    });
    await under("node-not-ready", () => eventually(() => fails("join", "node", /^The Node of \S+ is not ready/)));
    await passes("join");

    await under("autoscaler-stalls", () =>
      // An addon that is still being installed would be named instead.
      eventually(() => fails("scale", "autoscaler", /did not grow pool spare from zero/, 5)),
    );
    await passes("scale");

    await under("drain-blocked", async () => {
      assert.equal((await step("roll", 5)).result, "failed");
      await eventually(async () => assert.match(JSON.stringify(await lab.list("Machine")), /DrainingNode/));
      await fails("roll", "drain", /^The drain of \S+ is not finished/);
    });
    await passes("join");

    await fails("pod", "pod", /^Pod verify-dns has not started/);
    await setStatus(lab.kinds.Pod, "dns", { phase: "Running" });
    await fails("pod", "dns", /runs, but cannot resolve kubernetes\.default\.svc\.cluster\.local/);
    await setStatus(lab.kinds.Pod, "dns", { phase: "Succeeded" });
    await passes("pod");

    /** Runs the pod's own script, with a folder for its volume. */
    const runWith = async (name, folder) => {
      const [shell, flag, script, argument] = (await pod(name)).spec.containers[0].command;
      const ran = Promise.resolve().then(() =>
        execFileSync(shell, [flag, script.replace("/data", folder), argument], { stdio: "ignore" }),
      );
      await setStatus(lab.kinds.Pod, name, {
        phase: await ran.then(
          () => "Succeeded",
          () => "Failed",
        ),
      });
    };
    const forget = (name) => started.api.live.delete(lab.kinds.Pod, inside(name));
    const folder = () => mkdtempSync(join(lab.dir, "volume-"));
    await fails("volume", "volume", /^Pod verify-writer has not started/);
    await forget("writer");
    const lost = fails("volume", "volume", /did not find what the first wrote/, 300);
    await Promise.all([lost, runWith("writer", folder()), runWith("reader", folder())]);
    await forget("reader");
    const disk = folder();
    await Promise.all([passes("volume"), runWith("writer", disk), runWith("reader", disk)]);

    await fails("load-balancer", "pod", /^Pod verify-web has not started/);
    await setStatus(lab.kinds.Pod, "web", { phase: "Running" });
    await fails("load-balancer", "load-balancer", /got no address/);
    let page = "somebody else's page";
    const server = createServer((_, response) => response.end(page)).listen(0, "127.0.0.1");
    try {
      await once(server, "listening");
      await started.api.live.patch(lab.kinds.Service, inside("web"), {
        spec: { ports: [{ port: server.address().port }] },
      });
      await setStatus(lab.kinds.Service, "web", { loadBalancer: { ingress: [{ ip: "127.0.0.1" }] } });
      await eventually(() => fails("load-balancer", "load-balancer", /another server answered/));
      await forget("web");
      const served = passes("load-balancer");
      page = (await pod("web")).spec.containers[0].command.at(-1);
      await setStatus(lab.kinds.Pod, "web", { phase: "Running" });
      await served;
    } finally {
      server.close();
    }

    // Teardown takes its patience from the state that the last update left.
    const hasty = await prepare(10);
    await hasty.stack.update(hasty.throwaway, hasty.throwaway.files.rolled);
    await under("kamaji-deletion-stuck", async () => {
      // So that the step meets the fault within its short patience, however long the workers take to go.
      await lab.live.delete(lab.kinds.Cluster, hasty.throwaway.tenant.controlPlane.cluster);
      await eventually(async () => assert.ok((await lab.list("TenantControlPlane"))[0].metadata.deletionTimestamp));
      const report = await step("delete", 1, hasty);
      assert.deepEqual([report.result, report.link], ["failed", "control-plane"], report.message);
      assert.match(report.message, /^TenantControlPlane \S+ is being deleted, and is held by/);
      assert.match(
        (await cleanUp(new Trial(hasty.target, hasty.stack, hasty.throwaway, 1))).join(),
        /TenantControlPlane/,
      );
    });
    assert.deepEqual(await cleanUp(new Trial(patient.target, patient.stack, patient.throwaway, 300)), []);
  });

  it("reaches a Service's ready pod through the management API server, and says why it cannot", async () => {
    const config = load(readFileSync(lab.sandbox.kubeconfig, "utf8"));
    const port = Number(new URL(config.clusters[0].cluster.server).port);
    const kubelet = await startPortForwardingKubelet({ "default/plane:7443": port });
    const metadata = { namespace: "default", name: "plane", labels: { app: "plane" } };
    const container = { name: "api", image: "api", ports: [{ name: "https", containerPort: 7443 }] };
    const ports = [
      { name: "api", port: 6443, targetPort: "https" },
      { name: "closed", port: 1, targetPort: 2 },
    ];
    await lab.create(
      {
        ...{ apiVersion: "v1", kind: "Node", metadata: { name: "host" } },
        status: {
          addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
          daemonEndpoints: { kubeletEndpoint: { Port: kubelet.port } },
        },
      },
      { ...lab.kinds.Pod, metadata, spec: { nodeName: "host", containers: [container] } },
      { ...lab.kinds.Service, metadata, spec: { selector: metadata.labels, ports } },
    );
    const through = async (servicePort) => {
      const tunnel = await openTunnel(lab.live, lab.sandbox, { ...metadata, port: servicePort });
      config.clusters[0].cluster.server = `https://127.0.0.1:${tunnel.port}`;
      const found = new LiveCluster(() => ({ kubeconfig: JSON.stringify(config) })).get(lab.kinds.Service, metadata);
      return found
        .then(
          ({ kind }) => kind,
          () => tunnel.failure.message,
        )
        .finally(() => tunnel.close());
    };
    try {
      assert.match(await through(6443), /Service default\/plane has no ready pod/);
      await lab.live.patch(
        lab.kinds.Pod,
        metadata,
        { status: { conditions: [{ type: "Ready", status: "True" }] } },
        "status",
      );
      assert.equal(await through(6443), "Service");
      assert.match(await through(1), /error forwarding port 2/);
    } finally {
      await kubelet.close();
    }
  });
});
