import assert from "node:assert/strict";
import { run } from "../../e2e/support/run";
import { projectRoot } from "../../support/shared-data";

describe("examples/unit-test", () => {
  it("passes under Node's own test runner", async () => {
    const args = ["--test", "--test-reporter=tap", "dist/examples/unit-test/index.js"];
    const { status, output } = await run(process.execPath, args, { cwd: projectRoot });
    assert.equal(status, 0, output);
    assert.match(output, /^# pass 3$/m);
  });
});
