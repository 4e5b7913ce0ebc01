import { spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

/** Runs a program to its end. `output` has both streams in order; `child` on the promise lets a test kill it. */
export function run(command, args, { input = "", ...options } = {}) {
  const child = spawn(command, args, options);
  const result = { status: undefined, stdout: "", stderr: "", output: "" };
  for (const stream of ["stdout", "stderr"]) {
    child[stream].setEncoding("utf8").on("data", (text) => {
      result[stream] += text;
      result.output += text;
    });
  }
  child.stdin.on("error", () => undefined).end(input);
  const ended = new Promise((resolve, reject) => {
    child.on("error", reject).on("close", (status) => resolve({ ...result, status }));
  });
  return Object.assign(ended, { child });
}

/** Waits until a program from `run` has written this to its standard error, and fails if it ends first. */
export function untilSaid(running, pattern) {
  let said = "";
  return new Promise((resolve, reject) => {
    running.child.stderr.on("data", (text) => pattern.test((said += text)) && resolve());
    running.then(({ output }) => reject(new Error(`It ended without saying ${pattern}:\n${output}`)), reject);
  });
}

/** Repeats a check until it stops throwing, and returns its result. A costly check is repeated less often. */
export async function eventually(check, seconds = 180) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    const began = Date.now();
    try {
      return await check();
    } catch (error) {
      // After a pause of this process, what the check saw may be old.
      if (began >= deadline) throw error;
      await sleep(Math.min(Math.max(500, 3 * (Date.now() - began)), 3000));
    }
  }
}
