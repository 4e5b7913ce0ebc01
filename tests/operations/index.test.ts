import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { run as runProgram } from "../e2e/support/run";
import { scratchProject } from "./support/project";

const manual = readFileSync("docs/reference/operations.md", "utf8");

describe("pulumi-talos-fleet/operations", () => {
  let project;
  beforeEach(async () => (project = await scratchProject()));
  afterEach(() => project.remove());

  /** Runs an ES module of its own, so that all of its output is seen. It works in the scratch project. */
  async function host(source) {
    const args = ["--input-type=module", "--eval", `process.chdir(${JSON.stringify(project.cwd)});\n${source}`];
    const { status, stdout, stderr } = await runProgram(process.execPath, args, { env: { PATH: project.PATH } });
    return { status, stdout, stderr };
  }

  it("prints nothing, sets no exit status and listens to no signal", async () => {
    const run = await host(`
      import { writeFileSync } from "node:fs";
      import { initRepository, makePlan, up } from "pulumi-talos-fleet/operations";
      const listeners = () => ["SIGINT", "SIGTERM", "SIGHUP"].reduce((sum, name) => sum + process.listenerCount(name), 0);
      const [stack, lines, during] = [{ stack: "dev", packs: [] }, [], []];
      const refused = await makePlan({ ...stack, failOn: ["change"] });
      const { succeeded } = await up({ ...stack, onProgress: (line) => (lines.push(line), during.push(listeners())) });
      await up(stack);
      const { written } = initRepository({ folder: "new", from: "1.0.0" });
      const seen = { rule: refused.problems[0].rule, succeeded, lines, during, after: listeners() };
      writeFileSync("seen.json", JSON.stringify({ ...seen, wrote: written.includes("Pulumi.yaml") }));
    `);
    assert.deepEqual(run, { status: 0, stdout: "", stderr: "" });
    assert.deepEqual(JSON.parse(readFileSync(join(project.cwd, "seen.json"), "utf8")), {
      rule: "fail-on",
      succeeded: true,
      lines: ["[1/1] created ConfigMap default/notes"],
      during: [0],
      after: 0,
      wrote: true,
    });
  });

  it("runs the example of its page", async () => {
    const { status, stdout, stderr } = await host(/```js\n(.*?)```/s.exec(manual)[1]);
    assert.deepEqual([status, stdout], [0, "Applied.\n"], stderr);
    assert.deepEqual(project.calls(), ["preview", "preview", "up"]);
  });

  it("has every function and class on its page", async () => {
    const { stdout } = await host(`
      import { createRequire } from "node:module";
      console.log(Object.keys(createRequire(${JSON.stringify(__filename)})("pulumi-talos-fleet/operations")).join());
    `);
    const names = stdout.trim().split(",");
    assert.ok(names.includes("up"), stdout);
    assert.deepEqual(
      names.filter((name) => !manual.includes(`\`${name}\``)),
      [],
    );
  });
});
