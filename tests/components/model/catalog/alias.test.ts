import assert from "node:assert/strict";
import { builtFrom } from "../../../../components/model/pool/built-from";
import { templateNames } from "../../../../components/model/pool/templates";
import { golden, goldenNamed, otherSchematicID, poolFleet, refuses, resolved } from "../../../support/fleets";

const images = [
  golden("v1.13.5", { alias: ["stable", "lts"] }),
  golden("v1.13.5", { revision: 2, alias: "grown" }),
  golden("v1.13.6", { schematicID: otherSchematicID, alias: "next" }),
  golden("v1.13.6", { arch: "arm64", alias: "arm" }),
  golden("v1.13.6"),
];
const fleet = (pool, talos = {}, catalog = { images }) => poolFleet(pool, { catalog }, { talos });
const poolOf = (...given) => resolved(fleet(...given)).tenants[0].tenant.pools[0];
const cloned = (...given) => poolOf(...given).machine.clone.golden.name;

describe("the alias of a golden", () => {
  it("gives the templates that writing out its version and schematic gives", () => {
    const written = { version: "v1.13.6", schematicID: otherSchematicID };
    for (const osImage of [undefined, { builtin: {} }, { factory: {} }]) {
      const expected = templateNames(poolOf({ osImage }, written));
      assert.deepEqual(templateNames(poolOf({ osImage }, { alias: "next" })), expected);
      assert.deepEqual(templateNames(poolOf({ osImage, talos: { alias: "next" } }, { version: "v1.13.5" })), expected);
    }
  });

  it("stands for the entry's revision and architecture too", () => {
    const names = resolved(fleet({})).catalog.goldens.map(({ name }) => name);
    assert.deepEqual(
      ["lts", "grown", "next", "arm"].map((alias) => cloned({}, { alias })),
      names.slice(0, 4),
    );
  });

  it("gives way to what a pool sets, and is then no cause of its rolls", () => {
    const pool = { talos: { version: "v1.13.6" } };
    assert.equal(cloned(pool, { alias: "grown" }), goldenNamed("v1.13.6"));
    assert.equal(builtFrom(poolOf(pool, { alias: "grown" }))["talos.alias"], undefined);
    assert.equal(
      builtFrom(poolOf({}, { alias: "grown" }))["talos.alias"],
      "grown (v1.13.5, schematic ce4c9805, amd64, revision 2)",
    );
  });

  it("is sent to talos from the other places where people put it", () => {
    const alias = { alias: "stable" };
    const remedy = /Write talos: \{alias: NAME\}/;
    refuses(poolFleet({}, {}, alias), "tenants[0].alias", remedy);
    for (const [pool, path] of [
      [alias, "alias"],
      [{ osImage: alias }, "osImage.alias"],
      [{ image: { factory: alias } }, "image.factory.alias"],
      [{ osImage: { builtin: alias } }, "osImage.builtin.alias"],
    ])
      refuses(poolFleet(pool, { catalog: { images } }), `tenants[0].nodeGroups.md0.${path}`, remedy);
  });

  it("is refused once where it is unknown, ambiguous or contradicted", () => {
    refuses(
      fleet({ osImage: { builtin: {} } }, { alias: "stabel" }),
      "tenants[0].talos.alias",
      /nearest known one, stable/,
    );
    refuses(poolFleet({ talos: { alias: "a" } }), "tenants[0].nodeGroups.md0.talos.alias", /not the alias of a golden/);
    refuses(fleet({}, { alias: "next", version: "v1.13.6" }), "tenants[0].talos.alias", /already decides the version/);
    const twice = { images: [golden("v1.13.5", { alias: "a" }), golden("v1.13.6", { alias: ["b", "a"] })] };
    refuses(fleet({}, {}, twice), "catalog.images[1].alias", /"a" already names .*v1\.13\.5/);
    refuses(
      fleet({}, {}, { images: [golden("v1.13.6", { alias: "a b" })] }),
      "catalog.images[0].alias",
      /"a b" is not/,
    );
  });
});
