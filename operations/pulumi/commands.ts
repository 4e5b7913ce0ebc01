/** The only module that starts the `pulumi` program. Nothing that it starts asks a question or writes to the terminal. */
import { spawn, type SpawnOptions, spawnSync } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { requireLeases } from "../../components/live/held-leases";
import { CannotRun } from "../common/outcome";
import { mayBeEmptyAttrs, removeEmptyAttrs, stacksFolder } from "./empty-attrs";
import { withoutCredentials } from "./events";

const unattended = (args: readonly string[]) => [...args, "--non-interactive"];

export const startPulumi = (
  projectDir: string,
  args: readonly string[],
  options?: Pick<SpawnOptions, "env" | "detached">,
) => spawn("pulumi", unattended(args), { ...options, cwd: projectDir, stdio: ["ignore", "pipe", "pipe"] });

function failure(args: readonly string[], stderr: string | undefined, cause?: unknown): CannotRun {
  const why = withoutCredentials(stderr?.trim() || "Install Pulumi and put it on PATH.");
  return new CannotRun(`pulumi ${args.filter((arg) => !arg.startsWith("urn:")).join(" ")} failed. ${why}`, { cause });
}

async function runOnce(projectDir: string, args: readonly string[]): Promise<string> {
  requireLeases();
  const child = startPulumi(projectDir, args);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]).catch(
    (error: unknown) => Promise.reject(failure(args, undefined, error)),
  );
  if (child.exitCode !== 0) throw failure(args, stderr);
  return stdout;
}

function runBlocking(projectDir: string, args: readonly string[]): string {
  const { status, stdout, stderr, error } = spawnSync("pulumi", unattended(args), {
    cwd: projectDir,
    encoding: "utf8",
  });
  if (status !== 0) throw failure(args, stderr, error);
  return stdout.trimEnd();
}

/** Mends the file backend if the error may be that of an empty `.attrs`, and otherwise throws the error. */
function mendOrThrow(projectDir: string, error: unknown): void {
  if (!mayBeEmptyAttrs(error)) throw error;
  const { url = "" } = JSON.parse(runBlocking(projectDir, ["whoami", "--json"])) as { url?: string };
  const folder = stacksFolder(url, projectDir);
  if (!folder) throw error;
  removeEmptyAttrs(folder);
}

/** Tries once more if a run that was killed has left a state that Pulumi will not load. */
export const despiteEmptyAttrs = <T>(projectDir: string, work: () => Promise<T>): Promise<T> =>
  work().catch((error: unknown) => {
    mendOrThrow(projectDir, error);
    return work();
  });

/** Runs a command to its end, and returns its standard output. */
export const pulumi = (projectDir: string, ...args: string[]): Promise<string> =>
  despiteEmptyAttrs(projectDir, () => runOnce(projectDir, args));

/** Decrypts one value of a stack's config. It blocks, so that a stack can be opened without waiting. */
export function secretSetting(projectDir: string, stack: string, key: string): string {
  const read = () => runBlocking(projectDir, ["config", "get", key, "--stack", stack]);
  try {
    return read();
  } catch (error) {
    mendOrThrow(projectDir, error);
    return read();
  }
}
