/** Unit tests that need no engine and no cluster. Any test runner will do; this is Node's own. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { runWithMocks, valueOf } from "pulumi-talos-fleet/testing";
import { teamCluster } from "./team";

void test("a trial has at most three workers, and an API under the company's domain", async () => {
  const run = await runWithMocks(() => teamCluster("blue", "trial"));
  const { annotations } = run.object("MachineDeployment", "blue-main").metadata;
  assert.equal(annotations?.["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"], "3");
  assert.equal(await valueOf(run.result.endpoint), "https://blue.example.org:443");
});

void test("promoting a trial protects it, and keeps the templates of its workers", async () => {
  const trial = await runWithMocks(() => teamCluster("blue", "trial"));
  const promoted = await runWithMocks(() => teamCluster("blue", "production"), { after: trial });
  assert.ok(promoted.resources.find(({ type }) => type.endsWith(":Cluster"))?.protect);
  for (const kind of ["KubevirtMachineTemplate", "TalosConfigTemplate"])
    assert.deepEqual(promoted.object(kind), trial.object(kind));
});

void test("workers use the management cluster's DNS server", async () => {
  const dns = {
    apiVersion: "v1",
    kind: "Service",
    metadata: { namespace: "kube-system", name: "kube-dns" },
    spec: { clusterIP: "10.96.0.10" },
  };
  const run = await runWithMocks(() => teamCluster("blue", "trial"), { live: [dns] });
  assert.equal(await valueOf(run.result.controlPlane.join.resolver), "10.96.0.10");
});
