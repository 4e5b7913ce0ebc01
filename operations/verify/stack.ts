/** The throwaway stack, in the fleet's own project and backend. */
import { tenantId } from "../../components/base/kubernetes/names";
import type { SourceFile } from "../../components/model/fleet/files";
import { type Slice, sliceVariable } from "../../components/model/fleet/part";
import { pulumi } from "../pulumi/commands";
import { updateStack } from "../pulumi/engine";
import { errorLines, type Step } from "../pulumi/events";
import { despiteStaleLocks } from "../pulumi/locks";
import { shortName, type StackTarget } from "../pulumi/target";
import { createShard, qualified, readStates } from "../shards/backend";
import { tenantTargets } from "../shards/selection";
import type { Throwaway } from "./throwaway";

export interface Update {
  /** What Pulumi said was wrong. Empty if it succeeded. */
  readonly errors: string[];
  /** The resources that it changed. */
  readonly changed: Step[];
}

export class ThrowawayStack {
  /** Without organisation or project. It is long, so that no environment's stack is taken for it and removed. */
  readonly name: string;
  /** What the `talos-fleet/owner` annotation of its objects holds. */
  readonly owner: string;
  private readonly fullName: string;

  constructor(private readonly target: StackTarget) {
    this.name = `${shortName(target.stack)}.talos-fleet-verify`;
    this.owner = `${target.project}/${this.name}`;
    this.fullName = qualified(target, this.name);
  }

  async exists(): Promise<boolean> {
    return (await readStates({ ...this.target, stack: this.fullName })).has(this.name);
  }

  create(): Promise<void> {
    return createShard(this.target, this.name);
  }

  /**
   * Runs the project's program on one of the throwaway's files. A program that ignores the file would declare the real
   * fleet, so the run is confined to the throwaway's own resources.
   */
  async update({ tenant, golden }: Throwaway, file: SourceFile, onDone?: (step: Step) => void): Promise<Update> {
    const id = tenantId(tenant.controlPlane.cluster);
    const slice: Slice = { stack: this.name, sources: [file], assignment: {} };
    const importsGolden = golden && tenant.pools[0]?.catalog?.managed;
    const catalog = [`catalog`, `catalog/${golden?.namespace}`, `catalog/*${golden?.name}`];
    const changed: Step[] = [];
    const { succeeded, findings } = await updateStack({
      projectDir: this.target.projectDir,
      stack: this.fullName,
      disposable: true,
      ...this.target.control,
      configFile: this.target.configFile,
      files: { [sliceVariable]: () => JSON.stringify(slice) },
      targets: [
        ...tenantTargets(id),
        ...(importsGolden ? catalog.map((name) => `**GoldenImageCatalog**::${name}`) : []),
      ],
      onStep(step, stage) {
        if (stage !== "done" || step.op === "same") return;
        changed.push(step);
        onDone?.(step);
      },
    });
    return { changed, errors: succeeded ? [] : errorLines(findings) };
  }

  /** Forgets the stack, whatever it holds. */
  async remove(): Promise<void> {
    const { projectDir } = this.target;
    if (!(await this.exists())) return;
    const flags = ["--yes", "--force", "--remove-backups", `--stack=${this.fullName}`];
    await despiteStaleLocks(projectDir, [this.fullName], () => pulumi(projectDir, "stack", "rm", ...flags));
  }
}
