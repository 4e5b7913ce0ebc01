/** A file's bytes and their text. */
import { closeSync, openSync, readSync } from "node:fs";
import { getSystemErrorMap } from "node:util";

const scratch = Buffer.alloc(2 ** 16);

/** The start of a file. A pipe states no size, so only reading can tell that there is too much. */
export function readAtMost(name: string | Buffer, most: number): Buffer {
  const descriptor = openSync(name, "r");
  try {
    const chunks: Buffer[] = [];
    for (let left = most; left > 0;) {
      const length = readSync(descriptor, scratch, 0, Math.min(left, scratch.length), null);
      if (length === 0) break;
      chunks.push(Buffer.from(scratch.subarray(0, length)));
      left -= length;
    }
    return Buffer.concat(chunks);
  } finally {
    closeSync(descriptor);
  }
}

/** A YAML stream states its encoding by its first two bytes (YAML 1.2, section 5.2). */
function encodingOf([first, second]: Buffer): string {
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? "utf-16be" : "utf-8";
}

export const decode = (bytes: Buffer, options?: { fatal: boolean }): string =>
  new TextDecoder(encodingOf(bytes), options).decode(bytes);

const reasons: Record<string, string> = {
  ENOENT: "it does not exist",
  EACCES: "permission is denied",
  ELOOP: "its symbolic links form a loop",
  EISDIR: "it leads to a folder",
  ENOTDIR: "a part of its path is a file, not a folder",
};

/** Why the system refused, in words. */
export function reasonOf(error: unknown): string {
  const { code = "", errno = 0 } = error as NodeJS.ErrnoException;
  return reasons[code] ?? getSystemErrorMap().get(errno)?.[1] ?? "that is not a usable path";
}
