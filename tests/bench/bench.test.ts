import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { medianOf, run } from "../../bench/measure";
import { ProcessTree } from "../../bench/processes";
import { run as runProgram } from "../e2e/support/run";
import { projectRoot } from "../support/shared-data";

const bench = (...args) => runProgram(process.execPath, [join(projectRoot, "dist", "bench", "main.js"), ...args]);

describe("the benchmark", () => {
  before(function () {
    if (process.platform !== "linux") this.skip();
  });

  it("adds up the memory of a command's descendants, and of nothing else", async () => {
    const hold = `kept = Buffer.alloc(200 << 20, 1); console.log("held"); process.stdin.resume()`;
    const parent = spawn("sh", ["-c", '"$0" -e "$1"; true', process.execPath, hold]);
    await once(parent.stdout, "data");
    const tree = new ProcessTree(parent.pid);
    tree.sample();
    parent.stdin.end();
    assert.ok(tree.usage.peakMiB > 200 && tree.usage.peakMiB < 300, `${tree.usage.peakMiB} MiB`);
  });

  it("gives no figure for a run that fails or does other work", async () => {
    await assert.rejects(run({ label: "a", command: ["sh", "-c", "echo why >&2; false"] }), /a failed:\nwhy/);
    const didWork = (output) => output === "right\n";
    await assert.rejects(run({ label: "b", command: ["echo", "wrong"], didWork }), /b did not do the work/);
  });

  it("counts text in an output that it does not keep, across the chunks of the pipe", async () => {
    const counts = [];
    const command = [process.execPath, "-e", 'process.stdout.write("a needle.".repeat(100_000))'];
    await run({ label: "c", command, counting: "needle", didWork: (count) => counts.push(count) > 0 });
    assert.deepEqual(counts, ["100000"]);
  });

  it("takes the median run, and keeps every time", () => {
    const timings = [3, 1, 9].map((seconds) => ({ seconds, peakMiB: seconds * 10 }));
    assert.deepEqual(medianOf(timings), { seconds: 3, peakMiB: 30, runs: [3, 1, 9] });
  });

  it("runs the chosen rows at the chosen sizes, and saves their results", async () => {
    const dir = mkdtempSync(join(tmpdir(), "talos-fleet-"));
    const file = join(dir, "results.json");
    const { status, output } = await bench(
      "stream=2",
      "render=2",
      "validate=3",
      "--repeat-seconds=0",
      `--save=${file}`,
    );
    const { timings, targets } = JSON.parse(readFileSync(file, "utf8"));
    rmSync(dir, { recursive: true });
    assert.deepEqual(
      timings.map(({ label }) => label),
      [
        "validate, 1 tenant",
        "validate, 3 tenants",
        "validate, 2 tenants",
        "render, 1 tenant",
        "render, 2 tenants",
        "render, 2 tenants",
        "render --json, 2 tenants",
      ],
    );
    assert.equal(targets[0].value, timings[1].seconds / timings[0].seconds);
    assert.equal(status, targets.every(({ met }) => met) ? 0 : 1, output);
  });

  it("refuses a row or a size that it does not know", async () => {
    for (const [argument, remedy] of Object.entries({ lint: /one of validate, .*render/, "up=0": /at least 1/ })) {
      const { status, stderr } = await bench(argument);
      assert.equal(status, 2);
      assert.match(stderr, remedy);
    }
  });
});
