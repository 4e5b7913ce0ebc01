/** Pulumi's commands that run no program. */
import { execFile } from "node:child_process";
import { hostname } from "node:os";
import { promisify } from "node:util";
import { digList, digText } from "../../components/base/values/data";
import { CannotRun } from "../../cli/outcome";
import { withoutCredentials } from "./events";
import { shortName } from "./target";

export async function pulumi(projectDir: string, ...args: string[]): Promise<string> {
  const options = { cwd: projectDir, maxBuffer: Infinity };
  try {
    return (await promisify(execFile)("pulumi", [...args, "--non-interactive"], options)).stdout;
  } catch (error) {
    const why = withoutCredentials(digText(error, "stderr")?.trim() || "Install Pulumi and put it on PATH.");
    throw new CannotRun(`pulumi ${args.filter((arg) => !arg.startsWith("urn:")).join(" ")} failed. ${why}`);
  }
}

/** The resources in a stack's state. */
export async function exportStack(projectDir: string, stack: string, ...flags: string[]): Promise<unknown[]> {
  const state = await pulumi(projectDir, "stack", "export", `--stack=${stack}`, ...flags);
  return digList(JSON.parse(state), "deployment", "resources");
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** Whether Pulumi's complaint lists only locks that processes of this machine took, and all of those have ended. */
export function locksAreStale(complaint: string): boolean {
  const count = Number(/locked by (\d+) lock/.exec(complaint)?.[1]);
  const holders = [...complaint.matchAll(/created by \S*@(\S+) \(pid (\d+)\)/g)];
  return holders.length === count && holders.every(([, host, pid]) => host === hostname() && !isRunning(Number(pid)));
}

/** Tries once more if a run that was killed has left one of the stacks locked. */
export async function despiteStaleLocks<T>(
  projectDir: string,
  stacks: readonly string[],
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof CannotRun && locksAreStale(error.message))) throw error;
    // Each lock is a file in a folder that is named after its stack.
    const folders = [...error.message.matchAll(/([^/\s]+)\/[^/\s]+\.json\S*: created by/g)].map(([, name]) => name);
    const locked = stacks.filter((stack) => stacks.length === 1 || folders.includes(shortName(stack)));
    if (locked.length === 0) throw error;
    for (const stack of locked) await pulumi(projectDir, "cancel", "--yes", `--stack=${stack}`);
    const others = stacks.filter((stack) => !locked.includes(stack));
    return despiteStaleLocks(projectDir, others, work);
  }
}
