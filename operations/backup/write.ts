/** Writes an archive. Only encrypted bytes reach the disk, and the file gets its name once it is whole. */
import { createWriteStream } from "node:fs";
import { mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";
import { pipeline } from "node:stream/promises";
import { prefixOf, type Storage } from "../../components/live/datastore";
import { Compacted, type Etcd, sizeOf } from "../../components/live/etcd";
import { hasEnded } from "../../components/live/processes";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { ageMark, encrypt } from "./age";
import { type ArchivedKey, formatName, formatVersion, type Header, type Totals } from "./format";
import { gzip } from "./gzip";
import { withProgress } from "./progress";

/** The header, less what only etcd can say. */
export type Description = Omit<Header, "format" | "version" | "takenAt" | "source">;

export interface Destination {
  readonly file: string;
  readonly recipients: readonly string[];
  /** Is called once every key has been read. If it throws, an earlier archive at that path stays. */
  readonly confirm?: (totals: Totals) => Promise<void>;
}

const readings = 3;

/** Lines are handed on in pieces of about this many characters, since each piece has a cost. */
const pieceLength = 2 ** 16;

const isFileError = (error: unknown): error is NodeJS.ErrnoException => error instanceof Error && "syscall" in error;

/** A mistyped path must not cost the user a key or a fleet file. */
async function refuseOtherFile(file: string): Promise<void> {
  const found = await stat(file).catch(() => undefined);
  if (!found) return;
  if (!found.isFile()) throw new CannotRun(`${file} is a folder, a device or a pipe. Give the path of a file.`);
  const existing = await open(file);
  const { buffer, bytesRead } = await existing.read().finally(() => existing.close());
  if (bytesRead === 0 || buffer.toString("latin1", 0, ageMark.length) === ageMark) return;
  throw new CannotRun(`${file} exists and is not an archive, so it is left alone. Give another path.`);
}

const partialSuffix = (pid: number | string) => `.${hostname()}.${pid}.partial`;

/** Removes what killed runs of this machine have left in the folder. */
async function sweep(folder: string): Promise<void> {
  for (const name of await readdir(folder)) {
    const pid = /^\..*\.(\d+)\.partial$/.exec(name)?.[1];
    if (pid && name.endsWith(partialSuffix(pid)) && hasEnded(hostname(), Number(pid))) {
      await rm(join(folder, name), { force: true });
    }
  }
}

async function writeWhole(file: string, content: AsyncIterable<Uint8Array>): Promise<void> {
  const folder = dirname(file);
  const partial = join(folder, `.${basename(file)}${partialSuffix(process.pid)}`);
  try {
    await refuseOtherFile(file);
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await sweep(folder);
    // In a container, a killed run had the same process ID.
    await rm(partial, { force: true });
    await pipeline(content, createWriteStream(partial, { flags: "wx", mode: 0o600, flush: true }));
    await rename(partial, file);
    // Without this, a power cut could undo the rename after a restore has begun to rely on the file.
    const entries = await open(folder);
    await entries.sync().finally(() => entries.close());
  } catch (cause) {
    await rm(partial, { force: true }).catch(() => undefined);
    if (!isFileError(cause)) throw cause;
    throw new CannotRun(`${file} cannot be written (${cause.code}). Give the path of a file, on a disk with room.`, {
      cause,
    });
  }
}

export async function writeArchive(
  { file, recipients, confirm }: Destination,
  header: Header,
  keys: AsyncIterable<ArchivedKey> | Iterable<ArchivedKey>,
): Promise<Totals> {
  const totals = { keys: 0, bytes: 0 };
  async function* lines() {
    let piece = `${JSON.stringify(header)}\n`;
    for await (const key of keys) {
      const { name, value, revision, ttl } = key;
      piece += `${JSON.stringify({ key: name, value: value.toString("base64"), revision, ttl })}\n`;
      totals.keys++;
      totals.bytes += sizeOf(key);
      if (piece.length < pieceLength) continue;
      yield Buffer.from(piece);
      piece = "";
    }
    await confirm?.(totals);
    yield Buffer.from(`${piece}${JSON.stringify({ keys: totals.keys })}\n`);
  }
  await writeWhole(file, encrypt(gzip(lines()), recipients));
  return totals;
}

async function* keysAt(etcd: Etcd, prefix: string, revision: number): AsyncGenerator<ArchivedKey> {
  const secondsLeft = new Map<string, number>();
  for await (const { lease, ...key } of etcd.read(prefix, revision)) {
    if (lease && !secondsLeft.has(lease)) secondsLeft.set(lease, await etcd.secondsLeft(lease));
    yield { ...key, ttl: lease ? secondsLeft.get(lease) : undefined };
  }
}

/** Archives a tenant's keys as they are at one revision. If etcd compacts that away, it starts again from a newer one. */
export async function archiveKeys(
  etcd: Etcd,
  storage: Storage,
  description: Description,
  destination: Destination,
  onProgress?: OnProgress,
): Promise<Totals & { revision: number }> {
  for (let reading = 1; ; reading++) {
    const { revision, clusterId } = await etcd.position();
    const source = { ...storage, clusterId, revision };
    const takenAt = new Date().toISOString();
    const header: Header = { format: formatName, version: formatVersion, takenAt, source, ...description };
    const keys = withProgress("Read", keysAt(etcd, prefixOf(storage.schema), revision), onProgress);
    try {
      return { revision, ...(await writeArchive(destination, header, keys)) };
    } catch (cause) {
      if (!(cause instanceof Compacted)) throw cause;
      const what = `DataStore ${storage.dataStore} compacted its history while revision ${revision} was being read`;
      if (reading === readings) {
        const remedy = "Raise etcd's --auto-compaction-retention above the time that a backup takes.";
        throw new CannotRun(`${what}, as it did for the revisions before. ${remedy}`, { cause });
      }
      onProgress?.(`${what}. The backup starts again from a newer revision.`);
    }
  }
}
