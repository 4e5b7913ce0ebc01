// Starts and stops the supervisor, from outside it.
import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, openSync, closeSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";
import { liveAddress, readAddress, send, type Address } from "./control";
import { prepareEnvironment } from "./environment";
import { exclusively } from "./lock";
import { compiled, layout } from "./paths";
import type { Settings } from "./settings";
import { waitFor } from "./wait";

export const readSettings = (dir: string) => JSON.parse(readFileSync(layout(dir).settings, "utf8")) as Settings;

/** Starts a new, empty sandbox unless one is running in that folder, and waits until it is ready. */
export async function launch(settings: Settings): Promise<Address> {
  const { dir } = settings;
  const address = await exclusively(dir, async () => (await liveAddress(dir)) ?? spawnSupervisor(settings));
  try {
    await send(address, "ready");
  } catch (error) {
    throw startFailure(dir, error);
  }
  return address;
}

/** Stops the sandbox in `dir`, and says whether one was running. Its files stay until the next start. */
export async function shutDown(dir: string): Promise<boolean> {
  if (!readAddress(dir)) return false;
  return exclusively(dir, async () => {
    const address = await liveAddress(dir);
    if (address) {
      await send(address, "stop");
      await waitFor("the sandbox to stop", async () => !(await liveAddress(dir)), 30);
    }
    await removeLeftovers(dir);
    rmSync(layout(dir).control, { force: true });
    return address !== undefined;
  });
}

async function spawnSupervisor(settings: Settings): Promise<Address> {
  const files = layout(settings.dir);
  const script = compiled("supervisor");
  if (!existsSync(script)) throw new Error("The sandbox is not compiled: run `npm run build`.");
  if (existsSync(files.run) && !existsSync(files.settings) && !existsSync(files.logs)) {
    throw new Error(`${files.run} was not made by a sandbox: move it, or choose another folder.`);
  }
  await removeLeftovers(settings.dir);
  rmSync(files.run, { recursive: true, force: true, maxRetries: 5 });
  mkdirSync(files.logs, { recursive: true, mode: 0o700 });
  writeFileSync(files.settings, JSON.stringify(settings, null, 2));
  prepareEnvironment(settings);

  const log = openSync(join(files.logs, "supervisor.log"), "a");
  const child = spawn(process.execPath, ["--no-warnings", script, files.settings], {
    cwd: files.run,
    detached: true,
    stdio: [settings.tethered ? "pipe" : "ignore", log, log],
  });
  closeSync(log);
  child.unref();
  (child.stdin as Socket | null)?.unref();
  return waitFor("the sandbox's supervisor", () => {
    if (child.exitCode !== null || child.signalCode !== null) throw startFailure(settings.dir);
    return readAddress(settings.dir);
  });
}

function startFailure(dir: string, cause?: unknown): Error {
  const { failure, logs } = layout(dir);
  const reason = existsSync(failure) ? readFileSync(failure, "utf8") : "Its supervisor ended.";
  return new Error(`The sandbox did not start. ${reason}\nIts logs are in ${logs}.`, { cause });
}

/**
 * Ends programs that outlived both their supervisor and its watchdog. A process must be in the recorded group and
 * name this sandbox's folder in its arguments, so one that merely inherited a process id is left alone.
 */
async function removeLeftovers(dir: string): Promise<void> {
  const group = readAddress(dir)?.pid;
  if (group === undefined) return;
  const noneLeft = () => {
    const { stdout } = spawnSync("ps", ["-A", "-ww", "-o", "pid=,pgid=,args="], { encoding: "utf8" });
    const leftovers = (stdout ?? "")
      .split("\n")
      .filter((line) => line.includes(`${layout(dir).run}/`))
      .map((line) => line.trim().split(/\s+/, 2).map(Number))
      .filter(([, pgid]) => pgid === group);
    for (const [pid] of leftovers) {
      try {
        if (pid) process.kill(pid, "SIGKILL");
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== "ESRCH") throw error;
      }
    }
    return leftovers.length === 0;
  };
  await waitFor("the programs of the last sandbox to end", noneLeft, 30);
}
