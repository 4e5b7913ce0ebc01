import { spawn, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { accessSync, constants, existsSync, realpathSync, statSync } from "node:fs";
import { basename, delimiter, join } from "node:path";

/** A file that marks a sandbox's own bin folder, so that its stand-ins are never taken for official programs. */
export const SANDBOX_BIN_MARKER = ".talos-fleet-sandbox";

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The folders of PATH, less those that a sandbox put there. */
export function userPath(): string[] {
  return (process.env.PATH ?? "").split(delimiter).filter((dir) => dir && !existsSync(join(dir, SANDBOX_BIN_MARKER)));
}

export function findOnPath(name: string): string | undefined {
  // Only the folder is resolved: version managers link many names to one program, which acts on the name.
  const dir = userPath().find((dir) => isProgram(join(dir, name)));
  return dir && join(realpathSync(dir), name);
}

/** Runs a slow command with a sign of life every half minute. Its output is shown only if it fails. */
export async function runWithProgress(title: string, command: string, args: string[], options: SpawnOptions = {}) {
  console.error(title);
  const began = Date.now();
  const ticker = setInterval(() => console.error(`  ... ${Math.round((Date.now() - began) / 1000)} s`), 30_000);
  try {
    const child = spawn(command, args, { ...options, stdio: ["ignore", "pipe", "pipe"] });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += String(chunk)));
    // A helper that a timed-out command left behind would hold its pipes open.
    child.once("exit", (_code, signal) => signal && [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()));
    await once(child, "close");
    if (child.exitCode !== 0) {
      throw new Error(`${basename(command)} failed:\n${output.trimEnd().split("\n").slice(-15).join("\n")}`);
    }
  } finally {
    clearInterval(ticker);
  }
}
