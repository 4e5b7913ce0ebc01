import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { loadAll } from "js-yaml";
import { platform } from "../../support/fleets";
import { eventually } from "../support/run";
import { sequence } from "../support/sequence";

const namespace = "logins";
const [first, second] = ["first-hunter2", "second-hunter2"];

/** One tenant with a patch file, a proxy and a private registry. */
export function logins(lab) {
  const test = sequence();
  let stack;

  function write(generation) {
    const secret = { secretName: "login", generation };
    const tenant = {
      ...{ name: "acme", namespace, nodeGroups: { md0: { minReplicas: 1 } } },
      talos: { patches: [{ file: "service.yaml" }] },
      proxy: { https: "http://proxy.example.test:3128", credentials: secret },
      registryCredentials: { "registry.example.test": secret },
    };
    return stack.write({ platform, tenants: [tenant] });
  }
  const up = () => stack.cli("up", "--stack", stack.name, "--no-doctor", "--yes");
  const setPassword = (password) => lab.patch("Secret", namespace, "login", { stringData: { password } });
  const passwordsIn = (text) => text.match(/\w+-hunter2/g);
  async function template() {
    const { name } = (await lab.get("MachineDeployment", namespace, "acme-md0")).spec.template.spec.bootstrap.configRef;
    return {
      name,
      passwords: passwordsIn((await lab.get("TalosConfigTemplate", namespace, name)).spec.template.spec.data),
    };
  }

  test.prepare(async () => {
    stack = await lab.stack("logins");
    stack.write(
      { apiVersion: "v1alpha1", kind: "ExtensionServiceConfig", name: "a", environment: ["A=1"] },
      "service.yaml",
    );
    await lab.create(
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } },
      {
        apiVersion: "v1",
        kind: "Secret",
        metadata: { namespace, name: "login" },
        stringData: { username: "robot", password: first },
      },
    );
  });

  test.step("pass the policies, and reach a worker in a config of several documents", async () => {
    write(1);
    const { status, output } = await up();
    assert.equal(status, 0, output);
    const text = await eventually(async () => {
      const secret = (await lab.list("Secret", namespace)).find(({ metadata }) =>
        metadata.name.endsWith("-bootstrap-data"),
      );
      return Buffer.from(secret.data.value, "base64").toString();
    }, 300);
    assert.deepEqual(
      loadAll(text).map(({ kind }) => kind),
      [undefined, "RegistryAuthConfig", "ExtensionServiceConfig"],
    );
    assert.deepEqual(passwordsIn(text), [first, first]);
  });

  test.step("give a talosconfig that the tenant's own CA has signed", async () => {
    const { status, stdout, output } = await stack.cli(
      "talosconfig",
      `${namespace}/acme`,
      "--stack",
      stack.name,
      "--json",
    );
    assert.equal(status, 0, output);
    const { context, contexts } = JSON.parse(stdout);
    const ca = (await lab.get("Secret", namespace, "acme-talos-ca")).data["tls.crt"];
    const [authority, certificate] = [ca, contexts[context].crt].map(
      (pem) => new X509Certificate(Buffer.from(pem, "base64")),
    );
    assert.ok(certificate.verify(authority.publicKey));
  });

  test.step("only warn when the Secret changes", async () => {
    await setPassword(second);
    const { status, output } = await stack.pulumi("preview", "--expect-no-changes");
    assert.equal(status, 0, output);
    assert.match(
      output,
      /Secret logins\/login has changed .* Set generation: 2 under registryCredentials\.registry\.example\.test/,
    );
  });

  test.step("are read back from the template when state has lost them", async () => {
    const before = await template();
    const { urn } = JSON.parse(await stack.state()).deployment.resources.find((each) => each.urn.includes("/logins-"));
    const state = JSON.parse(await stack.state());
    state.deployment.resources = state.deployment.resources.filter((each) => each.urn !== urn);
    const without = JSON.stringify(state, (_, value) =>
      Array.isArray(value) ? value.filter((item) => item !== urn) : value,
    );
    stack.write(without, "../state.json");
    assert.equal((await stack.pulumi("stack", "import", "--file", "stacks/state.json")).status, 0);
    assert.deepEqual(
      (await stack.changes()).map((change) => change.replace(/-\w+$/, "")),
      ["create Stash logins/acme/md0/logins"],
    );
    assert.deepEqual(before.passwords, [first, first]);
  });

  test.step("leave the pool alone while the Secret is unusable, and roll it once a new generation can be read", async () => {
    const before = await template();
    await setPassword("");
    const { status, output } = await write(2).pulumi("preview");
    assert.equal(status, 0, output);
    assert.match(output, /warning: Secret logins\/login has neither username and password/);
    const failed = await stack.tryUp();
    assert.notEqual(failed.status, 0);
    assert.match(failed.output, /Secret logins\/login has neither username and password/);
    assert.deepEqual(await template(), before);

    await setPassword(second);
    await stack.up();
    const after = await template();
    assert.notEqual(after.name, before.name);
    assert.deepEqual(after.passwords, [second, second]);
  });

  test.step("are in clear in no state and no output", async () => {
    assert.ok(passwordsIn(await stack.state("--show-secrets")));
    assert.equal(passwordsIn((await stack.state()) + stack.transcript), null);
  });
}
