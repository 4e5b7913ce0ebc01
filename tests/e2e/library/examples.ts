import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { goldenNamed } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";
import { eventually, run } from "../support/run";
import { Stack } from "../support/stack";

export function examples(lab) {
  // Pulumi writes a stack's config beside Pulumi.yaml, so they run from a copy.
  before(() => {
    cpSync(join(projectRoot, "examples"), join(lab.dir, "examples"), { recursive: true });
    for (const name of ["dist", "node_modules"]) symlinkSync(join(projectRoot, name), join(lab.dir, name));
  });

  async function example(path, config, secrets = {}) {
    const stack = new Stack(join(lab.dir, "examples", path), "lab", {
      ...lab.sandbox.env,
      PULUMI_SKIP_CHECKPOINTS: "true",
    });
    const flags = (flag, values) => Object.entries(values).map(([key, value]) => `${flag}=${key}=${value}`);
    for (const args of [
      ["stack", "init", "lab"],
      ["config", "set-all", ...flags("--plaintext", config), ...flags("--secret", secrets)],
    ]) {
      const { status, output } = await run("pulumi", args, { cwd: stack.dir, env: stack.env });
      assert.equal(status, 0, output);
    }
    return stack;
  }

  const outputsOf = async (stack) => JSON.parse((await stack.pulumi("stack", "output", "--json")).stdout);

  async function templatesOf(namespace, name) {
    const { bootstrap, infrastructureRef } = (await lab.get("MachineDeployment", namespace, name)).spec.template.spec;
    const config = await lab.get("TalosConfigTemplate", namespace, bootstrap.configRef.name);
    const machine = await lab.get("KubevirtMachineTemplate", namespace, infrastructureRef.name);
    const [disk] = machine.spec.template.spec.virtualMachineTemplate.spec.dataVolumeTemplates;
    return { config: loadAll(config.spec.template.spec.data)[0], source: disk.spec.source };
  }

  it("tenant: its workers clone the golden and join, and its addons are released", async () => {
    const stack = await example("tenant", { context: lab.sandbox.context });
    await stack.up();
    assert.deepEqual(await outputsOf(stack), {
      endpoint: "https://shop.lab.example.org:443",
      kubeconfigSecret: "shop-admin-kubeconfig",
    });
    assert.deepEqual(await lab.names("MachineDeployment", "tenant-shop"), ["shop-batch", "shop-web"]);
    assert.equal((await templatesOf("tenant-shop", "shop-web")).source.pvc.name, goldenNamed());
    assert.ok((await lab.names("HelmRelease", "tenant-shop")).includes("shop-cert-manager"));
    await lab.settled("tenant-shop", "shop-web", 2);
  });

  it("extra-pool: its worker joins that tenant, and destroying the stack removes the pool alone", async () => {
    const stack = await example("extra-pool", { context: lab.sandbox.context });
    await stack.up();
    assert.deepEqual(await outputsOf(stack), { machineDeployment: "shop-gpu" });
    await lab.settled("tenant-shop", "shop-gpu", 1);
    const { config } = await templatesOf("tenant-shop", "shop-gpu");
    const shown = (await stack.state()) + stack.transcript;
    for (const secret of [config.machine.token, config.cluster.token, config.cluster.secret])
      assert.ok(!shown.includes(secret));

    const { status, output } = await stack.pulumi("destroy", "--yes", "--skip-preview");
    assert.equal(status, 0, output);
    assert.deepEqual(await lab.names("MachineDeployment", "tenant-shop"), ["shop-batch", "shop-web"]);
    await lab.settled("tenant-shop", "shop-web", 2);
  });

  it("shared-catalog: tenants of one stack clone the goldens of another", async () => {
    const config = { "kubernetes:context": lab.sandbox.context };
    const catalog = await example("shared-catalog/catalog", config);
    await catalog.up();
    const goldens = [goldenNamed("v1.13.6"), goldenNamed("v1.12.6")];
    assert.deepEqual(await outputsOf(catalog), { goldenNames: goldens });

    const tenants = await example("shared-catalog/tenants", config);
    await tenants.up();
    for (const [i, name] of ["blue", "green"].entries()) {
      const { source } = await templatesOf(`tenant-${name}`, `${name}-main`);
      assert.deepEqual(source.pvc, { namespace: "shared-images", name: goldens[i] });
      // The simulated CDI finishes a clone only if its source exists and the namespace may clone it.
      await eventually(async () => {
        const disks = await lab.list("DataVolume", `tenant-${name}`);
        assert.deepEqual(
          disks.map(({ status }) => status?.phase),
          ["Succeeded", "Succeeded"],
        );
      });
    }
    const { resources } = JSON.parse(await tenants.state()).deployment;
    assert.deepEqual(
      resources.filter(({ type }) => type.includes("DataVolume")),
      [],
    );
  });

  it("own-provider: the provider, the transform and both Outputs reach the tenant", async () => {
    const clusterSecret = "GivenByTheCallerGivenByTheCaller";
    const stack = await example(
      "own-provider",
      {},
      { clusterSecret, kubeconfig: readFileSync(lab.sandbox.kubeconfig, "utf8") },
    );
    // The environment names no cluster, so everything must go through the program's provider.
    stack.env.KUBECONFIG = join(lab.dir, "absent");
    // With its preview, in which the namespace does not exist and the resolver is unknown.
    const { status, output } = await stack.pulumi("up", "--yes", "--diff");
    assert.equal(status, 0, output.slice(-6000));

    const { config } = await templatesOf("team-data", "warehouse-main");
    assert.equal(config.cluster.secret, clusterSecret);
    assert.deepEqual(config.machine.network.nameservers, [
      (await lab.get("Service", "team-data", "resolver")).spec.clusterIP,
    ]);
    const state = await stack.state();
    for (const secret of [clusterSecret, config.machine.token].flatMap((text) => [text, btoa(text)]))
      assert.ok(!(state + stack.transcript).includes(secret));

    const inTenant = JSON.parse(state).deployment.resources.filter(({ urn }) => urn.includes("TenantCluster$"));
    const objects = inTenant.filter(({ type }) => type.startsWith("kubernetes:"));
    assert.ok(objects.length > 20);
    for (const { urn, provider, outputs } of objects) {
      assert.match(provider, /::management::/, urn);
      assert.equal(outputs.metadata.labels["example.org/cost-centre"], "data", urn);
    }
    // A transform passes each resource's options through the caller's code.
    const named = (suffix) => inTenant.find(({ urn }) => urn.endsWith(suffix));
    assert.deepEqual(named("/facts").resourceHooks.BeforeDelete, ["talos-fleet:management:teardown"]);
    assert.equal(named("/deletion-protection").protect, true);
    assert.equal(named("/main/machine").retainOnDelete, true);
    assert.deepEqual(await stack.changes(), []);
  });
}
