import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "js-yaml";
import { planJobs } from "../../.github/scripts/plan-jobs.cjs";
import { findCondaProgram } from "../../sandbox/tools/conda";
import { projectRoot } from "../support/shared-data";

const files = readdirSync(join(projectRoot, ".github", "workflows")).map((file) => `.github/workflows/${file}`);
const read = (file) => load(readFileSync(join(projectRoot, file), "utf8"));
const [preview, apply] = ["preview", "apply"].map((name) => read(`.github/workflows/${name}.yml`));

/** Runs a step's script as the runner would, where `npm` is this shell function. */
function runStep(job, name, npm, env = {}) {
  const script = `npm() { ${npm}; }\n${job.steps.find((step) => step.name === name).run}`;
  const options = { cwd: projectRoot, env: { PATH: process.env.PATH, ...env }, encoding: "utf8" };
  return spawnSync("bash", ["-eo", "pipefail", "-c", script], options);
}

describe("the GitHub workflows", () => {
  const actionlint = findCondaProgram("actionlint");
  (actionlint ? it : it.skip)(
    `pass actionlint${actionlint ? "" : " (skipped: run `npm run sandbox -- tools`)"}`,
    () => {
      const { status, stdout, stderr } = spawnSync(actionlint, files, { cwd: projectRoot, encoding: "utf8" });
      assert.equal(status, 0, stdout + stderr);
    },
  );

  it("put no expression in a script, where its value would become code", () => {
    const steps = [
      ...files.flatMap((file) => Object.values(read(file).jobs).flatMap((job) => job.steps)),
      ...read(".github/actions/setup/action.yml").runs.steps,
    ];
    const scripts = steps.flatMap((step) => step.run ?? step.with?.script ?? []);
    assert.ok(scripts.length > 0);
    for (const script of scripts) assert.ok(!script.includes("${{"), script);
  });

  it("give a fork validate only, with no secret and no runner of ours", () => {
    assert.equal(preview.on, "pull_request");
    assert.deepEqual(preview.permissions, { contents: "read" });
    const { validate, ...others } = preview.jobs;
    assert.doesNotMatch(JSON.stringify([preview.env, validate]), /secrets\.|environment|permissions|FLEET_RUNNER/);
    const ownBranchesOnly = ({ if: condition = "", needs = [] }) =>
      !condition.includes("||") &&
      (condition.includes("github.event.pull_request.head.repo.full_name == github.repository") ||
        [needs].flat().some((job) => condition.includes(`${job}.result != 'skipped'`) && ownBranchesOnly(others[job])));
    for (const [name, job] of Object.entries(others)) assert.ok(ownBranchesOnly(job), name);
  });

  it("validate every environment, and fail if any is invalid", () => {
    const npm = 'echo "$6"; [ "$6" != stacks/production/ ]';
    const { status, stdout } = runStep(preview.jobs.validate, "Validate", npm);
    assert.equal(status, 1);
    assert.match(stdout, /stacks\/production\/\n[^]*stacks\/staging\//);
  });

  it("spread the affected stacks over jobs, and plan an environment whole if it has no list", () => {
    const folder = mkdtempSync(join(tmpdir(), "talos-fleet-lists-"));
    const lists = [{ batches: [["a", "a.shard-1"], ["a.shard-2"]] }, { batches: [[]] }, { error: "no login" }];
    lists.forEach((list, i) => writeFileSync(join(folder, `${i}.json`), JSON.stringify(list)));
    const { jobs, expected } = planJobs(["a", "b", "c", "d"], folder);
    const command = ({ stack, batch, whole, only }) => {
      const env = { STACK: stack, BATCH: String(batch), WHOLE: String(whole), ONLY: only, RUNNER_TEMP: folder };
      const { stdout } = runStep(preview.jobs.preview, "Preview", 'shift 4; printf "%s|" "$@"', env);
      return stdout.replace(folder, "");
    };
    const commands = jobs.map(command);
    rmSync(folder, { recursive: true });
    assert.deepEqual(commands, [
      "plan|--stack|a|--save|/parts/0.json|--only|a,a.shard-1|",
      "plan|--stack|a|--save|/parts/1.json|--only|a.shard-2|",
      "plan|--stack|b|--save|/parts/0.json|--only||",
      "plan|--stack|c|--save|/parts/0.json|",
      "plan|--stack|d|--save|/parts/0.json|",
    ]);
    assert.deepEqual(expected, ["a,a.shard-1,a.shard-2", "", "", ""]);
  });

  it("apply the reviewed plan, and without one only what is harmless", () => {
    const flags = (env) =>
      runStep(apply.jobs.apply, "Apply", 'shift 4; printf "%s|" "$@"', { STACK: "staging", ...env }).stdout;
    assert.equal(flags({}), "up|--stack|staging|--yes|--fail-on|roll,delete,shrink,secret|");
    assert.equal(
      flags({ PLAN: "$(echo a) b", MAX_REPLACED: "all" }),
      "up|--stack|staging|--yes|--plan|$(echo a) b|--max-replaced|all|",
    );
  });
});
