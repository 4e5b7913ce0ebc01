import assert from "node:assert/strict";
import { golden, goldenNamed, platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";

const namespace = "tenant-acme";
const goldens = "cozy-public";

describe("rules about change, on the real engine", function () {
  const lab = useLab(this);
  let stack;

  const pools = { web: { minReplicas: 1 }, batch: { minReplicas: 1 } };
  const fleet = ({ acme = {}, globex = {}, images = [golden()] } = {}) => ({
    platform: { ...platform, createNamespaces: true },
    catalog: { images },
    tenants: [
      { name: "acme", namespace, version: "v1.33", nodeGroups: pools, ...acme },
      { name: "globex", namespace: "tenant-globex", nodeGroups: { md0: {} }, ...globex },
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
  });

  it("fails a plain preview with every refusal at once, each with the way forward", async () => {
    const acme = { version: "v1.35", storageClass: "local", network: { pods: "10.200.0.0/16" } };
    const globex = { version: "v1.34", platform: { dataStore: "other" } };
    const edited = fleet({ acme, globex, images: [golden("v1.13.6", { storage: "8Gi" })] });
    // The cluster does not serve this version, which must not pass for a control plane that never ran.
    edited.platform.kamajiApiVersion = "v1alpha2";
    const { status, output } = await stack.write(edited).pulumi("preview");
    assert.notEqual(status, 0);
    assert.match(output, /v1\.35\.6 skips a minor, since the control plane runs v1\.33\.13\. Go to v1\.34 first/);
    assert.match(output, /storageClass: "replicated" cannot become "local".*create a new tenant/);
    assert.match(output, /network\.pods: "10\.243\.0\.0\/16" cannot become "10\.200\.0\.0\/16"/);
    assert.match(output, /v1\.34\.9 is older than v1\.35\.6, which has run/);
    assert.match(output, /platform\.dataStore: "tenant-root" cannot become "other"/);
    assert.match(output, /storage would go from "6Gi" to "8Gi".*revision: 2/);
    assert.doesNotMatch(output, /\n\s+at .*\.js:\d+/);
  });

  const refused = {
    version: "v1.32",
    tokens: { bootstrapGeneration: 2 },
    addons: { certManager: { enabled: true } },
    nodeGroups: { web: { minReplicas: 2, diskSize: "30Gi" }, added: { minReplicas: 1 } },
  };

  it("leaves the tenant untouched under up --skip-preview, with the pools that the edit removes and adds", async () => {
    const before = await applied();
    const { status, output } = await stack.write(fleet({ acme: refused })).pulumi("up", "--yes", "--skip-preview");
    assert.notEqual(status, 0);
    assert.match(output, /cannot be downgraded/);
    assert.deepEqual(await applied(), before);
  });

  it("does so with --continue-on-error too, while another tenant's change goes through", async () => {
    const before = await applied();
    const globex = { nodeGroups: { md0: {}, more: {} } };
    const { status, output } = await stack.write(fleet({ acme: refused, globex })).tryUp();
    assert.notEqual(status, 0);
    assert.match(output, /cannot be downgraded/);
    assert.match(output, /Tenant tenant-acme\/acme is left as it was, and this run deletes nothing/);
    assert.deepEqual(await applied(), before);
    assert.deepEqual(await lab.names("MachineDeployment", "tenant-globex"), ["globex-md0", "globex-more"]);
  });

  it("takes back a version that never ran, and counts steps from the one that did", async () => {
    await lab.sandbox.setFault({ kind: "control-plane-stalls", namespace });
    await stack.write(fleet({ acme: { version: "v1.34" } })).up();
    const stalled = await controlPlane();
    assert.deepEqual([stalled.spec.version.replace("v", ""), stalled.status.version], ["1.34.9", "v1.33.13"]);

    const onward = await stack.write(fleet({ acme: { version: "v1.35" } })).pulumi("preview");
    assert.notEqual(onward.status, 0);
    assert.match(onward.output, /skips a minor, since the control plane runs v1\.33\.13/);

    await stack.write(fleet()).up();
    assert.match((await controlPlane()).spec.version, /^v?1\.33\.13$/);
    await lab.sandbox.clearFaults();
  });

  it("refuses to edit a live golden, and neither rolls nor deletes a pool in that run", async () => {
    const before = [await applied(), await applied(goldens)];
    const acme = { nodeGroups: { web: { minReplicas: 1, diskSize: "30Gi" } } };
    const { status, output } = await stack
      .write(fleet({ acme, images: [golden("v1.13.6", { storage: "8Gi" })] }))
      .tryUp();
    assert.notEqual(status, 0);
    assert.match(output, /list the new settings beside it with "revision: 2"/);
    assert.deepEqual([await applied(), await applied(goldens)], before);
  });

  it("puts a larger golden beside the old one, and moves only the pool that asks for it", async () => {
    const source = async (pool) => {
      const { spec } = await lab.get("MachineDeployment", namespace, `acme-${pool}`);
      const template = await lab.get("KubevirtMachineTemplate", namespace, spec.template.spec.infrastructureRef.name);
      return template.spec.template.spec.virtualMachineTemplate.spec.dataVolumeTemplates[0].spec.source.pvc.name;
    };
    const old = await lab.get("DataVolume", goldens, goldenNamed());
    const images = [golden(), golden("v1.13.6", { storage: "8Gi", revision: 2 })];
    const nodeGroups = { ...pools, web: { ...pools.web, osImage: { builtin: { revision: 2 } } } };
    await stack.write(fleet({ acme: { nodeGroups }, images })).up();

    assert.equal(await source("batch"), goldenNamed());
    assert.equal((await lab.get("DataVolume", goldens, goldenNamed())).metadata.uid, old.metadata.uid);
    const replacement = await lab.get("DataVolume", goldens, await source("web"));
    assert.equal(replacement.spec.storage.resources.requests.storage, "8Gi");
  });
});
