/** Runs one preview or update of one stack. It knows nothing of fleets, and several may run at once. */
import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { EngineEvent } from "@pulumi/pulumi/automation";
import killTree from "tree-kill";
import { isData } from "../../components/base/values/data";
import { leaseSignal } from "../../components/live/held-leases";
import { CannotRun } from "../common/outcome";
import { despiteEmptyAttrs, startPulumi } from "./commands";
import { type EngineFinding, findingOf, noteOf, type Step, stepOf, withoutCredentials } from "./events";
import { police, type Policing, type PolicyPack } from "./packs";
import { temporaryFilesIn } from "./temporary-files";
import { engineDefaults } from "./tuning";

export type { PolicyPack };

/** How a caller stops the previews and updates of an operation. No operation listens to the process's signals. */
export interface EngineControl {
  /**
   * Once it is aborted, each running Pulumi gets one interrupt, finishes its steps and saves its state. No further stack
   * starts, and the operation throws `Interrupted`.
   */
  readonly signal?: AbortSignal;
  /** Is given the process of each preview or update as it starts. A second SIGINT ends it without saving its state. */
  readonly onEngine?: (process: ChildProcess) => void;
}

export interface EngineRequest extends EngineControl {
  /** The folder of Pulumi.yaml. */
  readonly projectDir: string;
  readonly stack: string;
  readonly packs?: readonly PolicyPack[];
  /** In place of the stack's own. The run gets a copy, since Pulumi may write to it. */
  readonly configFile?: string;
  /** The content of files for the program, each by the environment variable that is to name it. */
  readonly files?: Readonly<Record<string, () => string>>;
  /** Variables for the engine and its program, over those of this process. */
  readonly env?: Readonly<Record<string, string>>;
  /** URNs, in which `*` and `**` are wildcards. With these, all other resources stay as they are. */
  readonly targets?: readonly string[];
  /** How many steps may be waiting at once without holding up the others. */
  readonly waiting?: number;
  /** For a stack whose state may be lost: it is saved only at the end, and the signal ends the run at once. */
  readonly disposable?: boolean;
  readonly onStep?: (step: Step, stage: "started" | "done" | "failed") => void;
  readonly onFinding?: (finding: EngineFinding) => void;
  /** Is given what the program or a provider logs for information. */
  readonly onNote?: (text: string) => void;
}

export interface EngineRun {
  readonly succeeded: boolean;
  /** Every step that started. A run that failed may have stopped short of the rest. */
  readonly steps: readonly Step[];
  readonly findings: readonly EngineFinding[];
}

/** The operation's signal has been aborted, so it starts no more stacks. */
export class Interrupted extends CannotRun {}

const busySteps = 32;
const keptOutput = 4000;
const graceMilliseconds = 5000;

export const previewStack = (request: EngineRequest): Promise<EngineRun> => runEngine(["preview"], request);

/** A step that fails stops only what depends on it. */
export const updateStack = (request: EngineRequest): Promise<EngineRun> =>
  runEngine(["up", "--yes", "--skip-preview", "--continue-on-error"], request);

function runEngine(command: string[], request: EngineRequest): Promise<EngineRun> {
  // The loss of a lock stops it as the caller's signal does.
  const signal = AbortSignal.any([request.signal, leaseSignal()].filter((each) => each !== undefined));
  return despiteEmptyAttrs(request.projectDir, () => runOnce(command, { ...request, signal }));
}

/**
 * A targeted update takes one step at a time. Pulumi copies an untargeted resource into the new state with its old
 * dependencies, such as a golden that the files have dropped, and does not wait until those have been copied. With
 * several workers it can save them in the wrong order, and then refuses to open its own state.
 */
function stepsAtOnce([verb]: string[], { targets, disposable, waiting = 0 }: EngineRequest): number {
  return verb === "up" && targets?.length && !disposable ? 1 : busySteps + waiting;
}

async function runOnce(command: string[], request: EngineRequest): Promise<EngineRun> {
  const folder = mkdtempSync(join(tmpdir(), "talos-fleet-run-"));
  let policing: Policing | undefined;
  try {
    const config = join(folder, "config.yaml");
    if (request.configFile) copyFileSync(request.configFile, config);
    const files = Object.entries(request.files ?? {}).map(([variable, content]) => {
      writeFileSync(join(folder, variable), content());
      return [variable, join(folder, variable)] as const;
    });
    policing = await police(request.packs ?? [], folder);
    const targets = (request.targets ?? []).map((urn) => `--target=${urn}`);
    const flags = [
      `--stack=${request.stack}`,
      `--parallel=${stepsAtOnce(command, request)}`,
      ...(request.configFile ? [`--config-file=${config}`] : []),
      ...policing.flags,
      ...targets,
    ];
    const args = [...command, ...flags, "--json", "--color=never"];
    // Nothing may be awaited between this and listening to the signal.
    if (request.signal?.aborted) throw new Interrupted(`It was interrupted before stack ${request.stack}.`);
    return await follow(args, { ...Object.fromEntries(files), ...policing.env, ...temporaryFilesIn(folder) }, request);
  } finally {
    policing?.close?.();
    rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function parseEvent(line: string): EngineEvent | undefined {
  try {
    const value: unknown = JSON.parse(line);
    return isData(value) ? (value as unknown as EngineEvent) : undefined;
  } catch {
    return undefined;
  }
}

/** Reads the events as they come, since those of a large stack fit in no one string. */
async function follow(args: string[], env: NodeJS.ProcessEnv, request: EngineRequest): Promise<EngineRun> {
  const { projectDir, stack, disposable, signal, onEngine, onStep, onFinding, onNote } = request;
  const child = startPulumi(projectDir, args, {
    env: {
      ...engineDefaults,
      ...process.env,
      ...request.env,
      ...env,
      PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "true",
      ...(disposable && { PULUMI_SKIP_CHECKPOINTS: "true" }),
    },
    // Pulumi saves its state after one interrupt, and not after two. In its own group, Ctrl-C does not reach it.
    detached: process.platform !== "win32",
  });
  let killer: NodeJS.Timeout | undefined;
  const interrupt = () => {
    child.kill("SIGINT");
    // However often it is interrupted, Pulumi waits for a hook that is under way.
    if (disposable) killer = setTimeout(() => killTree(child.pid!, "SIGKILL"), graceMilliseconds);
  };
  signal?.addEventListener("abort", interrupt);

  const steps: Step[] = [];
  const findings: EngineFinding[] = [];
  const logged: string[] = [];
  let programStarted = false;
  let output = "";
  const keep = (text: string) => (output = (output + text).slice(-keptOutput));
  child.stderr.setEncoding("utf8").on("data", keep);
  createInterface({ input: child.stdout, crlfDelay: Infinity }).on("line", (line) => {
    const event = parseEvent(line);
    if (!event) return void keep(`${line}\n`);
    const { resourcePreEvent: started, resOutputsEvent: done, resOpFailedEvent: failed } = event;
    const metadata = (started ?? done ?? failed)?.metadata;
    const step = metadata && stepOf(metadata);
    programStarted ||= metadata !== undefined;
    if (step && started) steps.push(step);
    if (step) onStep?.(step, started ? "started" : done ? "done" : "failed");
    const [finding, note] = [findingOf(event), noteOf(event)];
    if (finding) {
      findings.push(finding);
      logged.push(finding.message);
      onFinding?.(finding);
    } else if (note) {
      logged.push(note);
      onNote?.(note);
    }
  });

  try {
    onEngine?.(child);
    const [status] = (await once(child, "close")) as [number | null];
    const errors = findings.filter(({ severity }) => severity === "error");
    if (status === 0 || (programStarted && errors.length > 0 && !child.killed)) {
      return { succeeded: status === 0, steps, findings };
    }
    const said = [...logged, withoutCredentials(output).replace(/^error: /, "")];
    const why = child.killed ? "It was interrupted." : said.join("\n").trim().slice(-keptOutput);
    throw new (child.killed ? Interrupted : CannotRun)(`pulumi ${args[0]} of stack ${stack} did not finish. ${why}`);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new CannotRun("The pulumi command was not found. Install Pulumi and put it on PATH.", { cause: error });
  } finally {
    clearTimeout(killer);
    signal?.removeEventListener("abort", interrupt);
  }
}
