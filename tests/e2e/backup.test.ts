import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { kinds } from "../../components/base/kubernetes/kinds";
import { dataStoreSchema } from "../../components/base/kubernetes/names";
import { LiveCluster } from "../../components/live/cluster";
import { prefixOf, withDataStore } from "../../components/live/datastore";
import { readEncryptionKey } from "../../components/live/encryption";
import { readTokens } from "../../components/live/identity";
import { Archive } from "../../operations/restore/archive";
import { startSandbox } from "../../sandbox";
import { startPortForwardingKubelet } from "../../sandbox/stand-ins/port-forward";
import { all, newIdentity } from "../operations/restore/support";
import { assertSecrets, productionSettings, settingsSteps } from "./backup/settings";
import { startEtcd } from "./support/etcd";
import { useLab } from "./support/lab";
import { eventually } from "./support/run";
import { sequence } from "./support/sequence";
import { Stack } from "./support/stack";

const acme = { namespace: "tenant-acme", name: "acme" };
const prefix = prefixOf(dataStoreSchema(acme));
const orders = { namespace: "default", name: "orders" };
const installerRepository = "registry.example.org/installer";

const platform = { dataStore: "tenant-root", createNamespaces: true };
const entry = {
  ...acme,
  nodeGroups: { md0: { minReplicas: 1, maxReplicas: 3 } },
  ...productionSettings,
  talos: { patches: [{ file: "time.patch" }] },
  registryCredentials: { "registry.example.org": { secretName: "login" } },
  controlPlane: {
    ...productionSettings.controlPlane,
    apiServer: { extraVolumes: [{ name: "keys", secret: { secretName: "acme-keys" } }] },
  },
};
const login = {
  ...kinds.Secret,
  metadata: { ...acme, name: "login" },
  stringData: { username: "robot", password: "hunter2" },
};
const fleet = { platform: { ...platform, workerDefaults: { installerRepository } }, tenants: [entry] };

describe("a production control plane, and its backup and restore", function () {
  const lab = useLab(this, { tenantApis: 1 });
  const test = sequence(() => lab.sandbox.clearFaults());
  let stack;
  let other;
  let own;
  let file;
  let tokens;
  /** The kubeconfig and the service-account token from before the backup. */
  let old;

  const inEtcd = (work) => withDataStore(lab.live, lab.sandbox, "tenant-root", work);
  const workers = () => lab.names("Machine", acme.namespace);
  const restoreArgs = (on, ...more) => [
    ...["restore", "tenant-acme/acme", `--from=${file}`, `--identity=${own.file}`, `--stack=${on.name}`, "--json"],
    ...more,
  ];

  async function restore(on, ...more) {
    const result = await on.cli(...restoreArgs(on, ...more));
    assert.equal(result.status, 0, result.output);
    return JSON.parse(result.stdout);
  }

  /** A client with the old kubeconfig, or with its CA and a token. */
  function client({ token, server } = {}) {
    const config = structuredClone(old.config);
    if (token) config.users[0].user = { token };
    if (server) config.clusters[0].cluster.server = server;
    return new LiveCluster(() => ({ kubeconfig: JSON.stringify(config) }));
  }

  async function assertRestored(server?) {
    const { data, metadata } = await eventually(() => client({ server }).get(kinds.ConfigMap, orders));
    assert.deepEqual(data, { day: "monday" });
    const review = { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview", metadata: {} };
    const { status } = await client({ server, token: old.token }).create(review);
    assert.equal(status.userInfo.username, "system:serviceaccount:default:robot");
    await assertSecrets(client({ server }));
    return metadata;
  }

  before(async () => {
    own = await newIdentity(join(lab.dir, "identity"));
    file = join(lab.dir, "backups", "tenant-acme.acme.age");
    await lab.create(
      { ...kinds.Namespace, metadata: { name: acme.namespace } },
      { ...kinds.Secret, metadata: { ...acme, name: "acme-keys" }, stringData: { "config.yaml": "a key" } },
      login,
    );
    stack = await lab.stack("backups");
    await stack
      .write({ machine: { time: { bootTimeout: "7m" } } }, "time.patch")
      .write(fleet)
      .up();
    await lab.settled(acme.namespace, "acme-md0", 1);
    tokens = await readTokens(lab.live, acme);

    old = { config: load(readFileSync(await lab.sandbox.tenantKubeconfig(acme.namespace, acme.name), "utf8")) };
    await client().create({ ...kinds.ConfigMap, metadata: orders, data: { day: "monday" } });
    await client().create({ ...kinds.Event, metadata: orders, involvedObject: { kind: "ConfigMap", ...orders } });
    await client().create({ ...kinds.ServiceAccount, metadata: { namespace: "default", name: "robot" } });
    const path = "/api/v1/namespaces/default/serviceaccounts/robot/token";
    old.token = (await client().request("POST", path, { spec: { expirationSeconds: 86_400 } })).status.token;
  });

  after(() => other?.stop());

  function setMode(mode) {
    entry.encryption = { mode };
    return stack.write(fleet);
  }
  settingsSteps(lab, test, acme, { stack: () => stack, client, setMode });

  test.step("backs up a fleet, in which one failure stops no other", async () => {
    const absent = { name: "absent", namespace: "tenant-absent" };
    stack.write({ ...fleet, tenants: [absent, { ...absent, name: "spare", labels: { backup: "never" } }, entry] });
    const flags = [`--to=${join(lab.dir, "backups")}`, `--recipient=${own.recipient}`, `--stack=${stack.name}`];
    const result = await stack.cli("backup", "--all", "--selector=backup!=never", ...flags, "--json");
    stack.write(fleet);
    assert.equal(result.status, 1, result.output);
    const { archives, failures } = JSON.parse(result.stdout);
    assert.deepEqual(
      [archives.map((it) => it.file), failures.map((it) => it.tenant)],
      [[file], ["tenant-absent/absent"]],
    );
    assert.match(result.stderr, /\[2\/2\] tenant-acme\/acme: \d+ keys/);

    const { header } = await Archive.check(file, own.identity);
    assert.equal(header.saved["bootstrap-token-1"], tokens.bootstrapToken);
    assert.deepEqual(
      header.objects.map(({ name }) => name.slice("acme-".length)),
      ["ca", "front-proxy-ca-certificate", "sa-certificate", "talos-secrets", "talos-ca", "at-rest-key", "keys"],
    );
    const checked = await stack.cli("restore", "acme", `--from=${file}`, `--identity=${own.file}`, "--check");
    assert.match(checked.stdout, /is a whole archive of tenant-acme\/acme[^]*contents of volumes are not/);
  });

  test.step("changes nothing for a cut archive, without --yes, or if the earlier data cannot be saved", async () => {
    await client().patch(kinds.ConfigMap, orders, { data: { day: "tuesday" } });
    const cut = join(lab.dir, "cut.age");
    writeFileSync(cut, readFileSync(file).subarray(0, -1));
    const refused = await stack.cli(...restoreArgs(stack, "--yes", `--from=${cut}`));
    assert.deepEqual([refused.status, /cut short/.test(refused.stdout)], [1, true], refused.output);
    assert.match((await stack.cli(...restoreArgs(stack))).stderr, /configmaps: overwrite 1[^]*Nothing was changed/);
    const unsaved = await stack.cli(...restoreArgs(stack, "--yes", `--save-earlier=${join(cut, "earlier.age")}`));
    assert.match(unsaved.stderr, /cannot be written/);
    assert.deepEqual((await eventually(() => client().get(kinds.ConfigMap, orders))).data, { day: "tuesday" });
    assert.equal(await lab.get("ConfigMap", acme.namespace, "acme-restore"), undefined);
  });

  test.step("takes a live tenant back in time after a kill, and keeps a worker that is newer than the archive", async () => {
    await lab.patch("MachineDeployment", acme.namespace, "acme-md0", { spec: { replicas: 2 } });
    await lab.settled(acme.namespace, "acme-md0", 2);
    await client().create({ ...kinds.ConfigMap, metadata: { ...orders, name: "later" } });
    const seen = Number((await client().get(kinds.ConfigMap, orders)).metadata.resourceVersion);
    const [machines, nodes] = [await workers(), await client().list(kinds.Node)];
    // These need several transactions, so a kill after the first leaves a mix.
    const filler = Array.from({ length: 500 }, (_, i) => ({
      name: `zz.example.org/filler/${i}`,
      value: randomBytes(9),
    }));
    await inEtcd((etcd) => etcd.write(prefix, filler));

    const NODE_OPTIONS = `${stack.env.NODE_OPTIONS} --require ${JSON.stringify(join(__dirname, "backup", "die-after-one-write.cjs"))}`;
    const doomed = new Stack(stack.dir, stack.name, { ...stack.env, NODE_OPTIONS });
    const first = await doomed.cli(...restoreArgs(stack, "--yes"));
    assert.equal(first.status, null, first.output);
    assert.match(first.stderr, /it keeps 2 workers/);
    const left = await inEtcd((etcd) => etcd.count(`${prefix}zz.example.org/`));
    assert.ok(left > 0 && left < filler.length, `${left} keys are left`);
    await assert.rejects(client().get(kinds.ConfigMap, orders), /did not answer/);
    const earlier = join(
      lab.dir,
      "backups",
      readdirSync(join(lab.dir, "backups")).find((name) => /before/.test(name)),
    );
    const kept = await all((await Archive.check(earlier, own.identity)).keys());
    assert.match(kept.find(({ name }) => name === "configmaps/default/orders").value.toString(), /tuesday/);
    const blocked = await stack.cli(
      "backup",
      "acme",
      `--to=${file}`,
      `--recipient=${own.recipient}`,
      `--stack=${stack.name}`,
    );
    assert.match(blocked.stderr, /is not finished/);

    const report = await restore(stack, "--yes");
    assert.deepEqual([report.resumed, report.returns, report.earlier], [true, false, earlier]);
    assert.deepEqual([report.objects, report.files, report.workers], [[], [], { kept: machines, replaced: [] }]);
    assert.ok(Number((await assertRestored()).resourceVersion) > seen);
    assert.equal(await client().get(kinds.ConfigMap, { ...orders, name: "later" }), undefined);
    assert.equal(await inEtcd((etcd) => etcd.count(`${prefix}zz.example.org/`)), 0);
    // The API server looks the token up in a cache, and Cluster API has only just sent it.
    await eventually(async () => assert.ok(await client({ token: tokens.bootstrapToken }).request("GET", "/api")));
    const uids = (list) => list.map(({ metadata }) => metadata.uid);
    assert.deepEqual([uids(await client().list(kinds.Node)), await workers()], [uids(nodes), machines]);

    const watch = `/api/v1/namespaces/default/configmaps?watch=1&timeoutSeconds=1&resourceVersion=${seen}`;
    const kubeconfig = await lab.sandbox.tenantKubeconfig(acme.namespace, acme.name);
    await eventually(async () => {
      const { stdout } = await lab.kubectl(["--kubeconfig", kubeconfig, "get", "--raw", watch]);
      const events = stdout
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line));
      assert.deepEqual(
        events.map(({ type, object }) => `${type} ${object.metadata.name}`),
        ["ADDED later", "DELETED later", "MODIFIED orders"],
      );
    });
  });

  test.step("brings back a tenant that was deleted behind its stack's back", async () => {
    const machines = await workers();
    await lab.live.delete(lab.kinds.Cluster, acme);
    await eventually(async () => {
      assert.deepEqual([await lab.names("Cluster"), await lab.names("TenantControlPlane")], [[], []]);
    });
    assert.equal(await inEtcd((etcd) => etcd.count(prefix)), 0);

    const report = await restore(stack, "--yes");
    assert.deepEqual([report.returns, report.earlier], [true, undefined]);
    await assertRestored();
    await lab.settled(acme.namespace, "acme-md0", 1);
    const nodes = (await client().list(kinds.Node)).map(({ metadata }) => metadata.name);
    assert.deepEqual([nodes, machines.includes(nodes[0])], [await workers(), false]);
    assert.deepEqual(await readTokens(lab.live, acme), tokens);
  });

  test.step("brings it up on another cluster, in a shard of an empty backend with another passphrase", async () => {
    other = await startSandbox({ dir: join(lab.dir, "other"), tenantApis: 1 });
    const live = new LiveCluster(() => other);
    const fresh = await Stack.create(other, join(lab.dir, "projects", "elsewhere"), "elsewhere");
    fresh.write({ platform: { ...platform, shards: { count: 2 } } });

    const refused = await fresh.cli(...restoreArgs(fresh, "--yes"));
    assert.match(refused.stdout, /Secret tenant-acme\/login does not exist\. The new workers/);
    assert.equal(await live.get(kinds.Namespace, { name: acme.namespace }), undefined);
    await live.create({ ...kinds.Namespace, metadata: { name: acme.namespace } });
    await live.create(login);

    const report = await restore(fresh, "--yes");
    const [{ cluster }] = load(readFileSync(await other.tenantKubeconfig(acme.namespace, acme.name), "utf8")).clusters;
    assert.ok(Number((await assertRestored(cluster.server)).resourceVersion) > report.archive.revision);
    await eventually(async () => {
      const [machine] = await live.list(lab.kinds.Machine);
      assert.ok(machine.status.nodeRef);
    });
    assert.deepEqual(await readTokens(live, acme), tokens);
    const [template] = await live.list(kinds.TalosConfigTemplate, acme.namespace);
    assert.deepEqual([template.metadata.name], await lab.names("TalosConfigTemplate", acme.namespace));
    for (const part of ["bootTimeout", "hunter2"]) assert.ok(template.spec.template.spec.data.includes(part), part);
    const talosCa = { ...acme, name: "acme-talos-ca" };
    assert.deepEqual((await live.get(kinds.Secret, talosCa)).data, (await lab.live.get(kinds.Secret, talosCa)).data);
    const [written] = load(readFileSync(join(fresh.fleetDir, "tenant-acme.acme.yaml"), "utf8")).tenants;
    assert.equal(written.nodeGroups.md0.stamp.installerRepository, installerRepository);

    const seen = stack.transcript + fresh.transcript + (await stack.state()) + JSON.stringify(report.files);
    const key = await readEncryptionKey(live, acme);
    assert.equal(key, await readEncryptionKey(lab.live, acme));
    assert.ok(!seen.includes(Buffer.from(key).toString("base64").slice(0, 40)));
    for (const secret of [...Object.values(tokens), own.key, key]) assert.ok(!seen.includes(secret.slice(-16)));
    assert.doesNotMatch(seen, /PRIVATE KEY|hunter2/);
  });

  it("reaches an etcd that is a Service through the management API server, at the first endpoint that answers", async () => {
    const host = "etcd-0.etcd.default.svc.cluster.local";
    const server = await startEtcd(join(lab.dir, "behind-a-service"), host);
    const kubelet = await startPortForwardingKubelet({ "default/etcd-0:2379": server.port });
    const metadata = { namespace: "default", name: "etcd-0", labels: { app: "etcd" } };
    const [ca, certificate, privateKey] = Object.values(server.tls).map((pem) => ({ content: pem.toString("base64") }));
    const tlsConfig = {
      certificateAuthority: { certificate: ca, privateKey },
      clientCertificate: { certificate, privateKey },
    };
    const dataStore = (name, spec) => ({
      ...kinds.DataStore,
      metadata: { name },
      spec: { driver: "etcd", tlsConfig, ...spec },
    });
    const status = {
      addresses: [{ type: "InternalIP", address: "127.0.0.1" }],
      daemonEndpoints: { kubeletEndpoint: { Port: kubelet.port } },
    };
    try {
      await lab.create(
        { ...kinds.Node, metadata: { name: "host" }, status },
        { ...kinds.Pod, metadata, spec: { nodeName: "host", containers: [{ name: "etcd", image: "etcd" }] } },
        {
          ...kinds.Service,
          metadata: { ...metadata, name: "etcd" },
          spec: { selector: metadata.labels, ports: [{ port: 2379 }] },
        },
        dataStore("inside", { endpoints: ["absent.default.svc:2379", `${host}:2379`] }),
        dataStore("misnamed", { endpoints: ["etcd.default:2379"] }),
      );
      await lab.live.patch(
        kinds.Pod,
        metadata,
        { status: { conditions: [{ type: "Ready", status: "True" }] } },
        "status",
      );
      const value = randomBytes(1_000_000);
      const [found] = await withDataStore(lab.live, lab.sandbox, "inside", async (etcd) => {
        await etcd.write("/a/", [{ name: "b", value }]);
        return all(etcd.read("/a/"));
      });
      assert.deepEqual([found.value.equals(value), await server.etcd.count("/a/")], [true, 1]);
      await assert.rejects(withDataStore(lab.live, lab.sandbox, "misnamed", assert.fail), /No endpoint.*altnames/);
    } finally {
      await Promise.all([kubelet.close(), server.stop()]);
    }
  });
});
