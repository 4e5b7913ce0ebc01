/** Kills that leave no process behind. Pulumi gives each plugin a process group of its own, so these follow parentage. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { closeSync, constants, openSync, rmSync, writeSync } from "node:fs";
import { eventually } from "./run";

function living() {
  return execFileSync("ps", ["-A", "-o", "pid=,ppid=,stat="], { encoding: "utf8" })
    .trim()
    .split("\n")
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , state]) => !state.startsWith("Z"))
    .map(([pid, parent]) => ({ pid: Number(pid), parent: Number(parent) }));
}

function signal(pids, name) {
  for (const pid of pids) {
    try {
      process.kill(pid, name);
    } catch (error) {
      if (error.code !== "ESRCH") throw error;
    }
  }
}

/** Stops processes and their descendants, so that none starts another unseen. Returns their IDs, by generation. */
function freeze(pids) {
  if (pids.length === 0) return [];
  signal(pids, "SIGSTOP");
  return [pids, ...freeze(living().flatMap(({ pid, parent }) => (pids.includes(parent) ? pid : [])))];
}

const stillAlive = (pids) => living().flatMap(({ pid }) => (pids.includes(pid) ? pid : []));
const ended = (pids, seconds) => eventually(() => assert.deepEqual(stillAlive(pids), [], "processes left"), seconds);

async function reap(pids) {
  const all = freeze(stillAlive(pids)).flat();
  signal(all, "SIGKILL");
  await ended(all, 30);
}

/** Ends a command from `run` as a lost machine would: it and all that it started get SIGKILL. */
export async function killTree(running) {
  await reap([running.child.pid]);
  return running;
}

/** Puts a full pipe in a file's place, so that a kill finds its next writer there. The result removes the pipe. */
export function stallWritesTo(file) {
  rmSync(file, { force: true });
  execFileSync("mkfifo", [file]);
  const pipe = openSync(file, constants.O_RDWR | constants.O_NONBLOCK);
  assert.throws(() => {
    for (;;) writeSync(pipe, Buffer.alloc(4096));
  }, /EAGAIN/);
  return () => {
    closeSync(pipe);
    rmSync(file);
  };
}

/** Sends SIGKILL to the command alone. An engine that it started may run to its end, and then the rest is killed. */
export async function killCommand(running) {
  const [command, children = [], ...deeper] = freeze([running.child.pid]);
  const orphans = [children, ...deeper].flat();
  signal(command, "SIGKILL");
  signal(orphans, "SIGCONT");
  await ended(children, 600).finally(() => reap(orphans));
  return running;
}
