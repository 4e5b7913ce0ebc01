import assert from "node:assert/strict";
import { platform } from "../../support/fleets";
import { sequence } from "../support/sequence";

const namespace = "cramped";

/** What previews make of hazards is tested on 0.1.0's state, in library/upgrade.ts. */
export function hazards(lab) {
  const test = sequence();
  let stack;

  const tenant = (name, md0, more = {}) => ({ name, namespace, nodeGroups: { md0 }, ...more });
  const write = (...tenants) => stack.write({ platform: { ...platform, createNamespaces: true }, tenants });
  const annotations = async () => (await lab.get("MachineDeployment", namespace, "old-md0")).metadata.annotations;

  before(async () => (stack = await lab.stack("cramped")));

  test.step("go on applying a hazard that is deployed, with a warning", async () => {
    const first = await write(tenant("old", { diskSize: "5Gi" }, { ignoreRules: ["worker-disk"] })).up();
    assert.doesNotMatch(first.output, /worker-disk/);
    const { output } = await write(tenant("old", { diskSize: "5120Mi", maxReplicas: 3, logSerialConsole: true })).up();
    assert.match(output, /warning: .*5Gi is too small for a worker/);
    assert.equal((await annotations())["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"], "3");
  });

  test.step("leave a pool as it is when its offending value changes, and make nothing of a new tenant", async () => {
    const before = await annotations();
    const { status, output } = await write(
      tenant("old", { diskSize: "6Gi" }),
      tenant("new", { diskSize: "5Gi" }),
    ).tryUp();
    assert.notEqual(status, 0);
    assert.match(output, /Pool md0 of cramped\/old would not work after this change/);
    assert.match(output, /Tenant cramped\/new is new, and would not work/);
    assert.equal((await annotations())["talos-fleet/built-from"], before["talos-fleet/built-from"]);
    assert.deepEqual(await lab.names("Cluster", namespace), ["old"]);
    assert.deepEqual(await lab.names("Secret", namespace, { "talos-fleet/tenant": "new" }), []);
  });
}
