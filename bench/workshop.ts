/** The scratch folder, the sandbox and the Pulumi projects of one run of the benchmark. */
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { renderFleet } from "../components/model/fleet/render";
import { CannotRun, counted } from "../operations/common/outcome";
import { type Sandbox, startSandbox } from "../sandbox";
import { WITHOUT_CLUSTER_API } from "../sandbox/parts";
import { projectRoot } from "../sandbox/paths";
import { writeProject } from "../sandbox/project";
import { FleetFiles } from "./fleet";
import { type Job, run, talosFleet } from "./measure";

/** As many steps at once as `talos-fleet` allows. Pulumi's own default follows the number of cores. */
const parallel = "--parallel=32";

/** A Pulumi project with one stack, which both have the name of its fleet. */
export class Project {
  readonly files: FleetFiles;

  constructor(
    readonly dir: string,
    readonly stack: string,
    readonly sandbox: Sandbox,
  ) {
    this.files = new FleetFiles(join(dir, "stacks", stack), stack);
  }

  job(label: string, command: Job["command"]): Job {
    return { label, command, cwd: this.dir, env: this.sandbox.env };
  }

  pulumi(label: string, ...args: string[]): Job {
    return this.job(label, ["pulumi", ...args, `--stack=${this.stack}`, parallel, "--non-interactive"]);
  }

  /** With no preview. */
  pulumiUp(label: string): Job {
    return this.pulumi(label, "up", "--yes", "--skip-preview");
  }

  talosFleet(label: string, ...args: string[]): Job {
    return this.job(label, talosFleet(...args, `--stack=${this.stack}`, "--json"));
  }
}

/** For work that is not timed. It writes state only at the end. */
export async function setUp(job: Job): Promise<void> {
  console.error(`Setting up: ${job.label}`);
  await run({ ...job, env: { ...job.env, PULUMI_SKIP_CHECKPOINTS: "true" } });
}

export class Workshop {
  readonly dir = mkdtempSync(join(tmpdir(), "talos-fleet-bench-"));
  private sandbox?: Sandbox;
  private tenantApis = 0;
  private readonly deployments = new Map<string, Project>();

  /** The fleet program, on a fleet of this size. */
  fleet(name: string, tenants: number, shards = 0, even = false): Promise<Project> {
    return this.project(name, "stacks/main.js", (project) => project.files.write(tenants, shards, even));
  }

  /** The floor, on the objects of such a fleet. */
  floor(name: string, tenants: number): Promise<Project> {
    return this.project(name, "bench/floor.js", ({ dir, files }) =>
      writeFileSync(join(dir, "objects.json"), JSON.stringify(renderFleet(files.write(tenants).load()))),
    );
  }

  /** A fleet in one stack, or its floor, that is deployed once for all the rows that only read it. */
  async deployed(kind: "fleet" | "floor", tenants: number): Promise<Project> {
    const name = `${kind}${tenants}`;
    if (!this.deployments.has(name)) {
      const project = await this[kind](name, tenants);
      const label = `the ${kind} of ${counted(tenants, "tenant")}, in one stack`;
      await setUp(kind === "floor" ? project.pulumiUp(label) : project.talosFleet(label, "up"));
      this.deployments.set(name, project);
    }
    return this.deployments.get(name)!;
  }

  /** The sandbox, which is started if none is running. */
  async cluster(): Promise<Sandbox> {
    this.sandbox ??= await startSandbox({ dir: this.dir, tenantApis: this.tenantApis });
    if (!this.sandbox.parts.clusterApi) throw new CannotRun(WITHOUT_CLUSTER_API);
    return this.sandbox;
  }

  /**
   * The next project gets an empty cluster, and the earlier ones are of no more use.
   * @param tenantApis How many of its tenants get an API server.
   */
  async discardCluster(tenantApis = 0): Promise<void> {
    this.tenantApis = tenantApis;
    await this.sandbox?.stop();
    this.sandbox = undefined;
    this.deployments.clear();
  }

  private async project(name: string, program: string, fill: (project: Project) => void): Promise<Project> {
    const sandbox = await this.cluster();
    const project = new Project(mkdtempSync(join(this.dir, `${name}-`)), name, sandbox);
    const text = `module.exports = require(${JSON.stringify(join(projectRoot, "dist", program))});\n`;
    writeProject(project.dir, { name, stack: name, program: text }, sandbox);
    fill(project);
    await run(project.job(`Making stack ${name}`, ["pulumi", "stack", "init", name]));
    return project;
  }
}
