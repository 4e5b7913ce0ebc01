import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { kinds } from "../../components/base/kubernetes/kinds";
import { keys } from "../../components/base/kubernetes/names";
import { readTokens } from "../../components/live/identity";
import { useLab } from "./support/lab";
import { killCommand } from "./support/processes";
import { eventually, untilSaid } from "./support/run";
import { sequence } from "./support/sequence";

const acme = { namespace: "tenant-acme", name: "acme" };

const fleet = `platform: {dataStore: tenant-root, createNamespaces: true}

tenants:
  # The shop.
  - name: acme
    namespace:   tenant-acme
    nodeGroups:
      md0: {minReplicas: 2, maxReplicas: 3}   # two for the night
`;
const freeze = "    maintenance: {freezes: [{from: 2020-01-01, to: 2199-12-31}]}\n";
const neighbour = "\n  - {name: globex, namespace: tenant-globex}\n";

describe("rotate", function () {
  const lab = useLab(this, { tenantApis: 1 });
  const test = sequence(() => lab.sandbox.clearFaults());
  let stack;

  const args = (...rest) => ["rotate", "acme", ...rest, "--stack", stack.name, "--json"];
  const text = () => readFileSync(join(stack.fleetDir, "fleet.yaml"), "utf8");
  const tokens = () => readTokens(lab.live, acme);
  const workers = () => lab.names("Machine", acme.namespace);
  const podAnnotations = async () =>
    (await lab.get("KamajiControlPlane", acme.namespace, acme.name)).spec.deployment.podAdditionalMetadata.annotations;

  async function rotate(...rest) {
    const result = await stack.cli(...args(...rest));
    assert.equal(result.status, 0, result.output);
    return JSON.parse(result.stdout);
  }

  /** Whether the tenant's real API server lets this token log in. */
  async function accepts(token) {
    const [{ cluster }] = load(
      readFileSync(await lab.sandbox.tenantKubeconfig(acme.namespace, acme.name), "utf8"),
    ).clusters;
    const config = {
      apiVersion: "v1",
      kind: "Config",
      "current-context": "t",
      clusters: [{ name: "t", cluster }],
      users: [{ name: "t", user: { token } }],
      contexts: [{ name: "t", context: { cluster: "t", user: "t" } }],
    };
    const path = join(lab.dir, "worker.kubeconfig");
    writeFileSync(path, JSON.stringify(config));
    const result = await lab.kubectl(["--kubeconfig", path, "get", "--raw", "/api"]);
    if (result.status !== 0) assert.match(result.stderr, /Unauthorized|must be logged in/);
    return result.status === 0;
  }
  const eventuallyAccepts = (token, expected) => eventually(async () => assert.equal(await accepts(token), expected));

  before(async () => {
    stack = await lab.stack("rotation");
    await stack.write(fleet).up();
    await lab.settled(acme.namespace, "acme-md0", 2);
  });

  test.step("will not start on a tenant with other pending changes", async () => {
    stack.write(fleet.replace("maxReplicas: 3", "maxReplicas: 4"));
    const result = await stack.cli(...args("bootstrap-token", "--yes"));
    assert.equal(result.status, 1, result.output);
    assert.match(JSON.parse(result.stdout).problems[0], /not applied: tenant-acme\/acme\/md0\/acme-md0\./);
    assert.doesNotMatch(text(), /tokens/);
  });

  test.step("says what restarts and what rolls, and changes nothing in a dry run", async () => {
    stack.write(fleet + freeze + neighbour);
    const report = await rotate("talos-token", "--dry-run");
    assert.deepEqual(report.restarts, ["the control plane's 2 pods"]);
    assert.deepEqual(report.rolls, [{ pool: "md0", workers: await workers() }]);
    assert.match(report.outsideWindow, /acme is outside its maintenance window/);
    assert.equal(text(), fleet + freeze + neighbour);
  });

  test.step("keeps the old bootstrap token until the roll ends, goes on after a kill, and then has it refused", async () => {
    stack.write(fleet + neighbour);
    const [old, oldWorkers] = [await tokens(), await workers()];
    await lab.sandbox.setFault({ kind: "machine-stalls", namespace: acme.namespace });
    const first = stack.cli(...args("bootstrap-token", "--yes"));
    await untilSaid(first, /Waiting:.*\n/);
    assert.match(
      (await killCommand(first)).stderr,
      /Restarts:\n {2}- nothing[^]*Waiting: acme-md0 has \d workers? to replace/,
    );

    const fresh = await tokens();
    assert.notEqual(fresh.bootstrapToken, old.bootstrapToken);
    assert.deepEqual({ ...fresh, bootstrapToken: "" }, { ...old, bootstrapToken: "" });
    await eventuallyAccepts(fresh.bootstrapToken, true);
    assert.equal(await accepts(old.bootstrapToken), true);

    await lab.sandbox.clearFaults("machine-stalls");
    // What has begun goes on during a freeze.
    stack.write(text().replace(fleet, fleet + freeze));
    const report = await rotate("bootstrap-token", "--yes").finally(() => stack.write(text().replace(freeze, "")));
    assert.deepEqual([report.done, report.resumed, report.generation], [true, true, 2]);
    assert.deepEqual(await tokens(), fresh);
    assert.deepEqual(
      (await workers()).filter((name) => oldWorkers.includes(name)),
      [],
    );
    await eventuallyAccepts(old.bootstrapToken, false);
    assert.equal(await accepts(fresh.bootstrapToken), true);
    assert.equal(await podAnnotations(), undefined);
  });

  test.step("edits only the tenant's tokens, and applies nobody else's changes", async () => {
    const added = "    tokens:\n      bootstrapGeneration: 2\n      oldestValidBootstrapGeneration: 2\n";
    assert.equal(text(), fleet + added + neighbour);
    assert.deepEqual(await lab.names("Cluster", "tenant-globex"), []);
    stack.write(fleet + added);
  });

  test.step("revokes a leaked token at once, though no worker can be replaced, and serves a renewed signer certificate", async () => {
    const certificate = { namespace: acme.namespace, name: "acme-talos-tls-cert" };
    await lab.live.delete(kinds.Secret, certificate);
    await eventually(async () => assert.equal((await lab.live.get(kinds.Certificate, certificate)).status.revision, 2));
    const leaked = (await tokens()).bootstrapToken;
    await lab.sandbox.setFault({ kind: "machine-stalls", namespace: acme.namespace });
    const report = await rotate("bootstrap-token", "--revoke-now", "--yes");
    assert.deepEqual([report.resumed, report.generation], [false, 3]);
    // The renewal alone changes the control plane, and nothing else.
    assert.deepEqual(report.warnings, ["These pending changes to the tenant are applied too: tenant-acme/acme/acme."]);
    assert.deepEqual(await podAnnotations(), { [keys.signerRevision]: "2" });
    await eventuallyAccepts(leaked, false);
    await lab.sandbox.clearFaults("machine-stalls");
    await lab.settled(acme.namespace, "acme-md0", 2);
  });

  test.step("rotates the Talos token, which restarts the signer and replaces every worker", async () => {
    const [old, oldWorkers] = [await tokens(), await workers()];
    await rotate("talos-token", "--yes");
    const fresh = await tokens();
    assert.notEqual(fresh.token, old.token);
    assert.deepEqual({ ...fresh, token: "" }, { ...old, token: "" });
    assert.deepEqual(await podAnnotations(), { "talos-fleet/talos-token": "2", [keys.signerRevision]: "2" });
    assert.deepEqual(
      (await workers()).filter((name) => oldWorkers.includes(name)),
      [],
    );
    await lab.settled(acme.namespace, "acme-md0", 2);

    const seen = stack.transcript + (await stack.state());
    for (const secret of [...Object.values(old), ...Object.values(fresh)]) assert.ok(!seen.includes(secret.slice(-16)));
  });
});
