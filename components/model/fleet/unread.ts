/** Finds what lies in a fleet's folder, looks like a part of the fleet, and is not read. Its tenants would be deleted. */
import { type BigIntStats, readdirSync, realpathSync, statSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { type Problem, visible } from "../../base/checks/problems";
import { decode, readAtMost, reasonOf } from "./bytes";
import { limits } from "./limits";

/** Which files of the folder itself are read. Taking in more would deploy tenants that a released fleet did not. */
export const isFleetFile = (name: string): boolean => /^[^.].*\.ya?ml$/i.test(name);

/** Names that a fleet's file may have by mistake, such as `a.yaml.txt`. Any other file is judged by its text. */
const isSuspectName = (name: string) =>
  /\.ya?ml(?![a-z])/i.test(name) || (/\.json$/i.test(name) && !/schema|^package|^tsconfig/.test(name));

/** A list of tenants in YAML or JSON, or one of Cozystack's resources. */
const holdsTenants = (text: string) =>
  /(?:^|[{,])[ \t\ufeff]*["']?tenants["']?[ \t]*:[ \t]*(?:$|[#[&*!])/m.test(text) ||
  /apiVersion["']?: *["']?(?:apps\.cozystack\.io|helm\.toolkit\.fluxcd\.io)\//.test(text);

const isManual = (name: string, text: string) => /\.md$/i.test(name) && /^ *(?:```|~~~)/m.test(text);

const otherTools = new Set([".git", "node_modules"]);

/** A link can lead to a whole disk, so the search ends, and says so, at either of these. */
const most = { entries: 100_000, bytes: limits.fleetBytes };

interface Place {
  readonly path: string;
  /** The path as the system has it, which need not be valid UTF-8. */
  readonly raw: Buffer;
  readonly name: string;
  readonly depth: number;
  /** Whether its name, or that of a folder above it, starts with a dot. */
  readonly hidden: boolean;
}

const identity = ({ dev, ino }: BigIntStats) => `${dev}:${ino}`;

function entriesOf(folder: Place): Place[] {
  return readdirSync(folder.raw, { encoding: "buffer" })
    .sort((a, b) => a.compare(b))
    .map((raw) => {
      const name = raw.toString();
      return {
        path: join(folder.path, name),
        raw: Buffer.concat([folder.raw, Buffer.from(sep), raw]),
        name,
        depth: folder.depth + 1,
        hidden: folder.hidden || name.startsWith("."),
      };
    })
    .filter(({ name }) => !otherTools.has(name));
}

function whyUnread({ name, depth, hidden }: Place, root: string): string {
  if (depth > 1)
    return `Files in folders below ${visible(root)} are not part of the fleet. Move this one up, or include it, if it should be.`;
  const rule = hidden
    ? "Files whose names start with a dot are not"
    : /\.ya?ml$/i.test(name)
      ? "Files with a line break in their names are not"
      : "Only *.yaml and *.yml files are";
  return `${rule} part of the fleet. Rename this one if it should be.`;
}

/**
 * A warning for each such file, at any depth and behind any link.
 * @param read The files that are part of the fleet. Another path to one of them gets no warning.
 */
export function unreadFiles(root: string, read: readonly string[]): Problem[] {
  const warnings: Problem[] = [];
  const warn = (file: string, message: string) =>
    warnings.push({ severity: "warning", rule: "unread-file", file, line: 1, path: "", message });
  const readPaths = new Set(read);
  const seen = new Set(read.map((name) => identity(statSync(name, { bigint: true }))));
  const isNew = (stats: BigIntStats) => seen.size < seen.add(identity(stats)).size;
  const queue: Place[] = [{ path: root, raw: Buffer.from(root), name: "", depth: 0, hidden: false }];
  let [entries, bytes] = [0, 0];

  function isSuspect({ raw, name, hidden }: Place, stats: BigIntStats): boolean {
    if (!hidden && isSuspectName(name)) return true;
    // Opening a pipe or a device could wait for ever.
    if (!stats.isFile() || stats.size === 0n) return false;
    const content = readAtMost(raw, limits.fileBytes);
    bytes += content.length;
    const text = decode(content);
    return holdsTenants(text) && !isManual(name, text);
  }

  for (const place of queue) {
    if (readPaths.has(place.path)) continue;
    if (++entries > most.entries || bytes > most.bytes) {
      const rest = `The search for tenants that are not part of the fleet ended at ${visible(place.path)}, and there may be more.`;
      warn(root, `${rest} Move what does not belong to the fleet out of this folder.`);
      break;
    }
    try {
      const stats = statSync(place.raw, { bigint: true });
      if (stats.isDirectory()) {
        if (isNew(stats)) for (const entry of entriesOf(place)) queue.push(entry);
      } else if (isSuspect(place, stats) && isNew(stats)) warn(place.path, whyUnread(place, root));
    } catch (error) {
      // Editors mark an open file with a hidden link that leads nowhere.
      if (place.hidden && (error as NodeJS.ErrnoException).code === "ENOENT") continue;
      warn(place.path, `This is not part of the fleet, and may hold tenants: ${reasonOf(error)}. Mend or remove it.`);
    }
  }
  return warnings;
}

function realPath(name: string): string {
  try {
    return realpathSync.native(name);
  } catch {
    // A file that is kept elsewhere than on disk, or a link that leads nowhere.
    return resolve(name);
  }
}

/** Leaves out the warnings about files that were read after all, and all but the first about any other. */
export function withoutRead(problems: readonly Problem[], read: readonly string[]): Problem[] {
  if (!problems.some(({ rule }) => rule === "unread-file")) return [...problems];
  const settled = new Set(read.map(realPath));
  return problems.filter(
    ({ rule, file }) => rule !== "unread-file" || settled.size < settled.add(realPath(file!)).size,
  );
}
