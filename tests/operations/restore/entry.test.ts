import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { dataStoreSchema } from "../../../components/base/kubernetes/names";
import { templateNames } from "../../../components/model/pool/templates";
import { plainEntry, sharedParts } from "../../../operations/backup/describe";
import { encryptionConfig } from "../../../operations/backup/objects";
import { Draft } from "../../../operations/change/draft";
import { addEntry, compareEntry, prepareReturn } from "../../../operations/restore/entry";
import { header, useFolder } from "./support";

const { tenant } = header;

describe("the fleet entry of a restored tenant", () => {
  const path = useFolder();

  function draftOf(more = "") {
    const entry = `{name: acme, namespace: tenant-acme, ${more}}`;
    writeFileSync(path("fleet.yaml"), `platform: {dataStore: etcd}\ntenants:\n  - ${entry}\n`);
    return new Draft(path("fleet.yaml"));
  }

  it("comes from the archive if there is none, with the platform if that is missing too", () => {
    const entry = plainEntry(
      draftOf("version: 1.35, ring: no, deleteVolumes: no, controlPlane: {replicas: 3}").find(tenant),
    );
    const draft = new Draft(path("empty"));
    addEntry(draft, { ...header, fleet: { ...header.fleet, entry } });
    const { ring, controlPlane } = draft.tenant(tenant);
    assert.deepEqual([ring, controlPlane.settings.deleteVolumes, controlPlane.dataStore], ["no", false, "tenant-root"]);
    assert.equal(controlPlane.settings.controlPlane.replicas, 3);
  });

  it("has its patch files written out, so that its pools get the same templates without them", () => {
    const file = "{path: /var/a, op: create, permissions: 0644, content: a}";
    writeFileSync(
      path("a.patch"),
      `machine: {files: [${file}], nodeLabels: {gpu: on}}\n---\nmachine: {sysctls: {a.b: 1.30}}`,
    );
    const original = draftOf("talos: {patches: [{file: a.patch}]}");
    const fleet = JSON.parse(JSON.stringify({ entry: plainEntry(original.find(tenant)), ...sharedParts(original) }));
    const draft = new Draft(path("empty"));
    addEntry(draft, { ...header, fleet });
    const [before, after, unpatched] = [original, draft, draftOf()].map((it) =>
      templateNames(it.tenant(tenant).pools[0]),
    );
    assert.deepEqual(after, before);
    assert.notDeepEqual(after, unpatched);
  });

  it("stays as it is if there is one, and a warning says where it differs", () => {
    const draft = draftOf("ring: late");
    addEntry(draft, header);
    assert.deepEqual(draft.changes, []);
    assert.deepEqual(compareEntry(draft, header), [
      "The fleet's entry differs from the archive's at ring. The restore follows the fleet's entry.",
    ]);
  });

  it("is refused with an older minor, other ranges, or without the encryption keys", () => {
    assert.throws(() => compareEntry(draftOf("version: v1.34"), header), /may not read what v1\.35\.6 stored/);
    assert.throws(() => compareEntry(draftOf("network: {pods: 10.1.0.0/16}"), header), /network\.pods of .* is "10\.1/);
    const encrypted = { ...header, running: { ...header.running, encryption: { kind: "Secret", name: "keys" } } };
    assert.throws(() => compareEntry(draftOf(), encrypted), /encrypted with the keys in Secret keys/);

    const draft = draftOf(`controlPlane: {apiServer: {
      extraArgs: [--encryption-provider-config=/etc/e/c.yaml],
      extraVolumes: [{name: a, configMap: {name: audit}}, {name: k, secret: {secretName: keys}}],
      extraVolumeMounts: [{name: a, mountPath: /etc/e/c}, {name: k, mountPath: /etc/e}]}}`);
    assert.deepEqual(encryptionConfig(draft.tenant(tenant).controlPlane), encrypted.running.encryption);
    assert.equal(compareEntry(draft, encrypted).length, 1);
  });

  it("of a tenant that returns keeps its stamps and generations, and loses inherited templates", () => {
    const { fingerprint } = templateNames(draftOf("nodeGroups: {a: {}}").tenant(tenant).pools[0]);
    const draft = draftOf(`tokens: {talosGeneration: 3}, nodeGroups: {
      a: {templateNames: {machine: m, config: c, fingerprint: "${fingerprint}"}}, b: {}, c: {}}`);
    const stamp = { clone: false, installerRepository: "registry.example.org/installer" };
    const saved = { "a/defaults-1": { clone: false }, "b/defaults-1": stamp, "c/defaults-1": { clone: true } };
    const warnings = prepareReturn(draft, header, saved);
    const { controlPlane, pools } = draft.tenant(tenant);
    assert.deepEqual(
      pools.map(({ settings }) => settings.stamp),
      [undefined, stamp, undefined],
    );
    assert.equal(pools[0].settings.templateNames, undefined);
    assert.equal(controlPlane.settings.adopted.talosGeneration, 3);
    assert.equal(controlPlane.dataStoreSchema, dataStoreSchema(tenant));
    assert.match(warnings.join(), /^Pool c gets today's defaults/);
  });
});
