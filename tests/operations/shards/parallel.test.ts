import assert from "node:assert/strict";
import { setImmediate as tick } from "node:timers/promises";
import { CannotRun } from "../../../operations/common/outcome";
import { Interrupted } from "../../../operations/pulumi/engine";
import { inParallel, StackProgress } from "../../../operations/shards/parallel";

describe("running stacks in parallel", () => {
  it("keeps to the bound and to the order", async () => {
    let [running, most] = [0, 0];
    const results = await inParallel([5, 1, 4, 2, 3], 2, async (ticks) => {
      most = Math.max(most, ++running);
      for (let i = 0; i < ticks; i++) await tick();
      running--;
      return ticks;
    });
    assert.deepEqual([results, most], [[5, 1, 4, 2, 3], 2]);
  });

  it("goes on after a stack that cannot run, and starts no more after an interrupt", async () => {
    const errors = { b: new CannotRun("locked"), d: new Interrupted("interrupted") };
    const lines = [];
    const progress = new StackProgress(5, (line) => lines.push(line));
    const run = (stack) =>
      progress.run(
        stack,
        () => (errors[stack] ? Promise.reject(errors[stack]) : Promise.resolve("fine")),
        String,
        String,
      );
    await assert.rejects(inParallel([..."abcde"], 1, run), Interrupted);
    assert.deepEqual(lines, ["[stack 1/5] a: fine", "[stack 2/5] b: locked", "[stack 3/5] c: fine"]);
  });
});
