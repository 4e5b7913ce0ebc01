import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { stackName } from "../../../components/model/shards/assignment";
import { writeProject } from "../../../sandbox/project";
import { projectRoot } from "../../support/shared-data";
import { run } from "./run";

const fleetProgram = `module.exports = require("pulumi-talos-fleet/dist/stacks/main.js");`;

/** Begins a test's own program, to spare it the SDK's stack traces as the fleet program does. They double a run's time. */
export const lean = `require(${JSON.stringify(join(projectRoot, "dist", "stacks", "lean.js"))});`;

function succeeded(result) {
  assert.equal(result.status, 0, result.output.slice(-6000));
  return result;
}

/** A Pulumi project of its own with one stack, driven through the real CLI. */
export class Stack {
  /** Every line that Pulumi or talos-fleet has printed for this stack. */
  transcript = "";

  constructor(
    readonly dir,
    readonly name,
    readonly env,
  ) {}

  /**
   * @param program The text of a program to run in place of the fleet program.
   * @param checkpoints Write state after every step, as Pulumi does by default. That is most of the time of a run.
   */
  static async create(sandbox, dir, name, { program = fleetProgram, checkpoints = false } = {}) {
    const stack = new Stack(dir, name, { ...sandbox.env, PULUMI_SKIP_CHECKPOINTS: String(!checkpoints) });
    writeProject(dir, { name: "talos-fleet", stack: name, program }, sandbox);
    succeeded(await run("pulumi", ["stack", "init", name], { cwd: dir, env: stack.env }));
    return stack;
  }

  /** One of this stack's shards, for plain Pulumi commands. */
  shard(name, env = { PULUMI_OPTION_CONFIG_FILE: join("stacks", `Pulumi.${this.name}.yaml`) }) {
    return new Stack(this.dir, stackName(this.name, name), { ...this.env, ...env });
  }

  get fleetDir() {
    return join(this.dir, "stacks", this.name);
  }

  setProgram(text) {
    writeFileSync(join(this.dir, "index.js"), text);
  }

  /** Writes one file of the fleet, from data or text. */
  write(fleet, file = "fleet.yaml") {
    writeFileSync(join(this.fleetDir, file), typeof fleet === "string" ? fleet : toYaml(fleet));
    return this;
  }

  remove(file = "fleet.yaml") {
    rmSync(join(this.fleetDir, file));
    return this;
  }

  private record(command, args) {
    const running = run(command, args, { cwd: this.dir, env: this.env });
    for (const stream of [running.child.stdout, running.child.stderr])
      stream.on("data", (text) => (this.transcript += text));
    return running;
  }

  /** Any Pulumi command. It may fail. */
  pulumi(...args) {
    return this.record("pulumi", [...args, "--stack", this.name, "--non-interactive", "--color", "never"]);
  }

  /** A Pulumi command that takes no stack. It may fail. */
  anyPulumi(...args) {
    return this.record("pulumi", [...args, "--non-interactive"]);
  }

  /** Any talos-fleet command, run in the project's folder. It may fail, and `child` lets a test kill it. */
  cli(...args) {
    return this.record(process.execPath, [join(projectRoot, "dist", "cli", "main.js"), ...args]);
  }

  /** `pulumi up` with no preview. It may fail. */
  tryUp(...flags) {
    return this.pulumi("up", "--yes", "--skip-preview", "--continue-on-error", ...flags);
  }

  async up(...flags) {
    return succeeded(await this.tryUp(...flags));
  }

  /** The steps of a preview that are not `same`, each as `op Kind name`. */
  async changes(...flags) {
    const { steps } = JSON.parse(succeeded(await this.pulumi("preview", "--json", ...flags)).stdout);
    return steps
      .filter((step) => step.op !== "same" && step.op !== "refresh")
      .map(({ op, urn }) => `${op} ${urn.split("::")[2].split(":").at(-1)} ${urn.split("::").at(-1)}`)
      .sort();
  }

  /** The exported state as text. It is kept out of the transcript. */
  async state(...flags) {
    const args = ["stack", "export", "--stack", this.name, ...flags];
    return succeeded(await run("pulumi", args, { cwd: this.dir, env: this.env })).stdout;
  }
}
