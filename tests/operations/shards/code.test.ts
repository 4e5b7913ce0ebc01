import assert from "node:assert/strict";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { projectRoot } from "../../support/shared-data";

describe("the hash of the code", () => {
  let dir;
  const append = (file) => {
    mkdirSync(dirname(join(dir, file)), { recursive: true });
    appendFileSync(join(dir, file), "\n// changed");
  };
  /** Runs a copy of the built package, which a test may edit, on a project that has installed another. */
  function digest(running = "running") {
    const { codeDigest } = createRequire(join(dir, running, "package.json"))("./dist/operations/shards/code.js");
    return codeDigest(join(dir, "project"));
  }

  before(() => {
    dir = mkdtempSync(join(tmpdir(), "talos-fleet-code-"));
    for (const entry of ["package.json", "dist/operations", "dist/components/base"])
      cpSync(join(projectRoot, entry), join(dir, "running", entry), { recursive: true });
    symlinkSync(join(projectRoot, "node_modules"), join(dir, "node_modules"));
    append("project/index.js");
    append("project/node_modules/pulumi-talos-fleet/dist/components/index.js");
    writeFileSync(join(dir, "project/Pulumi.yaml"), "main: index.js");
  });
  after(() => rmSync(dir, { recursive: true }));

  for (const copy of ["running", "project/node_modules/pulumi-talos-fleet"]) {
    for (const file of [
      "dist/components/base/values/data.js",
      "dist/operations/plan/planner.js",
      "dist/cli/main.js",
      "dist/any/other/folder/file.js",
      "policy/packs/invariants/index.js",
    ]) {
      it(`changes with ${copy}/${file}`, () => {
        const earlier = digest();
        append(join(copy, file));
        assert.notEqual(digest(), earlier);
      });
    }
  }

  it("stays when only documents and declarations change", () => {
    const earlier = digest();
    for (const file of ["README.md", "dist/components/index.d.ts"]) append(join("running", file));
    assert.equal(digest(), earlier);
  });

  it("is the same wherever the package lies", () => {
    cpSync(join(dir, "running"), join(dir, "some/where/else"), { recursive: true });
    assert.equal(digest("some/where/else"), digest());
  });
});
