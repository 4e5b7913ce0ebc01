import assert from "node:assert/strict";
import { Interrupted } from "../../../operations/pulumi/engine";
import { Locked } from "../../../operations/pulumi/environment-lock";
import { up } from "../../../operations/up/run";
import { deferred } from "../support/deferred";
import { scratchProject } from "../support/project";

describe("the operation up", () => {
  const { PATH } = process.env;
  let project;
  const run = (options = {}) => up({ stack: "dev", cwd: project.cwd, packs: [], ...options });
  beforeEach(async () => (process.env.PATH = (project = await scratchProject()).PATH));
  afterEach(() => {
    process.env.PATH = PATH;
    project.remove();
  });

  it("applies nothing that is not approved", async () => {
    assert.equal((await run({ approve: () => false })).applied, false);
    assert.deepEqual(project.calls(), ["preview"]);
  });

  it("plans again after a yes, and applies the same plan", async () => {
    const result = await run({ approve: () => true });
    assert.deepEqual(Object.keys(result), ["applied", "succeeded", "problems", "plan"]);
    assert.deepEqual([result.succeeded, project.calls()], [true, ["preview", "preview", "up"]]);
  });

  it("refuses a plan that changed while the question stood", async () => {
    const shown = [];
    const approve = () => (project.write("value", "2"), true);
    const { applied, plan } = await run({ approve, onPlan: ({ id }) => shown.push(id) });
    assert.deepEqual([applied, plan.problems[0].rule, new Set(shown).size], [false, "approval", 2]);
    assert.deepEqual(project.calls(), ["preview", "preview"]);
  });

  it("interrupts Pulumi once when its signal is aborted, and lets a later run go ahead", async () => {
    const stop = new AbortController();
    project.write("hold", "1");
    await assert.rejects(run({ signal: stop.signal, onProgress: () => stop.abort() }), Interrupted);
    await assert.rejects(run({ signal: stop.signal }), /interrupted before stack dev/);
    assert.equal((await run({ approve: () => false })).plan.steps.length, 1);
    assert.deepEqual(project.calls(), ["preview", "up", "SIGINT", "preview"]);
  });

  it("holds the lock while the question stands, so that a second run starts no Pulumi", async () => {
    const asked = deferred();
    const answer = deferred();
    const first = run({ approve: () => (asked.resolve(), answer.promise) });
    await asked.promise;
    await assert.rejects(run(), Locked);
    answer.resolve(false);
    await first;
    assert.deepEqual([project.calls(), project.leases.stored.size], [["preview"], 0]);
  });

  it("interrupts Pulumi when its lock is taken away", async () => {
    project.write("hold", "1");
    await assert.rejects(run({ onProgress: () => project.leases.stored.clear() }), /It lost the lock of p\/dev/);
    assert.deepEqual(project.calls(), ["preview", "up", "SIGINT"]);
  });

  it("refuses an option that would switch a check off by mistake", async () => {
    await assert.rejects(run({ maxReplaced: NaN }), /--max-replaced: NaN is not a whole number/);
    await assert.rejects(run({ parallel: 0 }), /--parallel: 0 is not a whole number of at least 1/);
    await assert.rejects(run({ packs: ["prod"] }), /--packs: "prod" is not one of/);
    await assert.rejects(run({ failOn: ["rolls"] }), /--fail-on: "rolls" is not one of/);
    assert.ok(!project.calls().includes("up"));
  });
});
