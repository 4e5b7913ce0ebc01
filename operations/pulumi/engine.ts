/** Runs one preview or update of one stack. It knows nothing of fleets, and several may run at once. */
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import type { EngineEvent } from "@pulumi/pulumi/automation";
import { isData } from "../../components/base/values/data";
import { CannotRun } from "../../cli/outcome";
import { type Message, messageOf, type Step, stepOf, withoutCredentials } from "./events";

export interface PolicyPack {
  readonly directory: string;
  readonly config: object;
}

export interface EngineRequest {
  /** The folder of Pulumi.yaml. */
  readonly projectDir: string;
  readonly stack: string;
  readonly packs?: readonly PolicyPack[];
  /** In place of the stack's own. The run gets a copy, since Pulumi may write to it. */
  readonly configFile?: string;
  /** The content of files for the program, each by the environment variable that is to name it. */
  readonly files?: Readonly<Record<string, () => string>>;
  /** URNs, in which `*` and `**` are wildcards. With these, all other resources stay as they are. */
  readonly targets?: readonly string[];
  /** How many steps may be waiting at once without holding up the others. */
  readonly waiting?: number;
  readonly onStep?: (step: Step, stage: "started" | "done" | "failed") => void;
  readonly onMessage?: (message: Message) => void;
}

export interface EngineRun {
  readonly succeeded: boolean;
  /** Every step that started. A run that failed may have stopped short of the rest. */
  readonly steps: readonly Step[];
  readonly messages: readonly Message[];
}

/** Someone has asked the command to stop, so it starts no more stacks. */
export class Interrupted extends CannotRun {}

const children = new Set<ChildProcess>();
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
let interrupted = false;

function interrupt(): void {
  interrupted = true;
  for (const child of children) child.kill("SIGINT");
}

/** Passes signals on to the child until the result is called. */
function passSignals(child: ChildProcess): () => void {
  if (children.size === 0) for (const signal of signals) process.on(signal, interrupt);
  children.add(child);
  return () => {
    children.delete(child);
    if (children.size === 0) for (const signal of signals) process.off(signal, interrupt);
  };
}

const busySteps = 32;
const keptOutput = 4000;

export const previewStack = (request: EngineRequest): Promise<EngineRun> => runEngine(["preview"], request);

/** A step that fails stops only what depends on it. */
export const updateStack = (request: EngineRequest): Promise<EngineRun> =>
  runEngine(["up", "--yes", "--skip-preview", "--continue-on-error"], request);

async function runEngine(command: string[], request: EngineRequest): Promise<EngineRun> {
  if (interrupted) throw new Interrupted(`It was interrupted before stack ${request.stack}.`);
  const folder = mkdtempSync(join(tmpdir(), "talos-fleet-run-"));
  try {
    const config = join(folder, "config.yaml");
    if (request.configFile) copyFileSync(request.configFile, config);
    const files = Object.entries(request.files ?? {}).map(([variable, content]) => {
      writeFileSync(join(folder, variable), content());
      return [variable, join(folder, variable)] as const;
    });
    const packs = (request.packs ?? []).flatMap(({ directory, config }, i) => {
      const file = join(folder, `${i}.json`);
      writeFileSync(file, JSON.stringify(config));
      return [`--policy-pack=${directory}`, `--policy-pack-config=${file}`];
    });
    const targets = (request.targets ?? []).map((urn) => `--target=${urn}`);
    const flags = [
      `--stack=${request.stack}`,
      `--parallel=${busySteps + (request.waiting ?? 0)}`,
      ...(request.configFile ? [`--config-file=${config}`] : []),
      ...packs,
      ...targets,
    ];
    const args = [...command, ...flags, "--json", "--non-interactive", "--color=never"];
    return await follow(args, Object.fromEntries(files), request);
  } finally {
    rmSync(folder, { recursive: true, force: true });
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
async function follow(
  args: string[],
  env: NodeJS.ProcessEnv,
  { projectDir, stack, onStep, onMessage }: EngineRequest,
): Promise<EngineRun> {
  const child = spawn("pulumi", args, {
    cwd: projectDir,
    env: { ...process.env, ...env, PULUMI_ENABLE_STREAMING_JSON_PREVIEW: "true" },
    stdio: ["ignore", "pipe", "pipe"],
    // Pulumi saves its state after one interrupt, and not after two. In a group of its own, it gets only ours.
    detached: process.platform !== "win32",
  });
  const release = passSignals(child);

  const steps: Step[] = [];
  const messages: Message[] = [];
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
    const message = messageOf(event);
    if (message) messages.push(message);
    if (message) onMessage?.(message);
  });

  try {
    const [status] = (await once(child, "close")) as [number | null];
    const errors = messages.filter(({ severity }) => severity === "error");
    if (status === 0 || (programStarted && errors.length > 0 && !child.killed)) {
      return { succeeded: status === 0, steps, messages };
    }
    const said = [...messages.map(({ text }) => text), withoutCredentials(output).replace(/^error: /, "")];
    const why = child.killed ? "It was interrupted." : said.join("\n").trim().slice(-keptOutput);
    throw new (child.killed ? Interrupted : CannotRun)(`pulumi ${args[0]} of stack ${stack} did not finish. ${why}`);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
    throw new CannotRun("The pulumi command was not found. Install Pulumi and put it on PATH.");
  } finally {
    release();
  }
}
