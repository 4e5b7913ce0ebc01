import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { proxmoxPool, proxmoxTenant } from "../components/model/substrate/samples";
import { golden, platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

const namespace = "tenant-acme";
const goldens = "cozy-public";

describe("rules about change, on the real engine", function () {
  const lab = useLab(this);
  const test = sequence();
  let stack;

  const pools = { web: { minReplicas: 1 }, batch: { minReplicas: 1 } };
  const fleet = ({ acme = {}, globex = {}, images = [golden()] } = {}) => ({
    platform: { ...platform, createNamespaces: true },
    catalog: { images, cloneCompatible: [["local", "replicated"]] },
    tenants: [
      { name: "acme", namespace, version: "v1.33", nodeGroups: pools, ...acme },
      { name: "globex", namespace: "tenant-globex", ...proxmoxTenant(), ...globex },
    ],
  });
  const controlPlane = () => lab.get("KamajiControlPlane", namespace, "acme");

  /** Every object that the stack has put in the namespace, with what was last applied to it. */
  async function applied(where = namespace) {
    const kinds = ["Cluster", "KamajiControlPlane", "MachineDeployment", "MachineHealthCheck", "Secret", "Deployment"];
    const more = ["KubevirtMachineTemplate", "TalosConfigTemplate", "HelmRelease", "WorkloadMonitor", "DataVolume"];
    const objects = (await Promise.all([...kinds, ...more].map((kind) => lab.list(kind, where)))).flat();
    const ours = objects.filter(({ metadata }) => metadata.annotations?.["talos-fleet/owner"]);
    assert.ok(ours.length > 0);
    return ours.map(({ kind, metadata: { name, uid, deletionTimestamp, managedFields }, data, spec }) => ({
      ...{ kind, name, uid, deletionTimestamp, data, version: spec?.version, template: spec?.template },
      time: managedFields.find(({ manager }) => manager === "talos-fleet")?.time,
    }));
  }

  before(async () => {
    stack = await lab.stack("rules");
    await stack.write(fleet()).up();
    await eventually(async () => assert.equal((await controlPlane()).status.version, "v1.33.13"));

    // Release 0.1.0 stored no host.
    const state = JSON.parse(await stack.state());
    const { inputs, outputs } = state.deployment.resources.find(({ urn }) => urn.endsWith("/globex/facts"));
    assert.equal(inputs.input.host, "globex.lab.example.test");
    for (const facts of [inputs.input, outputs.input, outputs.output]) delete facts.host;
    writeFileSync(join(stack.dir, "state.json"), JSON.stringify(state));
    assert.equal((await stack.pulumi("stack", "import", "--file", "state.json")).status, 0);
  });

  test.step("fails a plain preview with every tenant's refusals at once, each with the way forward", async () => {
    const acme = { version: "v1.35", storageClass: "local", network: { pods: "10.200.0.0/16" } };
    const globex = { version: "v1.34", platform: { dataStore: "other", host: "other.example.test" } };
    const edited = fleet({ acme, globex });
    // The cluster does not serve this version, which must not pass for a control plane that never ran.
    edited.platform.kamajiApiVersion = "v1alpha2";
    const { status, output } = await stack.write(edited).pulumi("preview");
    assert.notEqual(status, 0);
    assert.match(output, /v1\.35\.6 skips a minor, since the control plane runs v1\.33\.13\. Go to v1\.34 first/);
    assert.match(output, /storageClass: "replicated" cannot become "local".*create a new tenant/);
    assert.match(output, /network\.pods: "10\.243\.0\.0\/16" cannot become "10\.200\.0\.0\/16"/);
    assert.match(output, /v1\.34\.9 is older than v1\.35\.6, which has run/);
    assert.match(output, /platform\.dataStore: "tenant-root" cannot become "other"/);
    assert.match(output, /host: "globex.lab.example.test" cannot become "globex.other.example.test" on Proxmox/);
    assert.doesNotMatch(output, /\n\s+at .*\.js:\d+/);
  });

  const refused = {
    version: "v1.32",
    tokens: { bootstrapGeneration: 2 },
    addons: { certManager: { enabled: true } },
    nodeGroups: { web: { minReplicas: 2, diskSize: "30Gi" }, added: { minReplicas: 1 } },
  };

  test.step("leaves the tenant untouched under up --skip-preview, with the pools that the edit removes and adds", async () => {
    const before = await applied();
    const { status, output } = await stack.write(fleet({ acme: refused })).pulumi("up", "--yes", "--skip-preview");
    assert.notEqual(status, 0);
    assert.match(output, /cannot be downgraded/);
    assert.deepEqual(await applied(), before);
  });

  test.step("does so with --continue-on-error too, while another tenant's change goes through", async () => {
    const before = await applied();
    const globex = { nodeGroups: { md0: proxmoxPool(), more: proxmoxPool() } };
    const { status, output } = await stack.write(fleet({ acme: refused, globex })).tryUp();
    assert.notEqual(status, 0);
    assert.match(output, /cannot be downgraded/);
    assert.match(output, /A change was refused, so this run deletes nothing/);
    assert.deepEqual(await applied(), before);
    assert.deepEqual(await lab.names("MachineDeployment", "tenant-globex"), ["globex-md0", "globex-more"]);
  });

  test.step("takes back a version that never ran", async () => {
    await lab.sandbox.setFault({ kind: "control-plane-stalls", namespace });
    await stack.write(fleet({ acme: { version: "v1.34" } })).up();
    const stalled = await controlPlane();
    assert.deepEqual([stalled.spec.version.replace("v", ""), stalled.status.version], ["1.34.9", "v1.33.13"]);

    await stack.write(fleet()).up();
    assert.match((await controlPlane()).spec.version, /^v?1\.33\.13$/);
    await lab.sandbox.clearFaults();
  });

  test.step("refuses to edit a live golden, and neither rolls nor deletes a pool in that run", async () => {
    const before = [await applied(), await applied(goldens)];
    const acme = { nodeGroups: { web: { minReplicas: 1, diskSize: "30Gi" } } };
    stack.write(fleet({ acme, images: [golden("v1.13.6", { storage: "8Gi" })] }));
    for (const { status, output } of [await stack.pulumi("preview"), await stack.tryUp()]) {
      assert.notEqual(status, 0);
      assert.match(output, /storage would go from "6Gi" to "8Gi".*beside it with "revision: 2"/);
    }
    assert.deepEqual([await applied(), await applied(goldens)], before);
  });
});
