import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync, readFileSync } from "node:fs";
import { basename } from "node:path";
import { waitFor } from "../wait";

export interface DaemonSpec {
  readonly program: string;
  readonly flags: Record<string, string | number | boolean>;
  readonly env?: Record<string, string>;
  readonly log: string;
  /** @default ready as soon as it runs */
  readonly ready?: () => Promise<boolean>;
}

const running = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;

/** A long-running program. It is started again if it is killed; if it fails by itself, the sandbox ends. */
export class Daemon {
  private child?: ChildProcess;

  constructor(private readonly spec: DaemonSpec) {}

  async start(): Promise<this> {
    const { program, flags, log, ready } = this.spec;
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`);
    const output = openSync(log, "a");
    // A bare environment keeps the user's ETCD_*, KUBECONFIG and proxy settings out.
    const { PATH, HOME, GOGC } = process.env;
    const env = { PATH, HOME, GOGC, ...this.spec.env };
    const child = spawn(program, args, { stdio: ["ignore", output, output], env });
    closeSync(output);
    this.child = child;
    await waitFor(basename(program), async () => {
      if (this.child !== child) return true;
      if (!running(child)) throw this.failure();
      return (await ready?.()) ?? true;
    });
    child.once("exit", (_code, signal) => {
      if (this.child !== child) return;
      if (!signal) throw this.failure();
      void this.start();
    });
    return this;
  }

  async stop(): Promise<void> {
    const { child } = this;
    this.child = undefined;
    if (child && running(child) && child.kill("SIGKILL")) await once(child, "exit");
  }

  private failure(): Error {
    const lastLines = readFileSync(this.spec.log, "utf8").trimEnd().split("\n").slice(-3).join("\n");
    return new Error(`${basename(this.spec.program)} ended:\n${lastLines}`);
  }
}
