import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { commandReference } from "../../cli/reference";
import { dig } from "../../components/base/values/data";
import { editorSchema, referencePage } from "../../components/model/fleet/reference";
import { projectRoot } from "../support/shared-data";

const read = (file) => readFileSync(join(projectRoot, file), "utf8");

describe("files that `npm run generate` writes", () => {
  it("are in step with the schema", () => {
    assert.deepEqual(JSON.parse(read("fleet.schema.json")), JSON.parse(JSON.stringify(editorSchema())));
    assert.equal(read("docs/reference/fleet-reference.md"), referencePage());
  });

  it("are in step with the commands, and explain every argument and option", () => {
    const page = commandReference();
    assert.ok(read("docs/reference/commands.md") === `${page}\n`, "The page is out of date. Run `npm run generate`.");
    assert.match(page, /^### up\n[^#]*\| `--max-replaced <number>` \| The most VMs .*default: 20/m);
    assert.deepEqual(page.match(/^.*\| [.(].*$/gm), null);
  });

  it("offer a class the keys of a tenant but its name, and a pool that is false", () => {
    const schema = editorSchema();
    const tenant = schema.properties.tenants.items.properties;
    const { class: parent, ...shared } = schema.properties.classes.additionalProperties.properties;
    const targets = Object.entries(shared).map(([key, { $ref }]) => [key, dig(schema, ...$ref.split("/").slice(1))]);
    const expected = Object.entries(tenant).filter(([key]) => !["name", "namespace", "class"].includes(key));
    assert.deepEqual([parent.type, targets], ["string", expected]);
    assert.equal(tenant.nodeGroups.additionalProperties.anyOf[1].const, false);
  });

  it("explain every key", () => assert.deepEqual(referencePage().match(/^.*\| {2}\|$/gm), null));
});
