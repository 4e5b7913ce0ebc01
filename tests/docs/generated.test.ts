import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { editorSchema, referencePage } from "../../components/model/fleet/reference";
import { projectRoot } from "../support/shared-data";

const read = (file) => readFileSync(join(projectRoot, file), "utf8");

describe("files that `npm run generate` writes", () => {
  it("are in step with the schema", () => {
    assert.deepEqual(JSON.parse(read("fleet.schema.json")), JSON.parse(JSON.stringify(editorSchema())));
    assert.equal(read("docs/fleet-reference.md"), referencePage());
  });

  it("explain every key", () => assert.deepEqual(referencePage().match(/^.*\| {2}\|$/gm), null));
});
