/** Finds a fleet's files and turns their bytes into text. */
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Problem } from "../checks/problems";
import { limits } from "./limits";

/** The fleet could not be looked at, which is not the same as finding it invalid. */
export class UnreadableFleet extends Error {}

export interface SourceFile {
  readonly name: string;
  readonly text: string;
}

const isFleetFile = (name: string) => /^[^.].*\.ya?ml$/i.test(name);

function orUnreadable<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const why = code === "ENOENT" ? "it does not exist" : code === "EACCES" ? "permission is denied" : code;
    throw new UnreadableFleet(`Cannot read ${path}: ${why}. Give a YAML file, or a folder of them.`, { cause: error });
  }
}

function encodingOf(bytes: Buffer): string {
  const [first, second] = bytes;
  if ((first === 0xff && second === 0xfe) || (first && second === 0)) return "utf-16le";
  return (first === 0xfe && second === 0xff) || (first === 0 && second) ? "utf-16be" : "utf-8";
}

function decode(name: string, problems: Problem[]): SourceFile[] {
  const refuse = (rule: string, message: string, line = 1) => {
    problems.push({ severity: "error", rule, file: name, line, path: "", message });
    return [];
  };
  const { size } = orUnreadable(name, () => statSync(name));
  if (size > limits.fileBytes) {
    return refuse("limit", `The file has ${size} bytes, and the limit is ${limits.fileBytes}. Split it into several.`);
  }
  const bytes = orUnreadable(name, () => readFileSync(name));
  const encoding = encodingOf(bytes);
  try {
    return [{ name, text: new TextDecoder(encoding, { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n") }];
  } catch {
    const line = new TextDecoder(encoding).decode(bytes).split("\ufffd")[0]!.split("\n").length;
    return refuse("encoding", `The text is not valid ${encoding.toUpperCase()}. Save the file as UTF-8.`, line);
  }
}

/** One file, or the YAML files of a folder in order of name. */
export function readSources(path: string, problems: Problem[]): SourceFile[] {
  if (!orUnreadable(path, () => statSync(path)).isDirectory()) return decode(path, problems);
  const entries = orUnreadable(path, () => readdirSync(path, { withFileTypes: true }));
  return entries
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const name = join(path, entry.name);
      if (!entry.isDirectory()) return isFleetFile(entry.name) ? decode(name, problems) : [];
      const hidden = entry.name.startsWith(".")
        ? undefined
        : orUnreadable(name, () => readdirSync(name)).find(isFleetFile);
      const message = `Files in folders below ${path} are not part of the fleet. Move this one up if it should be.`;
      if (hidden)
        problems.push({
          severity: "warning",
          rule: "unread-file",
          file: join(name, hidden),
          line: 1,
          path: "",
          message,
        });
      return [];
    });
}
