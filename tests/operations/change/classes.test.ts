/** The commands that edit a fleet or store a part of it, on one with classes and includes. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { renderFleet } from "../../../components/model/fleet/render";
import { plainEntry, sharedParts } from "../../../operations/backup/describe";
import { Draft } from "../../../operations/change/draft";
import { editFleet } from "../../../operations/migrate/record";
import { refuseOutsideIncludes } from "../../../operations/operator/run";
import { addEntry, compareEntry, prepareReturn } from "../../../operations/restore/entry";
import { planThrowaway } from "../../../operations/verify/throwaway";
import { golden } from "../../support/fleets";
import { scratchFolder } from "../../support/folders";
import { header } from "../restore/support";

const acme = header.tenant;
const other = { ...acme, name: "other" };

const files = {
  "env/platform.yaml": "include: [../common, more/acme.yaml]\nplatform: {dataStore: etcd, defaultClass: base}\n",
  "env/more/acme.yaml": "tenants:\n  - {name: acme, namespace: tenant-acme, nodeGroups: {batch: false}}\n",
  "env/other.yaml": "tenants:\n  - {name: other, namespace: tenant-acme}\n",
  "common/catalog.yaml": { catalog: { images: [golden()] } },
  "common/classes.yaml": `classes:
  base:
    shard: one
    platform: {dataStore: shared}
    tokens: {talosGeneration: 2}
    nodeGroups: {main: {diskSize: 50Gi, roles: [web]}, batch: {}}
`,
};

describe("a fleet with classes and includes", () => {
  const write = scratchFolder();
  let dir;
  const draftOf = (more = {}) => new Draft(join((dir = write({ ...files, ...more })), "env"));
  const changed = (draft) => draft.changes.map(({ file }) => relative(dir, file));
  const objectsOf = ({ fleet }, { name }) =>
    renderFleet({ ...fleet, tenants: fleet.tenants.filter(({ section }) => section.value.name === name) });

  it("is edited in the tenant's own entry, which then overrides its class", () => {
    const draft = draftOf();
    const before = objectsOf(draft, other);
    draft.set(acme, ["tokens"], { talosGeneration: 3 });
    draft.set(acme, ["shard"], "two");
    assert.equal(relative(dir, editFleet(draft, acme, "new")), "env/more/acme.yaml");
    assert.deepEqual(changed(draft), ["env/more/acme.yaml"]);
    draft.save();

    const saved = new Draft(join(dir, "env"));
    const { shard, controlPlane } = saved.tenant(acme);
    assert.deepEqual([shard, controlPlane.dataStore, controlPlane.cluster.tokens.talosGeneration], ["two", "new", 3]);
    assert.deepEqual(objectsOf(saved, other), before);
  });

  it("gets a golden in the file that holds its catalog", () => {
    const draft = draftOf();
    draft.set("catalog", ["images", 1], golden("v1.13.7"));
    assert.deepEqual([changed(draft), draft.fleet.catalog.goldens.length], [["common/catalog.yaml"], 2]);
    draft.save();
    assert.match(readFileSync(join(dir, "common/catalog.yaml"), "utf8"), /v1\.13\.7/);
  });

  it("stamps a restored pool that comes from a class, and leaves the rest of it to the class", () => {
    const draft = draftOf();
    prepareReturn(draft, header, { "main/defaults-1": { clone: false } });
    const [{ settings }, ...more] = draft.tenant(acme).pools;
    assert.deepEqual(
      [settings.stamp, settings.roles, settings.diskSize, more],
      [{ clone: false }, ["web"], "50Gi", []],
    );
    assert.deepEqual(changed(draft), ["env/more/acme.yaml"]);
  });

  it("refuses to take a value out of a class for one tenant", () => {
    assert.throws(
      () => draftOf().set(acme, ["shard"], null),
      /classes\.yaml: classes\.base\.shard must go for one tenant/,
    );
  });

  it("is archived written out, and restored the same into a fleet with other classes or none", () => {
    const source = draftOf();
    const archive = { ...header, fleet: { entry: plainEntry(source.find(acme)), ...sharedParts(source) } };
    assert.deepEqual(compareEntry(source, archive), []);
    const empty = new Draft(join(dir, "empty"));
    const withOthers = draftOf({
      "env/more/acme.yaml": "",
      "common/classes.yaml": "classes: {base: {version: v1.34, nodeGroups: {extra: {}}}}",
    });
    for (const draft of [empty, withOthers]) {
      addEntry(draft, archive);
      assert.deepEqual(objectsOf(draft, acme), objectsOf(source, acme));
    }
  });

  it("gives verify's tenant the merged values of its model, and no class", () => {
    const wanted = { owner: "fleet/verify", namespace: acme.namespace, patienceSeconds: 600, like: "acme" };
    const { tenant } = planThrowaway(draftOf().fleet, wanted);
    assert.deepEqual(
      [tenant.controlPlane.dataStore, ...tenant.pools.map(({ name, settings }) => `${name} ${settings.diskSize}`)],
      ["shared", "main 50Gi", "spare 50Gi"],
    );
  });

  it("is refused for the operator if an included file is outside the repository", () => {
    const { fleet } = draftOf();
    const layout = { fleet, target: { projectDir: join(dir, "env"), fleetPath: join(dir, "env") } };
    assert.throws(
      () => refuseOutsideIncludes(layout),
      /includes .*common\/catalog\.yaml, which is outside the repository/,
    );
    assert.doesNotThrow(() => refuseOutsideIncludes(layout, "./env/"));
  });
});
