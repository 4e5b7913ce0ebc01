import assert from "node:assert/strict";
import { compiled } from "../../sandbox/paths";
import { freePort } from "../../sandbox/cluster/ports";
import { run } from "../e2e/support/run";

describe("a free port", () => {
  it("is not given to another process, though nothing listens on it yet", async () => {
    const port = await freePort();
    const script = `
      const { randomInt } = require("node:crypto");
      const { freePort } = require(${JSON.stringify(compiled("cluster/ports"))});
      const picks = [${port}];
      freePort(() => picks.pop() ?? randomInt(12000, 32000)).then((port) => console.log(String(port)));`;
    const { status, stdout, output } = await run(process.execPath, ["-e", script]);
    assert.equal(status, 0, output);
    assert.match(stdout, /^\d+\n$/);
    assert.notEqual(Number(stdout), port);
  });
});
