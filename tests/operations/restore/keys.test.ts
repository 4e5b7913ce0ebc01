import assert from "node:assert/strict";
import { differences, tally } from "../../../operations/restore/keys";
import { all } from "./support";

/** Each value is its text, or an object with more fields. */
async function* keys(values) {
  for (const name of Object.keys(values).sort()) {
    const { text = values[name], ...rest } = typeof values[name] === "string" ? {} : values[name];
    yield { name, value: Buffer.from(text), revision: 5, ...rest };
  }
}

const compare = (archived, stored, present = {}) =>
  differences(keys(archived), keys(stored), { nodes: new Set(), bindings: new Set(), ...present });

const steps = async (...args) => (await all(compare(...args))).map(({ action, name }) => `${action} ${name}`);

describe("the keys that a restore changes", () => {
  it("are those that differ, counted by resource", async () => {
    const archived = { "a.io/bs/x": "1", "pods/d/gone": "1", "pods/d/edited": "1", "pods/d/same": "1" };
    const stored = { "pods/d/edited": "2", "pods/d/new": "1", "pods/d/same": "1", "roles/d/new": "1" };
    assert.deepEqual((await tally(compare(archived, stored))).changes, [
      { resource: "bs.a.io", add: 1, overwrite: 0, delete: 0 },
      { resource: "pods", add: 1, overwrite: 1, delete: 1 },
      { resource: "roles", add: 0, overwrite: 0, delete: 1 },
    ]);
  });

  it("include one whose version would go back, or that has lost its lease", async () => {
    const archived = { a: { text: "1", revision: 9 }, b: { text: "1", ttl: 9 }, c: { text: "1", ttl: 9 } };
    const stored = { a: "1", b: "1", c: { text: "1", lease: "7" } };
    assert.deepEqual(await steps(archived, stored), ["overwrite a", "overwrite b"]);
    assert.deepEqual(await steps({ a: "1" }, { a: "1" }, { aboveRevision: 5 }), ["overwrite a"]);
  });

  it("leave today's Nodes alone, and bring back only one that a Machine has", async () => {
    const archived = { "minions/old": "1", "minions/both": "1", "minions/lost": "1", "csinodes/old": "1" };
    const stored = { "minions/both": "2", "minions/new": "1", "leases/kube-node-lease/new": "1" };
    assert.deepEqual(await steps(archived, stored, { nodes: new Set(["both", "new", "lost"]) }), ["add minions/lost"]);
  });

  it("bring back no bootstrap token, no access that the fleet manages, and no address or attachment", async () => {
    const token = "secrets/kube-system/bootstrap-token-";
    const archived = {
      [`${token}aaaaaa`]: "valid",
      "clusterrolebindings/admins": "with a user who has left",
      "clusterrolebindings/own": "1",
      "masterleases/10.0.0.1": "1",
      "volumeattachments/old": "1",
    };
    const stored = { [`${token}aaaaaa`]: "revoked", "clusterrolebindings/admins": "2", "volumeattachments/new": "1" };
    assert.deepEqual(await steps(archived, stored, { bindings: new Set(["admins"]) }), [
      "add clusterrolebindings/own",
      `delete ${token}aaaaaa`,
    ]);
  });

  it("keep no value that the archive's encryption keys cannot read", async () => {
    const stored = { "minions/a": "k8s:enc:aescbc:v1:new:", "minions/b": "k8s:enc:aescbc:v1:new:", "minions/c": "2" };
    const present = { nodes: new Set(["a", "b", "c"]), otherEncryptionKeys: true };
    assert.deepEqual(await steps({ "minions/a": "1" }, stored, present), ["overwrite minions/a", "delete minions/b"]);
  });
});
