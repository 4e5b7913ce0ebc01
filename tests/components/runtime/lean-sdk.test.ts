import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { projectRoot } from "../../support/shared-data";

describe("the fleet program's lean SDK", () => {
  it("loads TypeScript only to serialise a function, and logs all but the registrations", () => {
    const script = `require("./dist/stacks/lean");
      const pulumi = require("@pulumi/pulumi");
      const loaded = () => ["typescript.js", "arborist"].filter((part) => Object.keys(require.cache).join().includes(part));
      const before = loaded();
      const logged = [];
      require("@pulumi/pulumi/runtime/settings").getEngine = () => ({
        log: (request, done) => (logged.push(request.getMessage()), done()),
      });
      new pulumi.ComponentResource("test:index:Thing", "thing");
      const answer = 42;
      pulumi.log.debug("mine").then(() => pulumi.runtime.serializeFunction(() => answer)).then(({ text }) => {
        console.log(JSON.stringify({ before, after: loaded(), logged: logged.slice(0, 1), captured: text.includes("answer: 42") }));
      });`;
    const env = { ...process.env, TALOS_FLEET_DEBUG: "" };
    const output = execFileSync(process.execPath, ["--no-warnings", "-e", script], {
      cwd: projectRoot,
      env,
      encoding: "utf8",
    });
    assert.deepEqual(JSON.parse(output), { before: [], after: ["typescript.js"], logged: ["mine"], captured: true });
  });
});
