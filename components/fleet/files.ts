/** Finds a fleet's files and turns their bytes into text. */
import { closeSync, openSync, readdirSync, readSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Problem } from "../base/checks/problems";
import { limits } from "../model/fleet/limits";

/** The fleet could not be looked at, which is not the same as finding it invalid. */
export class UnreadableFleet extends Error {}

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

const isFleetFile = (name: string) => /^[^.].*\.ya?ml$/i.test(name);

/** Names under which a fleet's file is saved by mistake. */
const isNearMiss = (name: string) =>
  /^[^.].*\.(ya?ml\.txt|json)$/i.test(name) && !/schema|^package|^tsconfig/.test(name);

const scratch = Buffer.alloc(2 ** 16);

function orUnreadable<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = code === "ENOENT" ? "it does not exist" : code === "EACCES" ? "permission is denied" : code;
    throw new UnreadableFleet(`Cannot read ${path}: ${why}. Give a YAML file, or a folder of them.`, { cause: error });
  }
}

/** Undefined past the limit. A pipe states no size, so it is found by reading. */
function readBounded(name: string): Buffer | undefined {
  const descriptor = openSync(name, "r");
  try {
    const chunks: Buffer[] = [];
    for (let size = 0; size <= limits.fileBytes; size += chunks.at(-1)!.length) {
      const length = readSync(descriptor, scratch);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(scratch.subarray(0, length)));
    }
    return undefined;
  } finally {
    closeSync(descriptor);
  }
}

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? "utf-16be" : "utf-8";
}

/** With one kind of line end, and without byte-order marks, which joining files leaves at the start of any line. */
export const plainText = (text: string): string => text.replace(/\r\n?/g, "\n").replace(/^\ufeff+/gm, "");

function decode(name: string, problems: Problem[]): SourceFile[] {
  const refuse = (rule: string, message: string, line = 1) => {
    problems.push({ severity: "error", rule, file: name, line, path: "", message });
    return [];
  };
  const bytes = orUnreadable(name, () => readBounded(name));
  if (!bytes)
    return refuse("limit", `The file is larger than ${limits.fileBytes / 2 ** 20} MiB. Split it into several.`);
  const encoding = encodingOf(bytes);
  try {
    return [{ name, text: plainText(new TextDecoder(encoding, { fatal: true }).decode(bytes)) }];
  } catch {
    const line = new TextDecoder(encoding).decode(bytes).split("\ufffd")[0]!.split("\n").length;
    return refuse("encoding", `The text is not valid ${encoding.toUpperCase()}. Save the file as UTF-8.`, line);
  }
}

/** One file, or the YAML files of a folder in order of name. */
export function readSources(path: string, problems: Problem[]): SourceFile[] {
  if (!orUnreadable(path, () => statSync(path)).isDirectory()) return decode(path, problems);
  const entries = orUnreadable(path, () => readdirSync(path, { withFileTypes: true }));
  const unread = (file: string, why: string) =>
    problems.push({
      severity: "warning",
      rule: "unread-file",
      file,
      line: 1,
      path: "",
      message: `${why} if it should be.`,
    });
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const name = join(path, entry.name);
      if (entry.name.startsWith(".")) return [];
      if (entry.isDirectory()) {
        const below = orUnreadable(name, () => readdirSync(name)).find(isFleetFile);
        if (below)
          unread(join(name, below), `Files in folders below ${path} are not part of the fleet. Move this one up`);
      } else if (isFleetFile(entry.name)) return decode(name, problems);
      else if (isNearMiss(entry.name))
        unread(name, "Only *.yaml and *.yml files are part of the fleet. Rename this one");
      return [];
    });
}
