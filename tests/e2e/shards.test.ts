import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { parseStackName } from "../../components/model/shards/assignment";
import { golden, platform } from "../support/fleets";
import { describeWith } from "../support/shared-data";
import { useLab } from "./support/lab";
import { eventually, run } from "./support/run";
import { sequence } from "./support/sequence";

const namespace = "tenant-shared";
const pool = { minReplicas: 1, maxReplicas: 2, osImage: { builtin: {} } };
const encrypted = { encryption: { mode: "Encrypt" } };

describe("a sharded fleet", function () {
  const lab = useLab(this);
  const test = sequence();
  let root;
  let identity;

  const tenant = (name, more = {}) => root.write({ tenants: [{ name, namespace, ...more }] }, `${name}.yaml`);
  /** Most steps leave the packs out, which saves time. */
  async function cli(status, command, ...flags) {
    const packs = ["plan", "up", "shards"].includes(command) && !flags.includes("--packs") ? ["--packs", "none"] : [];
    const result = await root.cli(command, "--stack", "lab", "--json", ...packs, ...flags);
    assert.equal(result.status, status, result.output.slice(-6000));
    return JSON.parse(result.stdout);
  }
  const shortly = (stack) => parseStackName(stack).shard ?? "root";
  const affected = async (...flags) => (await cli(0, "shards", ...flags)).batches.flat().map(shortly);
  const errors = ({ problems }) =>
    problems.flatMap(({ severity, subject, message }) => (severity === "error" ? `${subject}: ${message}` : []));
  const holds = async (stack, name) => (await stack.state()).includes(`::${namespace}/${name}/facts"`);
  /** What a roll, a new secret or a deletion would change. */
  const identityOf = async (name) => ({
    cluster: (await lab.get("Cluster", namespace, name)).metadata.uid,
    secret: (await lab.get("Secret", namespace, `${name}-talos-secrets`)).data,
    key: (await lab.get("Secret", namespace, `${name}-at-rest-key`))?.data,
    sets: await lab.names("MachineSet", namespace, { "cluster.x-k8s.io/cluster-name": name }),
    objects: await lab.names("Secret", namespace, { "talos-fleet/tenant": name }),
  });

  before(async () => {
    root = await lab.stack("lab");
    // Outside the fleet's folder, as what environments share would be.
    const classes = {
      base: { deletionProtection: false, nodeGroups: { md0: pool } },
      own: { class: "base", ring: "early" },
    };
    root.write({ classes, catalog: { images: [golden()] } }, "../../common.yaml");
    root.write({
      include: ["../../common.yaml"],
      platform: { ...platform, createNamespaces: true, protectPools: true, defaultClass: "base" },
    });
  });

  test.step("creates its stacks, and applies one plan with the mandatory pack in each", async () => {
    tenant("acme");
    tenant("bolt", { shard: "b", class: "own", ...encrypted });
    const { plan, succeeded } = await cli(0, "up", "--packs", "invariants");
    assert.ok(succeeded);
    assert.deepEqual(
      plan.stacks.map(({ stack }) => stack),
      ["lab", "lab.shard-b"],
    );
    assert.deepEqual([plan.goldens.length, plan.totals.pools.created], [1, 2]);
    assert.deepEqual([await holds(root, "bolt"), await holds(root.shard("b"), "bolt")], [false, true]);
    assert.deepEqual(readdirSync(join(root.dir, "stacks")).sort(), ["Pulumi.lab.yaml", "lab"]);
    await eventually(async () => assert.equal((await lab.names("Machine", namespace)).length, 2));
    identity = { acme: await identityOf("acme"), bolt: await identityOf("bolt") };
    assert.ok(identity.bolt.key);
  });

  test.step("skips a stack only while its files, policies and code are as applied", async () => {
    const now = () => affected("--packs", "invariants");
    const after = async (file, edit) => {
      const before = readFileSync(file, "utf8");
      writeFileSync(file, edit(before));
      return now().finally(() => writeFileSync(file, before));
    };
    const plan = await cli(0, "plan", "--packs", "invariants");
    assert.deepEqual([plan.stacks, plan.stackCount, plan.steps], [[], 2, []]);
    const edit = (from, to) => (text) => text.replace(from, to);
    assert.deepEqual(await after(join(root.dir, "common.yaml"), edit("ring: early", "version: v1.34")), ["b"]);
    assert.deepEqual(await after(join(root.fleetDir, "fleet.yaml"), edit("lab.example", "new.example")), ["root", "b"]);
    assert.deepEqual(await after(join(root.dir, "index.js"), (text) => `${text}\n// edited`), ["root", "b"]);
    assert.deepEqual(await affected("--packs", "invariants,production"), ["root", "b"]);
    assert.deepEqual(await now(), []);
  });

  test.step("neither deletes nor remakes an unprotected tenant whose shard is only edited", async () => {
    tenant("acme", { shard: "b" });
    for (const stack of [root, root.shard("b")]) {
      const { status, output } = await stack.tryUp();
      assert.notEqual(status, 0);
      assert.match(
        output,
        /tenant-shared\/acme is in stack lab, but the fleet assigns it to lab\.shard-b.*talos-fleet move/,
      );
    }
    assert.deepEqual(await identityOf("acme"), identity.acme);
    const plan = await cli(1, "plan", "--only", "lab");
    assert.match(errors(plan).join(), /talos-fleet move/);
    assert.equal(plan.id, undefined);

    // Plain Pulumi has written both states, which counts even with the files as they were.
    tenant("acme");
    assert.deepEqual(await affected("--packs", "invariants"), ["root", "b"]);
    tenant("acme", { shard: "b" });
  });

  test.step("moves a tenant out of the root with no change", async () => {
    const before = await root.state();
    const dry = await cli(0, "move", "--dry-run");
    assert.deepEqual(dry.moves, [{ tenant: `${namespace}/acme`, from: "lab", to: "lab.shard-b" }]);
    assert.equal(await root.state(), before);
    await cli(0, "move", "--yes");
    assert.deepEqual([await holds(root, "acme"), await holds(root.shard("b"), "acme")], [false, true]);

    const moved = await cli(0, "move", "bolt", "--to", "c", "--yes");
    assert.deepEqual(moved.moves, [{ tenant: `${namespace}/bolt`, from: "lab.shard-b", to: "lab.shard-c" }]);
    assert.match(readFileSync(join(root.fleetDir, "bolt.yaml"), "utf8"), /shard: c/);
    assert.equal((await lab.get("Cluster", namespace, "bolt")).metadata.annotations["talos-fleet/shard"], "c");

    const plan = await cli(0, "plan", "--record", "--only", "lab.shard-b,lab.shard-c");
    assert.deepEqual([plan.stacks.length, plan.steps], [2, []]);
    assert.deepEqual(await affected(), ["root"]);
    assert.deepEqual({ acme: await identityOf("acme"), bolt: await identityOf("bolt") }, identity);
    assert.ok(!(await root.shard("c").state()).includes(atob(identity.bolt.secret.clusterSecret)));
  });

  test.step("does not skip a stack whose signer has a renewed certificate", async () => {
    const certificate = { namespace, name: "bolt-talos-tls-cert" };
    await lab.live.delete(lab.kinds.Secret, certificate);
    await eventually(async () =>
      assert.equal((await lab.live.get(lab.kinds.Certificate, certificate)).status.revision, 2),
    );
    assert.deepEqual(await affected(), ["root", "c"]);
  });

  test.step("holds the whole fleet to one limit and one ID", async () => {
    const larger = { nodeGroups: { md0: { ...pool, diskSize: "30Gi" } } };
    tenant("acme", { shard: "b", ...larger });
    tenant("bolt", { shard: "c", ...larger, ...encrypted });
    const { applied, plan } = await cli(1, "up", "--max-replaced", "1", "--only", "lab.shard-b,lab.shard-c");
    assert.deepEqual([applied, plan.totals.replacedVms], [false, 2]);
    assert.match(errors(plan).join(), /replaces 2 VMs, and the limit is 1/);

    const saved = join(lab.dir, "part.json");
    writeFileSync(saved, JSON.stringify(plan));
    assert.equal((await cli(1, "plan", "--only", "lab.shard-b,lab.shard-c", "--merge", saved)).id, plan.id);
  });

  test.step("empties a shard that has lost its tenants, while another stack is refused", async () => {
    tenant("acme", { shard: "b", network: { pods: "10.200.0.0/16" } });
    root.remove("bolt.yaml");
    const update = await cli(1, "up", "--only", (await cli(0, "shards")).batches[0].slice(1).join());
    assert.match(errors(update.plan).join(), /lab\.shard-b: .*network\.pods/s);
    assert.deepEqual([update.applied, update.succeeded], [true, false]);
    assert.equal(await lab.get("Cluster", namespace, "bolt"), undefined);
    assert.deepEqual(await identityOf("acme"), identity.acme);
    assert.deepEqual(await affected(), ["root", "b"]);
  });

  test.step("runs the mandatory pack and its catalog from the environment that it gives the operator", async () => {
    tenant("acme", { shard: "b" });
    const [policy, ...stacks] = await cli(0, "operator", "--repo", "https://git.example.org/fleet", "--branch", "main");
    const { envRefs } = stacks.find(({ spec }) => spec.stack === "lab.shard-b").spec;
    const mounted = join(lab.dir, "invariants.json");
    const env = {
      PULUMI_OPTION_POLICY_PACK: envRefs.PULUMI_OPTION_POLICY_PACK.literal.value,
      PULUMI_OPTION_CONFIG_FILE: envRefs.PULUMI_OPTION_CONFIG_FILE.literal.value,
      PULUMI_OPTION_POLICY_PACK_CONFIG: mounted,
    };
    assert.ok(existsSync(join(root.dir, env.PULUMI_OPTION_POLICY_PACK, "PulumiPolicy.yaml")));
    // The pack passed with this catalog in the first test. Another golden in its place shows that it is read.
    writeFileSync(mounted, policy.data["invariants.json"].replaceAll("v1.13.6", "v1.13.7"));
    const { status, output } = await root.shard("b", env).pulumi("preview");
    assert.notEqual(status, 0);
    assert.match(output, /golden-in-catalog[^]*among the 1 that the policy config lists/);
  });

  test.step("gives the operator's pods a command that removes their own stale lock, and no other", async () => {
    const [, ...stacks] = await cli(0, "operator", "--repo", "https://git.example.org/fleet", "--branch", "main");
    const { spec } = stacks.find(({ spec }) => spec.stack === "lab.shard-b");
    assert.equal(spec.workspaceTemplate.spec.resources.requests.memory, "1088Mi");
    const [program, ...args] =
      spec.workspaceTemplate.spec.podTemplate.spec.containers[0].lifecycle.postStart.exec.command;
    const env = Object.fromEntries(Object.entries(spec.envRefs).map(([name, { literal }]) => [name, literal.value]));
    const shard = root.shard("b", env);
    const folder = join(
      fileURLToPath(root.env.PULUMI_BACKEND_URL),
      ".pulumi/locks/organization/talos-fleet",
      shard.name,
    );
    async function leftOf(...hosts) {
      mkdirSync(folder, { recursive: true });
      for (const [i, host] of hosts.entries()) {
        const lock = { pid: 7, username: "pulumi", hostname: host, timestamp: new Date() };
        writeFileSync(join(folder, `${i}.json`), JSON.stringify(lock));
      }
      const { status, output } = await run(program, args, { cwd: shard.dir, env: shard.env });
      assert.equal(status, 0, output);
      const left = existsSync(folder) ? readdirSync(folder) : [];
      rmSync(folder, { recursive: true, force: true });
      return left.length;
    }
    const state = await shard.state();
    assert.equal(await leftOf(hostname()), 0);
    assert.equal(await leftOf(`${hostname()}-other`), 1);
    assert.equal(await leftOf(hostname(), "laptop"), 2);
    assert.equal(await leftOf(), 0);
    assert.equal(await shard.state(), state);
  });

  describeWith("crds-stock", "the operator's resources", (folder) => {
    test.step("pass the API server's strict check against the real CRD", async () => {
      const installed = await lab.kubectl(["apply", "--server-side", "-f", join(folder, "stacks.pulumi.com.yaml")]);
      assert.equal(installed.status, 0, installed.output);
      const strictly = (items) =>
        lab.kubectl(["create", "--dry-run=server", "--validate=strict", "-f", "-"], toYaml(...items));
      tenant("acme", { shard: "the-longest-name-allowed" });
      const source = ["--repo", "https://git.example.org/fleet", "--commit", "a".repeat(40), "--repo-dir", "infra"];
      const flags = ["--namespace", "default", "--backend", "s3://state", "--git-secret", "git"];
      const objects = await cli(0, "operator", ...source, ...flags);
      // A new kind is served and listed only some time after its CRD is stored.
      await eventually(async () => {
        const accepted = await strictly(objects);
        assert.equal(accepted.status, 0, accepted.output);
      });
      const stack = objects.at(-1);
      const misspelt = await strictly([{ ...stack, spec: { ...stack.spec, prerequisite: [] } }]);
      assert.match(misspelt.stderr, /unknown field "spec.prerequisite"/);
    });
  });
});
