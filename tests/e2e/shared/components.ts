import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { loadAll } from "js-yaml";
import { check, goldenNamed, platform, poolFleet } from "../../support/fleets";
import { eventually } from "../support/run";
import { sequence } from "../support/sequence";

const seed = {
  token: "seed00.aaaabbbbccccdddd",
  bootstrapToken: "seed11.eeeeffffgggghhhh",
  clusterId: "SeededClusterIdSeededClusterId00",
  clusterSecret: "SeededSecretSeededSecretSeeded00",
};

export function components(lab) {
  const test = sequence();
  let owner;

  const program = (body) => `
    const k8s = require("@pulumi/kubernetes");
    const pulumi = require("@pulumi/pulumi");
    const fleet = require("pulumi-talos-fleet");
    const platform = ${JSON.stringify(platform)};
    // The environment names no cluster, so everything must go through this provider.
    const provider = new k8s.Provider("mine", { kubeconfig: require("fs").readFileSync(${JSON.stringify(lab.sandbox.kubeconfig)}, "utf8") });
    ${body}`;

  async function stackOf(name, body) {
    const stack = await lab.stack(name, { program: program(body) });
    stack.env.KUBECONFIG = `${lab.dir}/absent`;
    return stack;
  }

  const assembled = (values) => `
    const namespace = new k8s.core.v1.Namespace("own", { metadata: { name: "own" } }, { provider });
    const opts = { provider, dependsOn: namespace };
    const cluster = { name: "parts", namespace: "own" };
    const catalog = new fleet.GoldenImageCatalog("images", {}, { provider });
    const seed = ${JSON.stringify(values)};
    const secrets = new fleet.TalosSecrets("parts", { ...cluster, seed: { ...seed, token: pulumi.output(seed.token) } }, opts);
    const pki = new fleet.TalosPki("parts", cluster, opts);
    const controlPlane = new fleet.TenantControlPlane("parts", { ...cluster, platform, secrets, pki }, opts);
    exports.templates = new fleet.WorkerPool("parts", { name: "main", controlPlane, catalog }, opts).templateNames;`;

  async function machineConfigOf(pool) {
    const { spec } = await lab.get("MachineDeployment", "own", `parts-${pool}`);
    const template = await lab.get("TalosConfigTemplate", "own", spec.template.spec.bootstrap.configRef.name);
    return loadAll(template.spec.template.spec.data)[0];
  }

  test.step("make a tenant from single parts and seeded secrets, which a later seed does not displace", async () => {
    const stack = (owner = await stackOf("parts", assembled(seed)));
    const result = await stack.pulumi("up", "--yes", "--diff");
    assert.equal(result.status, 0, result.output.slice(-6000));

    const { machine, cluster } = await machineConfigOf("main");
    assert.deepEqual(
      { token: machine.token, bootstrapToken: cluster.token, clusterId: cluster.id, clusterSecret: cluster.secret },
      seed,
    );
    assert.equal(atob((await lab.get("Secret", "own", "parts-talos-secrets")).data.bootstrapTokenId), "seed11");
    assert.equal(machine.network.extraHostEntries[0].ip, (await lab.get("Service", "own", "parts")).spec.clusterIP);
    assert.equal(machine.ca.crt, (await lab.get("Secret", "own", "parts-talos-ca")).data["tls.crt"]);
    assert.match(JSON.stringify(await lab.list("KubevirtMachineTemplate", "own")), new RegExp(goldenNamed()));
    const shown = (await stack.state()) + stack.transcript;
    for (const value of Object.values(seed)) assert.ok(!shown.includes(value.slice(-16)));

    stack.setProgram(program(assembled({ ...seed, token: "other0.zzzzzzzzzzzzzzzz" })));
    await stack.up("--expect-no-changes");
  });

  test.step("hold a pool of another stack, if it dials the signer by address, until the signer's pods have been replaced", async () => {
    const pool = { name: "old", cluster: { name: "parts", namespace: "own" }, talos: { version: "v1.12.2" } };
    const stack = await stackOf("old", `new fleet.WorkerPool("old", ${JSON.stringify(pool)}, { provider });`);
    await lab.sandbox.setFault({ kind: "control-plane-stalls", namespace: "own" });
    const up = stack.up();
    await eventually(async () => assert.equal((await lab.get("Deployment", "own", "parts")).status.replicas, 4));
    assert.equal(await lab.get("MachineDeployment", "own", "parts-old"), undefined);
    await lab.sandbox.clearFaults();
    assert.match((await up).output, /restarts the control plane's pods once/);
    const { spec } = await lab.get("Certificate", "own", "parts-talos-tls-cert");
    assert.deepEqual(spec.ipAddresses, [(await machineConfigOf("old")).machine.network.extraHostEntries[0].ip]);
    assert.deepEqual(await owner.changes("--refresh"), []);
  });

  test.step("add a pool to a cluster that another stack owns, but not under the name of one of its pools", async () => {
    const pool = (name) =>
      `new fleet.WorkerPool("${name}", { name: "${name}", cluster: { name: "parts", namespace: "own" } }, { provider });`;
    const stack = await stackOf("guest", pool("extra") + pool("main"));
    const { status, output } = await stack.tryUp();
    assert.notEqual(status, 0);
    assert.match(output, /MachineDeployment own\/parts-main exists and belongs to talos-fleet\/parts/);
    const { bootstrap, infrastructureRef } = (await lab.get("MachineDeployment", "own", "parts-main")).spec.template
      .spec;
    for (const { kind, name } of [bootstrap.configRef, infrastructureRef]) {
      const template = await lab.get(kind, "own", name);
      assert.equal(template.metadata.annotations["talos-fleet/owner"], "talos-fleet/parts");
    }
    assert.deepEqual(await machineConfigOf("extra"), await machineConfigOf("main"));
    assert.ok(!(await stack.state()).includes(seed.clusterSecret));
  });

  it("refuse bad arguments in the loader's words, all at once, with no stack trace and no resource", async () => {
    const pool = { diskSize: "20GB", minReplicas: 3, maxReplicas: 2, instancetype: "u1.large" };
    const args = JSON.stringify({ ...poolFleet(pool).tenants[0], platform, seed: { token: "not-a-token-at-all" } });
    const stack = await stackOf(
      "bad",
      `new fleet.TenantCluster("acme", { ...${args}, host: pulumi.output("a.test"), version: pulumi.output("v1.35") }, { provider });`,
    );
    const { status, output } = await stack.tryUp();

    assert.notEqual(status, 0);
    const { problems } = check(poolFleet(pool));
    assert.equal(problems.length, 3);
    for (const { path, message } of problems)
      assert.ok(output.includes(`${path.replace("tenants[0].", "")}: ${message}`), output);
    assert.match(output, /version: This is an Output/);
    assert.match(output, /seed\.token: The value is malformed/);
    assert.doesNotMatch(output, /not-a-token-at-all|\n\s+at .*\.js/);
    assert.doesNotMatch(await stack.state(), /talos-fleet:index/);
  });

  it("plan says which arguments are unknown, with both policy packs", async () => {
    const stack = await stackOf(
      "unknowns",
      `const random = require(require.resolve("@pulumi/random", { paths: [require.resolve("pulumi-talos-fleet")] }));
       const coming = pulumi.unsecret(new random.RandomPassword("coming", { length: 8 }).result);
       const nodeGroups = { web: { maxReplicas: coming.length } };
       const addons = { velero: { enabled: true, valuesOverride: { velero: { bucket: coming } } } };
       new fleet.TenantCluster("late", { name: "late", namespace: coming, platform, nodeGroups, addons }, { provider });`,
    );
    rmSync(stack.fleetDir, { recursive: true });
    const { status, stdout, output } = await stack.cli("plan", "--stack", stack.name, "--json", "--as-of=2099-01-01");
    assert.equal(status, 0, output);
    const { tenants, problems, endDates } = JSON.parse(stdout);
    assert.ok(endDates.some(({ kind, tenants }) => kind === "kubernetes" && tenants.includes("not-yet-known/late")));
    assert.deepEqual(
      tenants.map(({ tenant, action }) => [tenant, action]),
      [["not-yet-known/late", "created"]],
    );
    assert.deepEqual(
      problems.flatMap(({ message }) => /^warning: (\S+): .*unknown until the update/.exec(message)?.[1] ?? []),
      ["addons.velero.valuesOverride.velero.bucket", "namespace", "nodeGroups.web.maxReplicas"],
    );
  });

  it("the fleet program refuses bad files with their lines, and touches nothing", async () => {
    const stack = await lab.stack("files");
    const { status, output } = await stack
      .write(poolFleet({ diskSize: "20GB" }, { catalog: { storage: "1Gi" } }))
      .tryUp();
    assert.notEqual(status, 0);
    assert.match(output, /stacks\/files\/fleet\.yaml:7: error: catalog\.storage: 1Gi is too small/);
    assert.match(output, /stacks\/files\/fleet\.yaml:13: error: tenants\[0\]\.nodeGroups\.md0\.diskSize: .*Write 20Gi/);
    assert.doesNotMatch(output, /\n\s+at .*\.js/);
    assert.doesNotMatch(await stack.state(), /talos-fleet:index|kubernetes:/);
  });
}
