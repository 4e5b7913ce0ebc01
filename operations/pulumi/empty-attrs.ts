/**
 * The file backend keeps a checksum beside each state, in `<state>.attrs`, and rewrites it in place. A kill at that
 * moment leaves it empty, and Pulumi then cannot load the state, which is whole. It loads one that has no such file.
 */
import { existsSync, readdirSync, statSync, unlinkSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { CannotRun } from "../common/outcome";

/** The folder of a backend's stacks, if the backend is local files. */
export function stacksFolder(url: string, projectDir: string): string | undefined {
  const path = /^file:\/\/([^?]*)/.exec(url)?.[1]?.replace(/^~(?=\/|$)/, homedir());
  return path === undefined ? undefined : resolve(projectDir, path, ".pulumi", "stacks");
}

/** All that Pulumi says of an empty one is that it met the end of a file. */
export const mayBeEmptyAttrs = (error: unknown): boolean =>
  error instanceof CannotRun && /(error|load checkpoint): EOF$/m.test(error.message);

/**
 * One that a running update is just writing may go too, since nothing needs it.
 * @throws CannotRun with the command, if this user may not delete one.
 */
export function removeEmptyAttrs(folder: string): void {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  for (const file of names.filter((name) => name.endsWith(".attrs")).map((name) => join(folder, name))) {
    try {
      if (statSync(file).size === 0) unlinkSync(file);
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "ENOENT") continue;
      throw new CannotRun(
        `A killed run left ${file} empty, so Pulumi cannot load the state beside it, which is whole. It could not be ` +
          `deleted (${code}). As a user who may, run: rm '${file.replaceAll("'", "'\\''")}'`,
        { cause: error },
      );
    }
  }
}
