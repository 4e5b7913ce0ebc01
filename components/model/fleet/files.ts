/** Finds a fleet's files and turns their bytes into text. */
import { readdirSync, statSync } from "node:fs";
import { join, win32 } from "node:path";
import { type Problem, show, visible } from "../../base/checks/problems";
import { decode, readAtMost, reasonOf } from "./bytes";
import { limits } from "./limits";
import { showWritten, textOf } from "./section";
import { isFleetFile, unreadFiles } from "./unread";

/** The fleet could not be looked at, which is not the same as finding it invalid. */
export class UnreadableFleet extends Error {
  /** @param fault The message without its remedy. */
  constructor(
    readonly fault: string,
    options?: ErrorOptions & { readonly remedy?: string },
  ) {
    super(options?.remedy ? `${fault} ${options.remedy}` : fault, options);
  }
}

export interface SourceFile {
  readonly name: string;
  readonly text: string;
  /** The files that its `talos.patches` name, once it has been checked. */
  readonly patchFiles?: readonly SourceFile[];
}

/**
 * Gives one file, or the fleet files of a folder, each named by a path that starts with the given one.
 * @throws UnreadableFleet if the path cannot be read.
 */
export type Reader = (path: string, problems: Problem[]) => readonly SourceFile[];

/** For a path that one file gives to another. */
export function relativePathProblem(value: unknown, like: string): string | undefined {
  const path = textOf(value);
  const example = `Write it from this file's folder, like ${like}.`;
  if (!path || /\p{Cc}/u.test(path)) return `${showWritten(value)} is not a path. ${example}`;
  if (win32.isAbsolute(path) || /^(~|\w+:)/.test(path)) return `${show(path)} is not a relative path. ${example}`;
  return path.includes("\\") ? `${show(path)} has a backslash. Write / between folders, on every system.` : undefined;
}

function orUnreadable<T>(path: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    const remedy = "Give a YAML file, or a folder of them.";
    throw new UnreadableFleet(`Cannot read ${visible(path)}: ${reasonOf(error)}.`, { cause: error, remedy });
  }
}

/** With one kind of line end, and without byte-order marks, which joining files leaves at the start of any line. */
export const plainText = (text: string): string => text.replace(/\r\n?/g, "\n").replace(/^\ufeff+/gm, "");

const inMiB = (bytes: number) => `${bytes / 2 ** 20} MiB`;

/** Reads the files of one fleet, which share a limit. */
class SourceReader {
  /** Nothing for a file that was refused. */
  private readonly files = new Map<string, SourceFile[]>();
  private readonly folders = new Map<string, SourceFile[]>();
  private bytesLeft: number = limits.fleetBytes;

  read(path: string, problems: Problem[]): SourceFile[] {
    const isFolder = orUnreadable(path, () => statSync(path)).isDirectory();
    const known = isFolder ? this.folders : this.files;
    if (!known.has(path)) known.set(path, isFolder ? this.folder(path, problems) : this.file(path, problems));
    return known.get(path)!;
  }

  private folder(path: string, problems: Problem[]): SourceFile[] {
    const names = orUnreadable(path, () => readdirSync(path, { withFileTypes: true }))
      .filter((entry) => !entry.isDirectory() && isFleetFile(entry.name))
      .map(({ name }) => join(path, name))
      .sort();
    for (const name of names) if (!this.files.has(name)) this.files.set(name, this.file(name, problems));
    for (const warning of unreadFiles(path, names)) problems.push(warning);
    return names.flatMap((name) => this.files.get(name)!);
  }

  private file(name: string, problems: Problem[]): SourceFile[] {
    const refuse = (rule: string, message: string) => {
      problems.push({ severity: "error", rule, file: name, line: 1, path: "", message });
      return [];
    };
    const isFull = this.bytesLeft < 0;
    const bytes = orUnreadable(name, () => readAtMost(name, isFull ? 0 : limits.fileBytes + 1));
    if (isFull) return [];
    this.bytesLeft -= bytes.length;
    if (bytes.length > limits.fileBytes)
      return refuse("limit", `The file is larger than ${inMiB(limits.fileBytes)}. Split it into several.`);
    if (this.bytesLeft < 0)
      return refuse("limit", `With this file, the fleet is larger than ${inMiB(limits.fleetBytes)}. Split it.`);
    try {
      return [{ name, text: plainText(decode(bytes, { fatal: true })) }];
    } catch {
      return refuse("encoding", "The text is neither UTF-8 nor UTF-16. Save the file as UTF-8.");
    }
  }
}

/** As `readSources`, for all the paths of one fleet. Each file is read once, and counts toward one limit. */
export function diskReader(): typeof readSources {
  const reader = new SourceReader();
  return (path, problems) => reader.read(path, problems);
}

/**
 * One file, or the YAML files of a folder in order of name.
 * @throws UnreadableFleet
 */
export const readSources = (path: string, problems: Problem[]): SourceFile[] => new SourceReader().read(path, problems);
