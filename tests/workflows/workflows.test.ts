import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";
import { load } from "js-yaml";
import { planJobs } from "../../.github/scripts/plan-jobs.cjs";
import { buildProgram } from "../../cli/program";
import { findCondaProgram } from "../../sandbox/tools/conda";
import { PULUMI_VERSION } from "../../sandbox/tools/go";
import { projectRoot } from "../support/shared-data";

const files = readdirSync(join(projectRoot, ".github", "workflows")).map((file) => `.github/workflows/${file}`);
const read = (file) => load(readFileSync(join(projectRoot, file), "utf8"));
const [preview, apply, rollout, renew, drift, backup] = ["preview", "apply", "rollout", "renew", "drift", "backup"].map(
  (name) => read(`.github/workflows/${name}.yml`),
);

/** Runs a step's script as the runner would, where `npm` is this shell function. */
function runStep(job, name, npm, env = {}, cwd = projectRoot) {
  const script = `npm() { ${npm}; }\n${job.steps.find((step) => step.name === name).run}`;
  const options = { cwd, env: { PATH: process.env.PATH, ...env }, encoding: "utf8" };
  return spawnSync("bash", ["-eo", "pipefail", "-c", script], options);
}

describe("the GitHub workflows", () => {
  const actionlint = findCondaProgram("actionlint");
  (actionlint ? it : it.skip)(
    `pass actionlint${actionlint ? "" : " (skipped: run `npm run sandbox -- tools`)"}`,
    () => {
      const { status, stdout, stderr } = spawnSync(actionlint, ["-config-file", ".github/actionlint.yaml", ...files], {
        cwd: projectRoot,
        encoding: "utf8",
      });
      assert.equal(status, 0, stdout + stderr);
    },
  );

  it("filter no paths, since a fleet may include any file of the repository", () => {
    for (const file of files) assert.doesNotMatch(JSON.stringify(read(file).on), /"paths(-ignore)?"/, file);
  });

  it("put no expression in a script, where its value would become code", () => {
    const steps = [
      ...files.flatMap((file) => Object.values(read(file).jobs).flatMap((job) => job.steps)),
      ...read(".github/actions/setup/action.yml").runs.steps,
    ];
    const scripts = steps.flatMap((step) => step.run ?? step.with?.script ?? []);
    assert.ok(scripts.length > 0);
    for (const script of scripts) assert.ok(!script.includes("${{"), script);
  });

  it("give a fork validate and diff only, with no secret and no runner of ours", () => {
    assert.equal(preview.on, "pull_request");
    assert.deepEqual(preview.permissions, { contents: "read" });
    const { validate, diff, plan, ...others } = preview.jobs;
    assert.doesNotMatch(
      JSON.stringify([preview.env, validate, diff, plan]),
      /secrets\.|environment|permissions|FLEET_RUNNER/,
    );
    const ownBranchesOnly = ({ if: condition = "", needs = [] }) =>
      !condition.includes("||") &&
      (condition.includes("github.event.pull_request.head.repo.full_name == github.repository") ||
        [needs].flat().some((job) => condition.includes(`${job}.result != 'skipped'`) && ownBranchesOnly(others[job])));
    for (const [name, job] of Object.entries(others)) assert.ok(ownBranchesOnly(job), name);
  });

  it("report each check that the manual requires under its bare name, however the other jobs end", () => {
    const manual = readFileSync(join(projectRoot, "docs/guides/pull-requests.md"), "utf8");
    const [, ...required] = /require the checks `(\w+)` and `(\w+)`/.exec(manual);
    for (const id of required) {
      const { name = id, strategy, needs, if: condition } = preview.jobs[id];
      assert.deepEqual([name, strategy, condition], [id, undefined, needs && "always()"]);
    }
  });

  it("fail the required check unless every plan that was due has passed", () => {
    const gate = preview.jobs.plan;
    const { DUE, RESULTS } = gate.steps[0].env;
    const bare = (text) => text.replace(/\$\{\{|\}\}|\s/g, "");
    assert.equal(bare(DUE), bare(preview.jobs.affected.if));
    assert.equal(bare(RESULTS), bare("join(needs.*.result, ' ')"));
    assert.deepEqual(gate.needs, ["spread", "preview", "join"]);

    const status = (due, results) =>
      runStep(gate, "Require every plan", ":", { DUE: String(due), RESULTS: results.join(" ") }).status;
    const passed = gate.needs.map(() => "success");
    assert.equal(status(true, passed), 0);
    for (const result of ["failure", "cancelled", "skipped"])
      for (const i of passed.keys()) assert.equal(status(true, passed.with(i, result)), 1, `${i} ${result}`);
    assert.equal(status(false, ["skipped", "skipped", "skipped"]), 0);
  });

  it("queue every run that writes, and cancel none", () => {
    for (const { concurrency } of [apply, rollout, renew])
      assert.deepEqual(concurrency, { group: "apply", "cancel-in-progress": false, queue: "max" });
  });

  it("install the Pulumi that the tests run", () => {
    const step = read(".github/actions/setup/action.yml").runs.steps.find(({ uses }) => uses?.startsWith("pulumi/"));
    assert.equal(step.with["pulumi-version"], PULUMI_VERSION);
  });

  it("join batches to stay within GitHub's 256 jobs, and lose no stack", () => {
    const folder = mkdtempSync(join(tmpdir(), "talos-fleet-lists-"));
    const lists = [200, 300, 3].map((length, i) => Array.from({ length }, (_, n) => [`${i}.shard-${n}`]));
    lists.forEach((batches, i) => writeFileSync(join(folder, `${i}.json`), JSON.stringify({ batches })));
    const { jobs } = planJobs(["a", "b", "c", "d"], folder);
    rmSync(folder, { recursive: true });
    const of = (i) => jobs.filter(({ index }) => index === i);
    assert.deepEqual(
      [0, 1, 2, 3].map((i) => of(i).length),
      [126, 126, 3, 1],
    );
    for (const [i, batches] of lists.entries())
      assert.deepEqual(
        of(i)
          .flatMap(({ only }) => only.split(","))
          .sort(),
        batches.flat().sort(),
      );
  });

  it("validate every environment, and fail if any is invalid", () => {
    const npm = 'echo "$7"; [ "$7" != stacks/production/ ]';
    const { status, stdout } = runStep(preview.jobs.validate, "Validate", npm);
    assert.equal(status, 1);
    assert.match(stdout, /stacks\/production\/\n[^]*stacks\/staging\//);
  });

  it("compare each environment with the base where no plan is due, a new one and a removed one too", () => {
    const bare = (text) => text.replace(/\s/g, "");
    assert.equal(bare(preview.jobs.diff.if), `!(${bare(preview.jobs.affected.if)})`);

    const folder = mkdtempSync(join(tmpdir(), "talos-fleet-fork-"));
    const settings = ["user.name=test", "user.email=test@example.test", "commit.gpgSign=false"];
    const git = (...args) => spawnSync("git", [...settings.flatMap((each) => ["-c", each]), ...args], { cwd: folder });
    git("init");
    for (const environments of [
      ["a gone", "kept"],
      ["kept", "new"],
    ]) {
      rmSync(join(folder, "stacks"), { recursive: true, force: true });
      for (const name of environments) {
        mkdirSync(join(folder, "stacks", name), { recursive: true });
        writeFileSync(join(folder, "stacks", name, "fleet.yaml"), "tenants: []\n");
      }
      git("add", "--all");
      git("commit", "--message", "Edit");
    }
    const env = { GITHUB_STEP_SUMMARY: join(folder, "summary.md") };
    const npm = 'shift 4; printf "%s|" "$@"; echo; [ "$3" != /dev/null ]';
    const { status } = runStep(preview.jobs.diff, "Compare the files", npm, env, folder);
    const summary = readFileSync(env.GITHUB_STEP_SUMMARY, "utf8");
    rmSync(folder, { recursive: true });
    assert.equal(status, 1);
    assert.deepEqual(summary.trim().split("\n"), [
      "diff|HEAD^:stacks/a gone|/dev/null|--markdown|",
      "diff|HEAD^:stacks/kept|HEAD:stacks/kept|--markdown|",
      "diff|/dev/null|HEAD:stacks/new|--markdown|",
    ]);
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
    assert.equal(flags({}), "up|--stack|staging|--yes|--defer|--fail-on|roll,delete,shrink,secret|");
    assert.equal(
      flags({ PLAN: "$(echo a) b", MAX_REPLACED: "all" }),
      "up|--stack|staging|--yes|--defer|--plan|$(echo a) b|--max-replaced|all|",
    );
  });
});

describe("the scheduled workflows", () => {
  /** Runs a workflow's one script, and has the real command line read what it asks for. */
  function asked({ jobs }, env = {}, ending = ":") {
    const [job] = Object.values(jobs);
    const { name } = job.steps.find((step) => step.run);
    const npm = `shift 4; printf "%s|" "$@" >&2; echo >&2; ${ending}`;
    const { status, stdout, stderr } = runStep(job, name, npm, { STACK: "a b", GITHUB_STEP_SUMMARY: devNull, ...env });
    const commands = [];
    for (const line of stderr.split("\n").filter((each) => each.endsWith("|"))) {
      const program = buildProgram();
      for (const each of program.commands) each.action(() => void commands.push({ is: each.name(), ...each.opts() }));
      program.parse(line.split("|").slice(0, -1), { from: "user" });
    }
    assert.ok(commands.every(({ stack }) => stack === "a b"));
    return { status, stdout, commands };
  }

  it("run from main alone, in each stack's protected environment", () => {
    for (const { on, jobs, permissions } of [rollout, renew, drift, backup]) {
      const [job] = Object.values(jobs);
      assert.deepEqual([Object.keys(on), permissions], [["schedule", "workflow_dispatch"], { contents: "read" }]);
      assert.deepEqual([job.if, job.environment], [apply.jobs.apply.if, apply.jobs.apply.environment]);
    }
  });

  it("roll out only what an apply has accepted, and pass a halt or a window only when asked", () => {
    const options = (env) => {
      const [{ is, once, deferred, onHalt, retry = false, ignoreWindows = false }] = asked(rollout, env).commands;
      return [is, once, deferred, onHalt, retry, ignoreWindows];
    };
    assert.deepEqual(options({ RETRY: "false", IGNORE_WINDOWS: "" }), ["rollout", true, true, "stop", false, false]);
    const all = { ON_HALT: "revert", RETRY: "true", IGNORE_WINDOWS: "true" };
    assert.deepEqual(options(all), ["rollout", true, true, "revert", true, true]);
  });

  it("renew the signers and apply nothing else", () =>
    assert.deepEqual(
      asked(renew).commands.map(({ is, renewals }) => [is, renewals]),
      [["up", true]],
    ));

  it("fail on drift that either command finds, and run both", () => {
    for (const failing of ["status", "plan", "neither"]) {
      const { status, commands } = asked(drift, {}, `[ "$1" != ${failing} ]`);
      assert.deepEqual([status, commands.map(({ is }) => is)], [Number(failing !== "neither"), ["status", "plan"]]);
      assert.deepEqual([commands[1].all, commands[1].failOn], [true, ["change"]]);
    }
  });

  it("back up for every recipient, however they are separated, and fail without one", () => {
    const [{ all, recipient }] = asked(backup, { RECIPIENTS: " age1a, age1b\r\nage1c\n" }).commands;
    assert.deepEqual([all, recipient], [true, ["age1a", "age1b", "age1c"]]);
    const { status, stdout, commands } = asked(backup, { RECIPIENTS: "" });
    assert.deepEqual([status, commands], [1, []]);
    assert.match(stdout, /FLEET_BACKUP_RECIPIENTS/);
  });
});
