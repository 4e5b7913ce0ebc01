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

/** Repeats a check until it stops throwing, and returns its result. */
export async function eventually(check, seconds = 180) {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(500);
    }
  }
}
