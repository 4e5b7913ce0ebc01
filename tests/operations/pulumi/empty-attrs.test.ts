import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { mock } from "node:test";
import { removeEmptyAttrs } from "../../../operations/pulumi/empty-attrs";

describe("an empty .attrs", () => {
  let folder;
  beforeEach(() => {
    folder = fs.mkdtempSync(join(tmpdir(), "talos-fleet-attrs-"));
    fs.mkdirSync(join(folder, "p"));
    const files = { "a.json": "{}", "a.json.attrs": "", "b.json": "", "b.json.attrs": "{}" };
    for (const [name, text] of Object.entries(files)) fs.writeFileSync(join(folder, "p", name), text);
  });
  afterEach(() => {
    mock.restoreAll();
    fs.rmSync(folder, { recursive: true });
  });

  it("is removed, and neither a whole one nor any state", () => {
    removeEmptyAttrs(folder);
    assert.deepEqual(fs.readdirSync(join(folder, "p")), ["a.json", "b.json", "b.json.attrs"]);
  });

  it("is named in a command where it may not be removed", () => {
    mock.method(fs, "unlinkSync", () => {
      throw Object.assign(new Error("Denied."), { code: "EACCES" });
    });
    assert.throws(
      () => removeEmptyAttrs(folder),
      ({ message }) => message.endsWith(`run: rm '${join(folder, "p", "a.json.attrs")}'`),
    );
  });
});
