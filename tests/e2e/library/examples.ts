import assert from "node:assert/strict";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { goldenNamed, poolFleet } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";
import { eventually, run } from "../support/run";
import { sequence } from "../support/sequence";
import { Stack } from "../support/stack";

/** The own-provider example, then a user of its endpoint, and a fleet that is given resource options. */
const largerProgram = `
  const k8s = require("@pulumi/kubernetes");
  const pulumi = require("@pulumi/pulumi");
  const { endpoint } = require("../../dist/examples/own-provider/index.js");
  const { deployFleet, requireFleet } = require(${JSON.stringify(join(projectRoot, "dist/components"))});
  new pulumi.Stash("uses-endpoint", { input: endpoint });

  const kubeconfig = new pulumi.Config().requireSecret("kubeconfig");
  const provider = new k8s.Provider("fleet", { kubeconfig, upsertExistingObjects: true });
  const parent = new pulumi.ComponentResource("test:index:Site", "site");
  const retain = ({ type, props, opts }) =>
    type.endsWith(":MachineHealthCheck") ? { props, opts: { ...opts, retainOnDelete: true } } : undefined;
  deployFleet(requireFleet(__dirname + "/fleet.yaml"), provider, { parent, transforms: [retain] });`;

export function examples(lab) {
  // Pulumi writes a stack's config beside Pulumi.yaml, so they run from a copy.
  before(() => {
    cpSync(join(projectRoot, "examples"), join(lab.dir, "examples"), { recursive: true });
    for (const name of ["dist", "node_modules"]) symlinkSync(join(projectRoot, name), join(lab.dir, name));
  });

  const stacks = [];
  // Without it, providers from 4.29 on create client-side. The sandbox's is older, so only state can show it.
  afterEach("each provider applies server-side", async () => {
    for (const stack of stacks.splice(0)) {
      const { resources = [] } = JSON.parse(await stack.state()).deployment;
      for (const { type, urn, inputs } of resources)
        if (type === "pulumi:providers:kubernetes") assert.equal(String(inputs.upsertExistingObjects), "true", urn);
    }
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
    stacks.push(stack);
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

  const test = sequence();

  test.step("tenant: its workers clone the golden and join, and its addons are released", async () => {
    const stack = await example("tenant", { context: lab.sandbox.context });
    await stack.up();
    assert.deepEqual(await outputsOf(stack), {
      endpoint: "https://shop.shop.example.org:443",
      kubeconfigSecret: "shop-admin-kubeconfig",
    });
    assert.deepEqual(await lab.names("MachineDeployment", "tenant-shop"), ["shop-batch", "shop-web"]);
    assert.equal((await templatesOf("tenant-shop", "shop-web")).source.pvc.name, goldenNamed());
    assert.ok((await lab.names("HelmRelease", "tenant-shop")).includes("shop-cert-manager"));
    await lab.settled("tenant-shop", "shop-web", 2);
  });

  test.step("extra-pool: its worker joins that tenant, and destroying the stack removes the pool alone", async () => {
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

  test.step("inside-tenant: it installs through the tenant's kubeconfig, and state has no key in clear", async () => {
    const stack = await example("inside-tenant", { context: lab.sandbox.context });
    // In the preview the namespace, which Pulumi names, and the kubeconfig are both still to come.
    const { status, output } = await stack.pulumi("up", "--yes");
    assert.equal(status, 0, output.slice(-6000));
    const whole = await stack.state("--show-secrets");
    const { resources } = JSON.parse(whole).deployment;
    const { outputs } = resources.find(({ urn }) => urn.endsWith("::tenant"));
    const kubeconfig = JSON.parse(outputs.kubeconfig.plaintext);
    writeFileSync(join(stack.dir, "kubeconfig"), kubeconfig);
    const quota = await lab.kubectl(["--kubeconfig", join(stack.dir, "kubeconfig"), "get", "quota", "-n", "apps"]);
    assert.match(quota.stdout, /^apps /m, quota.output);
    assert.equal(await lab.get("Namespace", undefined, "apps"), undefined);

    const clientKey = JSON.parse(kubeconfig).users[0].user["client-key-data"];
    assert.ok(!((await stack.state()) + stack.transcript).includes(clientKey));
    const { namespace } = resources.find(({ type }) => type.endsWith(":Cluster")).outputs.metadata;
    const [ca, talosCa] = await Promise.all(
      ["lab-ca", "lab-talos-ca"].map((name) => lab.get("Secret", namespace, name)),
    );
    for (const key of [ca.data["ca.key"], talosCa.data["tls.key"]])
      for (const form of [key, atob(key).split("\n")[1]]) assert.ok(!whole.includes(form));
    assert.deepEqual(await stack.changes(), []);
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

  it("own-provider: the provider, the transform and the Outputs reach the tenant", async () => {
    const clusterSecret = "GivenByTheCallerGivenByTheCaller";
    const probeKey = "OnlyForTheProbe";
    const stack = await example(
      "own-provider",
      {},
      { clusterSecret, probeKey, kubeconfig: readFileSync(lab.sandbox.kubeconfig, "utf8") },
    );
    const project = join(stack.dir, "Pulumi.yaml");
    writeFileSync(project, readFileSync(project, "utf8").replace(/^main: .*/m, "main: larger.js"));
    writeFileSync(join(stack.dir, "larger.js"), largerProgram);
    const fleet = poolFleet({}, { platform: { createNamespaces: true } }, { name: "sited", namespace: "team-sited" });
    writeFileSync(join(stack.dir, "fleet.yaml"), toYaml(fleet));
    // The environment names no cluster, so everything must go through the program's provider.
    stack.env.KUBECONFIG = join(lab.dir, "absent");
    // With its preview, in which the namespace does not exist and the resolver is unknown.
    const { status, output } = await stack.pulumi("up", "--yes", "--diff");
    assert.equal(status, 0, output.slice(-6000));

    const { config } = await templatesOf("team-data", "warehouse-main");
    assert.equal(config.cluster.secret, clusterSecret);
    const dns = (await lab.get("Service", "team-data", "resolver")).spec.clusterIP;
    assert.deepEqual(config.machine.network.nameservers, [dns]);
    const probe = await lab.get("HelmRelease", "team-data", "warehouse-addon-probe");
    assert.deepEqual(probe.spec.values, { dns, apiKey: probeKey });
    const state = await stack.state();
    for (const secret of [clusterSecret, probeKey, config.machine.token].flatMap((text) => [text, btoa(text)]))
      assert.ok(!(state + stack.transcript).includes(secret));

    const { resources } = JSON.parse(state).deployment;
    const inTenant = resources.filter(({ urn }) => urn.includes("::talos-fleet:index:TenantCluster$"));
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

    const [preview] = output.split(/^Updating /m);
    assert.notEqual(preview, output);
    assert.match(preview, /::uses-endpoint\]\s+input\s*: "https:\/\/warehouse\./);
    const { dependencies } = resources.find(({ urn }) => urn.endsWith("::uses-endpoint"));
    assert.deepEqual(dependencies, [inTenant.find(({ type }) => type.endsWith(":KamajiControlPlane")).urn]);

    const check = resources.find(({ urn }) => /::test:index:Site\$.*:MachineHealthCheck::team-sited\//.test(urn));
    assert.match(check.provider, /::fleet::/);
    assert.equal(check.retainOnDelete, true);
    assert.deepEqual(check.resourceHooks.BeforeDelete, [
      "talos-fleet:fleet:leaving",
      "talos-fleet:protected",
      "talos-fleet:fleet:pool",
    ]);
    assert.deepEqual(await stack.changes(), []);
  });
}
