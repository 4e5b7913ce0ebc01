import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { KubeconfigTransport } from "../../../components/live/transport";
import { serve } from "../../operations/support/api-server";
import { golden, goldenNamed, platform as basePlatform } from "../../support/fleets";
import { assertIsSaving, killWhen, whileRunning } from "../recovery/killing";
import { killTree, stallWritesTo } from "../support/processes";
import { eventually } from "../support/run";
import { sequence } from "../support/sequence";
import { lean } from "../support/stack";

const namespace = "slips";
const worker = { minReplicas: 1, osImage: { factory: {} } };

/** One tenant goes through every slip, in a fleet and then in a program. */
export function accidents(lab) {
  const test = sequence();
  const platform = { ...basePlatform, createNamespaces: true };
  const catalog = { namespace, images: [golden("v1.13.2")] };
  const tenant = (nodeGroups, more = {}) => ({ name: "acme", namespace, nodeGroups, ...more });
  let stack;

  const write = (tenants, more = {}) => stack.write({ platform: { ...platform, ...more }, catalog, tenants });
  const cli = (command, ...flags) => stack.cli(command, "--stack", stack.name, "--json", ...flags);
  const withoutPacks = (command) => cli(command, "--packs", "none", "--no-doctor");
  const errorsOf = ({ problems }) => problems.flatMap(({ severity, message }) => (severity === "error" ? message : []));
  const inBackend = (file) =>
    join(fileURLToPath(stack.env.PULUMI_BACKEND_URL), ".pulumi", "stacks", "talos-fleet", file);
  const pools = () => lab.names("MachineDeployment", namespace);
  const resources = async () => JSON.parse(await stack.state()).deployment.resources;

  async function inventory() {
    const kinds = ["Cluster", "MachineDeployment", "MachineHealthCheck", "Deployment", "Secret", "Role", "HelmRelease"];
    const lists = await Promise.all(kinds.map((kind) => lab.list(kind, namespace, { "talos-fleet/tenant": "acme" })));
    return lists.flat().flatMap(({ kind, metadata }) => (metadata.deletionTimestamp ? [] : `${kind} ${metadata.name}`));
  }

  async function refused(attempt, reason) {
    const before = await inventory();
    const { status, output } = await attempt();
    assert.notEqual(status, 0, output.slice(-6000));
    assert.match(output, reason);
    const after = await inventory();
    assert.deepEqual(
      before.filter((object) => !after.includes(object)),
      [],
    );
  }

  /** Leaves in state only the delete hooks that release 0.1.0 had. */
  async function keepHooks(wanted) {
    const state = JSON.parse(await stack.state());
    for (const { resourceHooks: hooks } of state.deployment.resources)
      if (hooks?.BeforeDelete) hooks.BeforeDelete = hooks.BeforeDelete.filter((name) => wanted.test(name));
    assert.doesNotMatch(JSON.stringify(state), /:(protected-)?pool"/);
    writeFileSync(join(stack.dir, "state.json"), JSON.stringify(state));
    assert.equal((await stack.pulumi("stack", "import", "--file", "state.json")).status, 0);
  }

  before(async () => (stack = await lab.stack("slips")));

  test.step("turn a second command away from a first up, and name its holder", async () => {
    await lab.sandbox.setFault({ kind: "import-held", namespace });
    write([tenant({ web: worker, stuck: { osImage: { builtin: { version: "v1.13.2" } } } })]);
    stack.env.PULUMI_SKIP_CHECKPOINTS = "false";
    const first = withoutPacks("up");
    stack.env.PULUMI_SKIP_CHECKPOINTS = "true";
    try {
      await whileRunning(first, async () => assert.ok(await lab.get("MachineHealthCheck", namespace, "acme-web")));
      const holder = `${userInfo().username} has been running \`talos-fleet up\` on .* \\(pid ${first.child.pid}\\) since 2`;
      const byContext = stack.cli("prune", "--context", lab.sandbox.context);
      for (const { status, stderr } of await Promise.all([withoutPacks("up"), cli("move", "--yes"), byContext])) {
        assert.equal(status, 2, stderr);
        assert.match(stderr, new RegExp(`talos-fleet/slips is locked: ${holder}`));
      }
    } finally {
      await killTree(first);
    }
  });

  test.step("get past that up's kill and an empty .attrs, and refuse to delete the half-made tenant", async () => {
    const attrs = inBackend("slips.json.attrs");
    writeFileSync(attrs, "");
    assert.match((await stack.pulumi("stack", "export")).output, /failed to load checkpoint: EOF/);
    write([]);
    const { status, stdout, output } = await withoutPacks("up");
    assert.equal(status, 1, output);
    assert.match(
      errorsOf(JSON.parse(stdout).plan).join("\n"),
      /^Tenant acme is protected.*deletionProtection: false.*$/,
    );
    assert.ok(!existsSync(attrs));
    assert.deepEqual(await lab.list("Lease", "default"), []);
  });

  test.step("delete nothing of that tenant under plain Pulumi either", async () => {
    assert.equal((await stack.pulumi("cancel", "--yes")).status, 0);
    const objects = async () => (await resources()).filter(({ type }) => /^kubernetes:.*(?<!Patch)$/.test(type)).length;
    const before = await objects();
    assert.doesNotMatch(await stack.state(), /deletion-protection/);
    await refused(() => stack.tryUp(), /Tenant acme is protected/);
    write([tenant({ web: worker })]);
    const destroy = ["destroy", "--yes", "--skip-preview", "--continue-on-error", "--run-program"];
    await refused(() => stack.pulumi(...destroy), /Tenant acme is protected/);
    assert.equal(await objects(), before);
  });

  test.step("keep a misspelt only pool, in state with the hooks of 0.1.0", async () => {
    await lab.sandbox.clearFaults("import-held");
    await stack.up();
    await keepHooks(/:(leaving|teardown)$/);
    write([tenant({ wbe: worker })]);
    await refused(() => stack.tryUp(), /Pool web of slips\/acme is not deleted.*none of its workers.*put web back/);
  });

  test.step("show in a plan that a pool beside another is protected", async () => {
    write([tenant({ wbe: worker })], { protectPools: true });
    const { status, stdout, output } = await withoutPacks("plan");
    assert.equal(status, 1, output);
    const plan = JSON.parse(stdout);
    assert.match(errorsOf(plan).join("\n"), /^Pool web of slips\/acme .*protectPools is set.*maxReplicas: 0.*$/);
    assert.equal(plan.totals.pools.deleted, 1);
  });

  const mounting = (...names) => ({
    controlPlane: { apiServer: { extraVolumes: names.map((name) => ({ name, secret: { secretName: name } })) } },
  });
  const mounted = mounting("bolt-ca");

  test.step("delete that pool once it has been emptied", async () => {
    const emptied = { ...worker, minReplicas: 0, maxReplicas: 0 };
    await write([tenant({ wbe: worker, web: emptied }, mounted)], { protectPools: true }).up();
    await write([tenant({ wbe: worker }, mounted)], { protectPools: true }).up();
    assert.deepEqual(await pools(), ["acme-wbe"]);
  });

  test.step("refuse a new mount of a neighbour's keys and a neighbour whose keys are awaited, but not a mount that runs", async () => {
    const metadata = { name: "bolt", namespace };
    const more = { controlPlane: { ...mounting("bolt-ca", "bolt-sa-certificate").controlPlane, replicas: 3 } };
    const bolt = { ...metadata, nodeGroups: { md0: { osImage: { factory: {} } } } };
    const { status, output } = await write([tenant({ wbe: worker }, more), bolt]).pulumi("preview");
    assert.notEqual(status, 0);
    const errors = output.match(/error: Tenant .*/g).join("\n");
    assert.match(errors, /slips\/acme: Secret "bolt-sa-certificate" holds the keys of tenant slips\/bolt/);
    assert.match(errors, /slips\/bolt would keep keys in Secret "bolt-ca", which the control plane slips\/acme mounts/);
    assert.doesNotMatch(errors, /"bolt-ca" holds/);
    assert.match(output, /warning: .*"bolt-ca" holds the keys/);
  });

  test.step("keep a program's pool too, with its hook in state and without", async () => {
    const declare = (nodeGroups) =>
      stack.setProgram(`${lean}
        const { TenantCluster } = require("pulumi-talos-fleet");
        const k8s = require("@pulumi/kubernetes");
        const config = new (require("@pulumi/pulumi").Config)();
        const [context, kubeconfig] = [config.get("context"), config.get("kubeconfig")];
        const settings = { enableSecretMutable: true, enableConfigMapMutable: true, upsertExistingObjects: true };
        const provider = new k8s.Provider("management", { ...settings, context, kubeconfig, clusterIdentifier: "talos-fleet" });
        const args = ${JSON.stringify({ ...tenant(nodeGroups, mounted), platform })};
        new TenantCluster("slips/acme", args, { providers: [provider] });`);
    await keepHooks(/:teardown$/);
    declare({ web: worker });
    await refused(() => stack.pulumi("preview"), /Pool wbe of slips\/acme is not deleted.*none of its workers/);

    declare({ wbe: worker });
    await stack.up();
    declare({ web: worker });
    await refused(() => stack.tryUp(), /before hook "talos-fleet:management:pool" failed: Pool wbe of slips\/acme/);
  });

  test.step("finish a prune that was killed between a golden and its grant", async () => {
    stack.write({ platform, tenants: [tenant({ wbe: worker })] });
    const name = goldenNamed("v1.13.2");
    const left = async () => {
      const lists = ["DataVolume", "RoleBinding", "Role"].map((kind) => lab.list(kind, namespace));
      const ofGolden = (await Promise.all(lists))
        .flat()
        .filter(({ metadata }) => metadata.labels?.["talos-fleet/golden"]);
      return ofGolden.map(({ kind }) => kind);
    };
    // The relay kills the command in place of passing that request on.
    const server = new KubeconfigTransport(() => ({ kubeconfig: lab.sandbox.kubeconfig }));
    const isFatal = ({ method, path }) => method === "DELETE" && /\/role(binding)?s\//.test(path);
    const send = (request) =>
      isFatal(request) ? killTree(killed).then(() => ({ status: 503 })) : server.send(request);
    const relay = await serve({ send }, lab.sandbox.context);
    writeFileSync(join(stack.dir, "relay.yaml"), relay.kubeconfig);
    const killed = cli("prune", name, "--kubeconfig", join(stack.dir, "relay.yaml"));
    const { status, output } = await killed.finally(relay.close);
    assert.equal(status, null, output);
    await eventually(async () => assert.deepEqual(await left(), ["RoleBinding", "Role"]));

    const again = await cli("prune", name);
    assert.equal(again.status, 0, again.output);
    assert.deepEqual(JSON.parse(again.stdout).removed, [{ kind: "Golden", namespace, name }]);
    assert.deepEqual(await left(), []);
  });

  test.step("finish a move that was killed between its two writes, with every saved value", async () => {
    const savedIn = async (holder) => {
      const { resources = [] } = JSON.parse(await holder.state("--show-secrets")).deployment;
      const stashes = resources.filter(({ type }) => type.endsWith(":Stash"));
      return Object.fromEntries(stashes.map(({ urn, outputs }) => [urn.split("::").at(-1), outputs.output]));
    };
    const saved = await savedIn(stack);
    // Pulumi writes the new stack, and then a backup of the old one before it touches that.
    const unstall = stallWritesTo(inBackend("slips.json.bak.attrs"));
    const killed = cli("move", "acme", "--to", "b", "--yes");
    const isBetween = () => {
      assert.match(readFileSync(inBackend("slips.shard-b.json"), "utf8"), /slips\/acme\/facts/);
      assertIsSaving(inBackend("slips.json"));
    };
    await killWhen(killed, () => whileRunning(killed, isBetween)).finally(unstall);
    assert.deepEqual(await savedIn(stack), saved);

    const { status, stdout, output } = await cli("move", "--yes");
    assert.equal(status, 0, output);
    assert.deepEqual(JSON.parse(stdout).spareCopies, [{ tenant: "slips/acme", stack: "slips" }]);
    assert.deepEqual([await savedIn(stack), await savedIn(stack.shard("b"))], [{}, saved]);
    assert.equal((await lab.get("Cluster", namespace, "acme")).metadata.annotations["talos-fleet/shard"], "b");
  });
}
