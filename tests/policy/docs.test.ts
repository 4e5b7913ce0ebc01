import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { configFactsSchema } from "../../components/model/pool/config-facts";
import { packs } from "../../policy/rules";
import { catalogRule } from "../../policy/rules/catalog";
import { projectRoot } from "../support/shared-data";
import { runPack } from "./support/engine";
import { machine } from "./support/hand-written";

const page = readFileSync(join(projectRoot, "docs/reference/policies.md"), "utf8");
const code = (text) => `\`${text}\``;
const allRules = Object.values(packs).flatMap(({ rules }) => rules);

/** The cells of the first table after a heading, without its head. */
function tableUnder(heading) {
  assert.ok(page.includes(`# ${heading}\n`), heading);
  const [table] = /^(\|.*\n)+/m.exec(page.slice(page.indexOf(`# ${heading}\n`)));
  const rows = table.trim().split("\n").slice(2);
  return rows.map((row) =>
    row
      .slice(1, -1)
      .split("|")
      .map((cell) => cell.trim()),
  );
}

describe("docs/reference/policies.md", () => {
  for (const [name, { level, rules }] of Object.entries(packs)) {
    it(`lists each rule of the ${name} pack, with its reason and whether it needs a preview`, () => {
      const rows = [{ ...catalogRule, scope: "stack" }, ...rules].map((rule) => [
        code(rule.name),
        rule.description,
        rule.scope === "stack" ? "yes" : "",
      ]);
      assert.deepEqual(tableUnder(`${code(`talos-fleet-${name}`)}, ${level}`), rows);
    });

    it(`lists no ${name} rule that lacks a test file`, () => {
      const untested = rules.filter((rule) => !existsSync(join(__dirname, "rules", name, `${rule.name}.test.ts`)));
      assert.deepEqual(untested, []);
    });
  }

  it("lists each setting with its default", () => {
    const rows = allRules.flatMap(({ name, settings }) =>
      Object.entries(settings.shape).map(([key, schema]) => {
        const usual = JSON.stringify(schema.parse(undefined));
        return [code(name), code(key), usual ? code(usual) : "", schema.description];
      }),
    );
    assert.deepEqual(tableUnder("Configuration"), rows);
  });

  it("lists each fact of a machine config", () => {
    const listed = tableUnder("Values that a preview does not know").map(([fact]) => fact);
    assert.deepEqual(listed, Object.keys(configFactsSchema.shape).map(code));
  });

  it("has examples that the packs accept", () => {
    const [levels, catalog] = [...page.matchAll(/```json\n([^`]+)```/g)].map(([, text]) => JSON.parse(text));
    for (const [name, given] of Object.entries(levels).filter(([name]) => name !== "all")) {
      const { enforcementLevel, ...settings } = typeof given === "string" ? {} : given;
      allRules.find((rule) => rule.name === name).settings.parse(settings);
    }
    assert.deepEqual(runPack("invariants", [machine({ storageClass: "replicated-nvme" })], catalog), {});
  });
});
