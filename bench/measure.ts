/** Runs commands and times them. A run that fails, or does not do the work, gives no figure. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpus, loadavg } from "node:os";
import { join } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { CannotRun } from "../operations/common/outcome";
import { projectRoot } from "../sandbox/paths";
import { ProcessTree, type TreeUsage } from "./processes";

export interface Job {
  readonly label: string;
  readonly command: readonly [string, ...string[]];
  readonly cwd?: string;
  readonly env?: NodeJS.ProcessEnv;
  /** Comes before each run, and is not timed. */
  readonly before?: () => void;
  /** Text to count in the standard output. `didWork` is then given the count in place of the output. */
  readonly counting?: string;
  /** Whether the work was done, given the standard output. It is not timed. */
  readonly didWork?: (output: string) => boolean | Promise<boolean>;
}

export interface Timing extends TreeUsage {
  readonly label: string;
  readonly seconds: number;
  /** The time of every run. All else is from the median one. */
  readonly runs: readonly number[];
  /** The machine's load average over the minute before the run. */
  readonly load: number;
  /** What the rest of the machine used meanwhile, the sandbox included. */
  readonly otherCpuSeconds: number;
}

export const talosFleet = (...args: string[]): Job["command"] => [
  process.execPath,
  join(projectRoot, "dist", "cli", "main.js"),
  ...args,
];

const mostRuns = 5;

/** Often at first, for short commands. Sampling takes CPU time from a long one. */
const msToNextSample = (elapsedMs: number) => Math.min(200, 20 + elapsedMs / 50);

const busySeconds = () => cpus().reduce((sum, { times }) => sum + times.user + times.nice + times.sys, 0) / 1000;

/** The output of a large `render` fits in no string. */
async function countIn(output: Readable, wanted: string): Promise<string> {
  let [count, tail] = [0, ""];
  for await (const chunk of output.setEncoding("latin1")) {
    const joined = tail + (chunk as string);
    for (let at = joined.indexOf(wanted); at >= 0; at = joined.indexOf(wanted, at + 1)) count++;
    tail = joined.slice(1 - wanted.length);
  }
  return String(count);
}

/** Waits, for ten seconds at most, until the sandbox's controllers have caught up with the last run. */
export async function settle(): Promise<void> {
  for (let second = 0; second < 10; second++) {
    const before = busySeconds();
    await sleep(1000);
    if (busySeconds() - before < 0.4) return;
  }
}

export async function run({
  label,
  command: [program, ...args],
  cwd,
  env,
  before,
  counting,
  didWork,
}: Job): Promise<Timing> {
  before?.();
  const load = loadavg()[0]!;
  const busyBefore = busySeconds();
  const start = performance.now();
  const child = spawn(program, args, { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  await once(child, "spawn");
  const tree = new ProcessTree(child.pid!);
  let sampler = setTimeout(function sample() {
    tree.sample();
    sampler = setTimeout(sample, msToNextSample(performance.now() - start));
  });
  const [output, errors] = await Promise.all([
    counting ? countIn(child.stdout, counting) : text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  const seconds = (performance.now() - start) / 1000;
  clearTimeout(sampler);
  const { usage } = tree;
  const otherCpuSeconds = Math.max(0, busySeconds() - busyBefore - usage.cpuSeconds);

  const said = `${output.slice(-3000)}${errors.slice(-3000)}`;
  if (child.exitCode !== 0) throw new CannotRun(`${label} failed:\n${said}`);
  if (didWork && !(await didWork(output))) throw new CannotRun(`${label} did not do the work to be timed:\n${said}`);
  return { label, seconds, runs: [seconds], load, otherCpuSeconds, ...usage };
}

/** The slower of the two middle runs, if their number is even. */
export function medianOf(timings: readonly Timing[]): Timing {
  const median = timings.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(timings.length / 2)]!;
  return { ...median, runs: timings.map(({ seconds }) => seconds) };
}

/** Runs the jobs in turn, so that a change in the machine's load meets all, until five rounds or the time is up. */
export async function alternate<const Jobs extends readonly Job[]>(
  jobs: Jobs,
  seconds: number,
): Promise<{ [Index in keyof Jobs]: Timing }> {
  const end = performance.now() + seconds * 1000;
  const timings = jobs.map((): Timing[] => []);
  do {
    for (const [index, job] of jobs.entries()) timings[index]!.push(await run(job));
  } while (timings[0]!.length < mostRuns && performance.now() < end);
  return timings.map(medianOf) as { [Index in keyof Jobs]: Timing };
}
