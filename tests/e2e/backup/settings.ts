import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { kinds } from "../../../components/base/kubernetes/kinds";
import { dataStoreSchema } from "../../../components/base/kubernetes/names";
import { LiveCluster, secretValue } from "../../../components/live/cluster";
import { prefixOf, withDataStore } from "../../../components/live/datastore";
import { readEncryption, readEncryptionKey } from "../../../components/live/encryption";
import { tenantKubeconfig } from "../../../operations/kubeconfig/kubeconfig";
import { rekeyed } from "../../../operations/restore/rekey";
import { layout } from "../../../sandbox/paths";
import { all } from "../../operations/restore/support";
import { eventually } from "../support/run";

/** What the tenant starts with, beside its own keys. */
export const productionSettings = {
  featureGates: { ImageVolume: true },
  controlPlane: {
    audit: { level: "RequestResponse" },
    placement: {
      spread: ["kubernetes.io/hostname"],
      tolerations: [{ key: "planes" }],
      disruptionBudget: { maxUnavailable: 1 },
    },
    exposure: { extraNames: ["api.example.test"] },
  },
};

const valueOf = (name) => `the value of ${name}`;

/** The Secrets that the steps below leave behind: written with no key, with the key unused, encrypted, and after that. */
export async function assertSecrets(client, names = ["before", "prepared", "sealed", "after"]) {
  for (const name of names)
    assert.equal(secretValue(await client.get(kinds.Secret, { namespace: "default", name }), "a"), valueOf(name));
}

/** Steps for a tenant that runs with those settings. They leave it with a key, in the mode DecryptOnly. */
export function settingsSteps(lab, test, tenant, { stack, client, setMode }) {
  const prefix = `${prefixOf(dataStoreSchema(tenant))}secrets/default/`;
  const inEtcd = (work) => withDataStore(lab.live, lab.sandbox, "tenant-root", work);
  const stored = async (name) => (await inEtcd((etcd) => all(etcd.read(prefix)))).find((key) => key.name === name);
  const write = (name) =>
    client().create({ ...kinds.Secret, metadata: { namespace: "default", name }, stringData: { a: valueOf(name) } });
  const dial = (config) => new LiveCluster(() => ({ kubeconfig: JSON.stringify(config) }));
  const review = { apiVersion: "authentication.k8s.io/v1", kind: "SelfSubjectReview", metadata: {} };

  function auditLog() {
    const { logs } = layout(lab.dir);
    const files = readdirSync(logs).filter((name) => name.startsWith(`${tenant.namespace}_${tenant.name}_`));
    return files.map((name) => readFileSync(join(logs, name), "utf8")).join("");
  }

  const restartedWith = (file) =>
    eventually(async () => {
      const { metadata, spec, status } = await lab.get("Deployment", tenant.namespace, tenant.name);
      assert.match(JSON.stringify(spec.template.spec.containers), file);
      assert.deepEqual([status.observedGeneration, status.replicas], [metadata.generation, spec.replicas]);
    });

  test.step("gives a user a credential that expires, and logs what they do without the values of Secrets", async () => {
    const flags = ["--ttl=8h", '--user=#ann "a", b', "--group=dev", "--group=ops", `--stack=${stack().name}`];
    const made = await stack().cli("kubeconfig", tenant.name, ...flags);
    assert.match(made.stderr, /is for #ann "a", b in dev, ops, and expires at 2/);
    const config = load(made.stdout);
    config.clusters[0].cluster["tls-server-name"] = "api.example.test";
    const { userInfo } = (await dial(config).create(review)).status;
    assert.deepEqual([userInfo.username, userInfo.groups], ['#ann "a", b', ["dev", "ops", "system:authenticated"]]);
    await assert.rejects(dial(config).list(kinds.Secret, "default"), /forbidden/);

    const options = { kubeconfig: lab.sandbox.kubeconfig, context: lab.sandbox.context, tenant: tenant.name };
    assert.ok(await dial(await tenantKubeconfig({ ...options, ttl: "1h" })).list(kinds.Secret, "default"));
    const brief = dial(await tenantKubeconfig({ ...options, ttl: "1s" }));
    await eventually(() => assert.rejects(brief.list(kinds.Secret, "default"), /Unauthorized/));

    await write("before");
    await eventually(() => assert.match(auditLog(), /"level":"Metadata".*"verb":"create".*"name":"before"/));
    assert.match(auditLog(), /"level":"RequestResponse".*selfsubjectreviews.*"groups":\["dev","ops"/);
    assert.ok(!auditLog().includes(Buffer.from(valueOf("before")).toString("base64")));
    const metrics = [
      "--kubeconfig",
      await lab.sandbox.tenantKubeconfig(tenant.namespace, tenant.name),
      "get",
      "--raw=/metrics",
    ];
    assert.match((await lab.kubectl(metrics)).stdout, /^kubernetes_feature_enabled\{name="ImageVolume".* 1$/m);
  });

  test.step("encrypts only once every API server has the key, and reads everything after it has stopped", async () => {
    const workers = await lab.names("Machine", tenant.namespace);
    await lab.sandbox.setFault({ kind: "control-plane-stalls", ...tenant });
    await setMode("DecryptOnly").up();
    const early = await setMode("Encrypt").tryUp();
    assert.match(early.output, /Encrypt has to wait, because some API servers have not yet restarted/);
    assert.deepEqual(await readEncryption(lab.live, tenant), { applied: "DecryptOnly", isEverywhere: false });
    await lab.sandbox.clearFaults();
    await restartedWith(/decrypt-only\.json/);
    await write("prepared");

    await stack().up();
    await restartedWith(/encrypt\.json/);
    await write("sealed");
    const [prepared, sealed] = [await stored("prepared"), await stored("sealed")];
    assert.ok(prepared.value.includes(valueOf("prepared")) && !sealed.value.includes(valueOf("sealed")));
    assert.match(sealed.value.toString("latin1"), /^k8s:enc:secretbox:v1:/);

    // What the real API server has encrypted can be moved to another key and back, as `restore` does.
    const [key, other] = [await readEncryptionKey(lab.live, tenant), Buffer.alloc(32, 1).toString("base64")];
    const [moved] = await all(rekeyed([sealed], key, other));
    assert.deepEqual([moved.value.equals(sealed.value), await all(rekeyed([moved], other, key))], [false, [sealed]]);
    await assert.rejects(all(rekeyed([moved], key, other)), /does not decrypt/);

    await setMode("DecryptOnly").up();
    await restartedWith(/decrypt-only\.json/);
    await write("after");
    assert.ok((await stored("after")).value.includes(valueOf("after")));
    await assertSecrets(client());
    assert.deepEqual(await lab.names("Machine", tenant.namespace), workers);
  });
}
