import assert from "node:assert/strict";
import {
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { hostname, tmpdir } from "node:os";
import { join } from "node:path";
import { Draft } from "../../../operations/change/draft";
import { tenantArgument } from "../../../operations/change/tenant";
import { locksAreStale } from "../../../operations/pulumi/locks";
import { platform, resolved } from "../../support/fleets";

const acme = { name: "acme", namespace: "a" };
const text = "platform: {dataStore: d}\ntenants:\n- {name: acme, namespace: a}\n";

describe("Draft", () => {
  let dir, file;
  beforeEach(() => {
    dir = mkdtempSync(join(tmpdir(), "draft-"));
    writeFileSync((file = join(dir, "fleet.yaml")), text, { mode: 0o600 });
  });
  afterEach(() => rmSync(dir, { recursive: true }));

  it("writes nothing before save, and then through a link, keeping the file's mode", () => {
    const link = join(dir, "link.yaml");
    symlinkSync(file, link);
    const draft = new Draft(link);
    draft.set(acme, ["tokens"], { talosGeneration: 2 });
    assert.equal(draft.tenant(acme).controlPlane.cluster.tokens.talosGeneration, 2);
    assert.equal(readFileSync(file, "utf8"), text);
    draft.save();
    assert.match(readFileSync(file, "utf8"), /talosGeneration: 2/);
    assert.ok(lstatSync(link).isSymbolicLink());
    assert.equal(statSync(file).mode & 0o777, 0o600);
  });

  it("adds a file to a folder, and a document to a single file", () => {
    for (const [path, name] of [
      [file, "b"],
      [dir, "c"],
    ]) {
      const draft = new Draft(path);
      draft.add(name, { tenants: [{ name, namespace: "a" }] });
      draft.save();
    }
    assert.deepEqual(readdirSync(dir), ["c.yaml", "fleet.yaml"]);
    assert.equal(new Draft(file).fleet.tenants.length, 2);
  });

  it("edits a pasted resource, and a pasted pool in its own file", () => {
    const resource = (kind, name, spec) =>
      `apiVersion: apps.cozystack.io/v1alpha1\nkind: ${kind}\nmetadata: {name: ${name}, namespace: a}\nspec: {${spec}}\n`;
    const [cluster, pool] = [join(dir, "cluster.yaml"), join(dir, "pool.yaml")];
    writeFileSync(cluster, resource("Kubernetes", "b", ""));
    writeFileSync(pool, resource("KubernetesNodes", "b-gpu", "cluster: b"));
    const [draft, pasted] = [new Draft(dir), { name: "kubernetes-b", namespace: "a" }];
    assert.equal(draft.written(pasted, ["nodeGroups", "md0"]), undefined);
    draft.set(pasted, ["tokens"], { talosGeneration: 2 });
    draft.set(pasted, ["nodeGroups", "gpu"], { maxReplicas: 3 });
    assert.deepEqual(draft.changes, [
      { file: cluster, text: resource("Kubernetes", "b", "tokens: { talosGeneration: 2 }") },
      { file: pool, text: resource("KubernetesNodes", "b-gpu", "cluster: b, maxReplicas: 3") },
    ]);
  });

  it("keeps a JSON file JSON", () => {
    const json = join(dir, "fleet.json");
    writeFileSync(json, JSON.stringify({ platform, tenants: [acme] }));
    const draft = new Draft(json);
    draft.set(acme, ["tokens"], { talosGeneration: 2 });
    assert.deepEqual(JSON.parse(draft.changes[0].text).tenants, [{ ...acme, tokens: { talosGeneration: 2 } }]);
    assert.throws(() => draft.add("b", { tenants: [] }), /is JSON/);
  });

  it("does not overwrite what someone has edited meanwhile", () => {
    const draft = new Draft(dir);
    draft.set(acme, ["version"], "v1.34");
    writeFileSync(file, `${text}# mine\n`);
    assert.throws(() => draft.save(), /was edited meanwhile/);
    assert.match(readFileSync(file, "utf8"), /# mine/);
  });
});

describe("tenantArgument", () => {
  const fleet = resolved({
    platform,
    tenants: [acme, { name: "x", namespace: "a" }, { name: "x", namespace: "b", host: "x.test" }],
  });

  it("takes a name alone only if one tenant has it", () => {
    assert.deepEqual(tenantArgument("acme", fleet), acme);
    assert.throws(() => tenantArgument("x", fleet), /Write a\/x or b\/x/);
  });

  it("refuses what is no tenant's ID", () => {
    for (const given of ["../x", "a/b/c", "a/*", ""])
      assert.throws(() => tenantArgument(given, fleet), /namespace\/name/);
  });
});

describe("locksAreStale", () => {
  const ended = 2 ** 22 + 1;
  const complaint = (...holders) =>
    `the stack is currently locked by ${holders.length} lock(s).` +
    holders
      .map(
        ([host, pid]) => `\n  file:///state/locks/1.json: created by me@${host} (pid ${pid}) at 2026-01-01T00:00:00Z`,
      )
      .join("");

  it("holds only if every holder was a process of this machine that has ended", () => {
    assert.equal(locksAreStale(complaint([hostname(), ended])), true);
    assert.equal(locksAreStale(complaint([hostname(), ended], [hostname(), process.pid])), false);
    assert.equal(locksAreStale(complaint(["another.example.test", ended])), false);
    assert.equal(locksAreStale("no such stack"), false);
  });
});
