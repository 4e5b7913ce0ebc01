import assert from "node:assert/strict";
import { golden, goldenNamed, platform } from "../support/fleets";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";

describe("pools and the import of their goldens", function () {
  const lab = useLab(this);
  const test = sequence();
  let stack;

  const on = (version, more = {}) => ({ osImage: { builtin: { version } }, ...more });
  const acme = { name: "acme", namespace: "tenant-acme", nodeGroups: { old: on("v1.13.6"), moving: on("v1.13.6") } };
  const globex = { name: "globex", namespace: "tenant-globex", nodeGroups: { md0: on("v1.13.6") } };
  const fleet = {
    platform: { ...platform, createNamespaces: true },
    catalog: { images: [golden("v1.13.6")] },
    tenants: [acme, globex],
  };
  const deployment = (name) => lab.get("MachineDeployment", `tenant-${name.split("-")[0]}`, name);
  const templateOf = async (name) => (await deployment(name)).spec.template.spec.infrastructureRef.name;
  const maxOf = async (name) =>
    (await deployment(name)).metadata.annotations["cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size"];

  test.step("holds new pools until the import ends, and says so", async () => {
    await lab.sandbox.setFault({ kind: "import-held" });
    stack = await lab.stack("goldens");
    const running = stack.write(fleet).up();
    await eventually(async () => assert.equal((await lab.names("ClusterResourceSet")).length, 2), 600);
    await eventually(() => assert.match(stack.transcript, /Pool \w+ of tenant-\w+\/\w+ waits for talos-worker-/));
    assert.deepEqual(await lab.names("KubevirtMachineTemplate"), []);
    await lab.sandbox.clearFaults();
    await running;
    assert.deepEqual(await lab.names("MachineDeployment"), ["acme-moving", "acme-old", "globex-md0"]);
  });

  test.step("stops only the pools that are new to a golden stuck on a 404, and names them and the URL", async () => {
    await lab.sandbox.setFault({ kind: "import-404", url: "v1.13.7" });
    const [moving, old] = [await templateOf("acme-moving"), await templateOf("acme-old")];
    fleet.catalog.images.push(golden("v1.13.7"));
    acme.nodeGroups = { old: on("v1.13.6", { diskSize: "30Gi" }), moving: on("v1.13.7"), added: on("v1.13.7") };
    globex.nodeGroups.md0.maxReplicas = 4;
    const { status, output } = await stack.write(fleet).pulumi("up", "--yes", "--continue-on-error");

    assert.notEqual(status, 0);
    for (const pool of ["moving", "added"]) {
      assert.match(
        output,
        new RegExp(`Pool ${pool} of tenant-acme/acme is held back.*https://factory.talos.dev/image/\\w+/v1.13.7/`),
      );
    }
    assert.equal(await templateOf("acme-moving"), moving);
    assert.equal(await deployment("acme-added"), undefined);
    assert.notEqual(await templateOf("acme-old"), old);
    assert.equal(await maxOf("globex-md0"), "4");
  });

  test.step("moves them once it is mended, and only warns the pools that already use a golden which fails", async () => {
    const moving = await templateOf("acme-moving");
    await lab.sandbox.clearFaults();
    await lab.sandbox.setFault({ kind: "import-failed", url: "v1.13.6" });
    const phase = async (version) => (await lab.get("DataVolume", "cozy-public", goldenNamed(version))).status.phase;
    await eventually(async () =>
      assert.deepEqual([await phase("v1.13.6"), await phase("v1.13.7")], ["Failed", "Succeeded"]),
    );
    globex.nodeGroups = { md0: on("v1.13.6", { maxReplicas: 6 }), late: on("v1.13.6") };
    const { status, output } = await stack.write(fleet).tryUp();

    assert.notEqual(status, 0);
    assert.match(output, /Pool late of tenant-globex\/globex is held back/);
    assert.match(output, /warning: Pool md0 of tenant-globex\/globex gets no new worker/);
    assert.equal(await maxOf("globex-md0"), "6");
    assert.notEqual(await templateOf("acme-moving"), moving);
    assert.ok(await deployment("acme-added"));
  });

  test.step("refuses in a preview a golden's real size, the default class, a missing namespace, and a new pool with no VM", async () => {
    const capacity = { status: { capacity: { storage: "8Gi" } } };
    await lab.patch("PersistentVolumeClaim", "cozy-public", goldenNamed("v1.13.7"), capacity, "status");
    const other = await lab.stack("other");
    const { status, output } = await other
      .write({
        platform,
        catalog: { managed: false, storageClass: "", images: [golden("v1.13.7")] },
        tenants: [
          {
            name: "second",
            namespace: "tenant-acme",
            nodeGroups: {
              small: on("v1.13.7", { diskSize: "7Gi" }),
              apart: on("v1.13.7", { storageClass: "local" }),
            },
          },
          {
            name: "third",
            namespace: "tenant-acme",
            nodeGroups: { gpu: on("v1.13.7", { instanceType: "gn1.xlarge", gpus: [{ name: "nvidia.com/L40S" }] }) },
          },
          { name: "lost", namespace: "tenant-nowhere" },
        ],
      })
      .pulumi("preview");
    assert.notEqual(status, 0);
    assert.match(output, /Pool small of tenant-acme\/second: The disk's 7Gi is less than its golden's 8Gi/);
    assert.match(output, /Pool apart of tenant-acme\/second: .*"local" differs from its golden's "replicated"/);
    assert.match(output, /error: Pool gpu of tenant-acme\/third: gpus: .* which has a GPU of its own/);
    assert.match(output, /"tenant-nowhere" does not exist\. Create it, or set platform\.createNamespaces/);
  });
});
