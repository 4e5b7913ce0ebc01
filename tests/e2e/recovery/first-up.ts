import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import fc from "fast-check";
import { readEncryptionKey } from "../../../components/live/encryption";
import { readBootstrapTokens, readTokens } from "../../../components/live/identity";
import { Intents } from "../../../components/live/intents";
import { stackOf, titleOf } from "../../../components/live/objects";
import { poolsOf } from "../../../operations/plan/model";
import { golden, platform, render } from "../../support/fleets";
import { stallWritesTo } from "../support/processes";
import { eventually, untilSaid } from "../support/run";
import { sequence } from "../support/sequence";
import { assertIsSaving, killWhen, whileRunning } from "./killing";

const namespace = "first-up";
const pool = { osImage: { factory: {} } };

/** One kill for each stage, when a seeded one of its objects has been reported as created. */
const stages = [
  ["Secret %-talos-secrets", "Issuer %-\\S+", "Certificate %-talos-ca"],
  ["Cluster %", "KubevirtCluster %", "Secret %-bootstrap-tokens", "Deployment %-\\S+", "HelmRelease %-\\S+"],
  ["KamajiControlPlane %", "KubevirtMachineTemplate %-web\\S+", "TalosConfigTemplate %-web\\S+"],
  ["MachineDeployment %-web", "MachineHealthCheck %-web"],
];
const [points] = fc.sample(fc.tuple(...stages.map((objects) => fc.constantFrom(...objects))), { seed: 15, numRuns: 1 });

/** Each attempt adds a tenant, and also goes on with those that earlier kills have left half made. */
export function killedFirstUp(lab) {
  const test = sequence();
  const tenants = new Map();
  /** All that must never change once it has been seen on the cluster. */
  const lasting = new Map();
  const kindsUsed = new Map();
  let stack, defaults;

  const add = (name, nodeGroups, more = {}) =>
    tenants.set(name, { name, namespace, deletionProtection: false, nodeGroups, ...more });
  const fleet = () => ({
    platform: { ...platform, createNamespaces: true, workerDefaults: defaults },
    catalog: { namespace, images: [golden()] },
    tenants: [...tenants.values()],
  });
  const intents = async () => (await new Intents(lab.live, "talos-fleet").list(stack.name)).map((it) => it.stack);
  const inBackend = (...path) => join(fileURLToPath(stack.env.PULUMI_BACKEND_URL), ".pulumi", ...path);

  function up(...flags) {
    for (const object of render(fleet())) kindsUsed.set(object.kind, object);
    return stack.write(fleet()).cli("up", "--stack", stack.name, "--json", "--packs", "none", "--no-doctor", ...flags);
  }
  /** A new pool would get other templates than with any earlier defaults. */
  const changeDefaults = (label) => (defaults = { imageFactoryURL: `https://${label}.example.test` });

  async function ours() {
    const lists = await Promise.all([...kindsUsed.values()].map((kind) => lab.live.list(kind)));
    const marked = lists.flat().filter((it) => stackOf(it) === `talos-fleet/${stack.name}`);
    // The receipts, in `default`, have the same mark.
    return marked.filter(({ metadata }) => metadata.namespace !== "default" && !metadata.deletionTimestamp);
  }

  /** @param exempt Matches what an edit of the files has replaced or deleted. */
  async function checkLasting(exempt = /^$/) {
    const now = new Map();
    for (const object of await ours()) {
      const { kind, metadata, spec } = object;
      now.set(titleOf(object), [metadata.uid, /^MachineDeployment$|Template$/.test(kind) && spec.template]);
    }
    for (const name of tenants.keys()) {
      const [tokens, sent] = await Promise.all(
        [readTokens, readBootstrapTokens].map((read) => read(lab.live, { namespace, name })),
      );
      if (tokens) now.set(`the tokens of ${namespace}/${name}`, tokens);
      const key = await readEncryptionKey(lab.live, { namespace, name });
      if (key) now.set(`the encryption key of ${namespace}/${name}`, key);
      if (sent.length > 0) now.set(`the sent tokens of ${namespace}/${name}`, sent);
    }
    for (const [what, value] of lasting) if (!exempt.test(what)) assert.deepEqual(now.get(what), value, what);
    lasting.clear();
    for (const [what, value] of now) lasting.set(what, value);
  }

  /** A template that Pulumi has let go of stays until `prune`, or until its tenant goes. */
  async function checkNoOrphan() {
    const isCounted = ({ kind }) => kind !== "Namespace" && !kind.endsWith("Template");
    const live = await ours();
    assert.deepEqual(live.filter(isCounted).map(titleOf).sort(), render(fleet()).filter(isCounted).map(titleOf).sort());
    const owners = live.flatMap(({ metadata }) => metadata.labels?.["talos-fleet/tenant"] ?? []);
    assert.deepEqual([...new Set(owners)].sort(), [...tenants.keys()].sort());
  }

  /** Otherwise the next plan would have a change, to wait for them, and its update would write checkpoints. */
  const untilReady = () =>
    eventually(async () => {
      for (const { kind, status } of await ours()) {
        if (kind === "Certificate")
          assert.ok(status.conditions.some((it) => it.type === "Ready" && it.status === "True"));
        if (kind === "KamajiControlPlane") assert.ok(status.initialized);
      }
    });

  before(async () => {
    stack = await lab.stack("first");
    delete stack.env.PULUMI_SKIP_CHECKPOINTS;
  });

  test.step("keeps every token, object and template through kills at seeded points, as the defaults change", async () => {
    // The pool `held` waits for its golden, and holds each run open so that no kill comes too late.
    await lab.sandbox.setFault({ kind: "import-held", namespace });
    for (const [i, point] of points.entries()) {
      const name = `t${i}`;
      const held = i === 0 && { held: { osImage: { builtin: {} } } };
      add(
        name,
        { web: pool, ...held },
        { tokens: { bootstrapGeneration: 2, talosGeneration: 2 }, encryption: { mode: "Encrypt" } },
      );
      changeDefaults(name);
      const running = up();
      await killWhen(running, () =>
        untilSaid(running, new RegExp(`\\] created ${point.replace("%", `${namespace}/${name}`)}\n`)),
      );
      assert.deepEqual(await intents(), ["first"], point);
      assert.ok(!(await stack.state()).includes(`${namespace}/${name}/`), `A checkpoint was written before ${point}.`);
      await untilReady();
      await checkLasting();
    }
    assert.ok(lasting.has(`MachineDeployment ${namespace}/t3-web`) && lasting.has(`the tokens of ${namespace}/t3`));
    assert.ok(lasting.has(`the encryption key of ${namespace}/t3`));
  });

  test.step("refuses plain Pulumi and move until up has run", async () => {
    stack.write({ ...fleet(), tenants: [] });
    for (const { status, output } of [
      await stack.pulumi("preview"),
      await stack.cli("move", "--stack", stack.name, "--yes"),
    ]) {
      assert.notEqual(status, 0);
      assert.match(output, /of stack first is under way or was killed.* run `talos-fleet up --stack first`/);
    }
  });

  test.step("is killed in its one write of the state, and leaves Pulumi's lock", async () => {
    add("gone", { web: pool });
    add("edited", { kept: pool, grown: pool, renamed: pool, dropped: pool });
    changeDefaults("last");
    const running = up();
    let unstall;
    await killWhen(running, async () => {
      await untilSaid(running, /\] created /);
      const state = inBackend("stacks", "talos-fleet", "first.json");
      unstall = stallWritesTo(`${state}.bak.attrs`);
      await lab.sandbox.clearFaults("import-held");
      await whileRunning(running, () => assertIsSaving(state));
    }).finally(() => unstall?.());
    assert.equal(
      readdirSync(inBackend("locks", "organization", "talos-fleet", "first")).filter((file) => file.endsWith(".json"))
        .length,
      1,
    );
    assert.ok(!(await stack.state()).includes(`${namespace}/gone/`));
    await checkLasting();
    await checkNoOrphan();
  });

  // Had the step above failed early, the next would wait half an hour for the golden.
  test.prepare(() => lab.sandbox.clearFaults("import-held"));

  test.step("then plans and applies edits of the files as for tenants that run, and leaves no orphan", async () => {
    tenants.delete("gone");
    add("edited", { kept: pool, grown: { ...pool, diskSize: "30Gi" }, named: pool });
    changeDefaults("later");
    const { status, stdout, output } = await up();
    assert.equal(status, 0, output.slice(-6000));
    assert.deepEqual(
      poolsOf(JSON.parse(stdout).plan).map(({ tenant, pool, action }) => `${tenant.split("/")[1]} ${pool} ${action}`),
      [
        "edited dropped deleted",
        "edited grown rolled",
        "edited named created",
        "edited renamed deleted",
        "gone web deleted",
      ],
    );
    await checkLasting(/[/.]gone\b|^MachineDeployment .*-grown$|-(renamed|dropped)$/);
    await checkNoOrphan();
    assert.deepEqual(await intents(), []);

    const [state, decrypted] = [await stack.state(), await stack.state("--show-secrets")];
    for (const name of tenants.keys()) {
      const sent = lasting.get(`the sent tokens of ${namespace}/${name}`).map(({ token }) => token);
      const saved = JSON.parse(decrypted).deployment.resources.filter(({ urn }) =>
        urn.includes(`Stash::${namespace}/${name}/`),
      );
      const key = lasting.get(`the encryption key of ${namespace}/${name}`) ?? [];
      for (const secret of [...Object.values(lasting.get(`the tokens of ${namespace}/${name}`)), ...sent, key].flat()) {
        assert.ok(JSON.stringify(saved).includes(secret), `State has lost a token of ${name}.`);
        assert.ok(!(state + stack.transcript).includes(secret.slice(-16)));
      }
    }
  });

  const inShard = ["--only", "first.shard-b"];
  const annotate = (annotations) => lab.patch("Cluster", namespace, "stuck", { metadata: { annotations } });

  test.step("does not take a stranger's Cluster for one that a killed shard has made", async () => {
    await lab.sandbox.setFault({ kind: "control-plane-stalls", namespace, name: "stuck" });
    add("stuck", { web: pool }, { shard: "b" });
    const made = async () => assert.ok(await lab.get("KamajiControlPlane", namespace, "stuck"));
    const running = up(...inShard);
    await killWhen(running, () => whileRunning(running, made));
    await annotate({ "talos-fleet/owner": "other/stack" });

    const { status, stdout, output } = await up(...inShard);
    assert.deepEqual([status, JSON.parse(stdout).applied], [1, false], output);
    assert.match(
      stdout,
      /could not be recorded.*Cluster first-up\/stuck exists, but this stack does not know it.*kubectl -n default delete secret/,
    );
    assert.equal(stackOf(await lab.get("Cluster", namespace, "stuck")), "other/stack");
    assert.deepEqual(await intents(), ["first.shard-b"]);
  });

  test.step("deletes a tenant whose control plane never came, without waiting for it", async () => {
    // As after a kill between the Cluster's creation and the note of its shard.
    await annotate({ "talos-fleet/owner": "talos-fleet/first", "talos-fleet/shard": null });
    tenants.delete("stuck");
    const { status, output } = await up(...inShard);
    assert.equal(status, 0, output.slice(-6000));
    await lab.sandbox.clearFaults("control-plane-stalls");
    await checkLasting();
    await checkNoOrphan();
    assert.deepEqual(await intents(), []);
  });
}
