/** Reads an archive. No message quotes its content, so the errors of the parsers are dropped. */
import { hash } from "node:crypto";
import { open } from "node:fs/promises";
import { isData } from "../../components/base/values/data";
import { sizeOf } from "../../components/live/etcd";
import { ageMark, type Chunks, type Identity } from "../backup/age";
import {
  type ArchivedKey,
  formatName,
  formatVersion,
  type Header,
  headerSchema,
  keyLineSchema,
  lastLineSchema,
  type Totals,
} from "../backup/format";
import { gunzip } from "../backup/gzip";
import { withProgress } from "../backup/progress";
import { Refused } from "../change/draft";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";

const blockBytes = 2 ** 18;
const longestLine = 64 * 2 ** 20;

/** A file that gives the same bytes each time that it is read, or else stops before the first that differ. */
class PinnedFile {
  private readonly hashes: string[] = [];

  constructor(readonly path: string) {}

  get digest(): string {
    return hash("sha256", this.hashes.join(""));
  }

  /** The file is opened for each block, because age drops a stream that it refuses without closing it. */
  private async block(index: number): Promise<Buffer> {
    try {
      const file = await open(this.path);
      const reading = file.read(Buffer.allocUnsafe(blockBytes), 0, blockBytes, index * blockBytes);
      const { buffer, bytesRead } = await reading.finally(() => file.close());
      return buffer.subarray(0, bytesRead);
    } catch (cause) {
      const { code } = cause as NodeJS.ErrnoException;
      throw new CannotRun(`--from: ${this.path} cannot be read (${code}). Give an archive's path.`, { cause });
    }
  }

  async *blocks(): AsyncGenerator<Buffer> {
    for (let index = 0; ; index++) {
      const block = await this.block(index);
      const found = hash("sha256", block);
      if ((this.hashes[index] ??= found) !== found) {
        throw new Refused([`${this.path} has changed since it was checked. Put the archive back, and run again.`]);
      }
      if (index === 0 && block.toString("latin1", 0, ageMark.length) !== ageMark) {
        throw new Refused([`${this.path} is not an archive. Give a file that \`talos-fleet backup\` wrote.`]);
      }
      yield block;
      if (block.length < blockBytes) return;
    }
  }
}

async function* linesOf(chunks: Chunks): AsyncGenerator<unknown> {
  let parts: Uint8Array[] = [];
  let length = 0;
  for await (let chunk of chunks) {
    for (let end; (end = chunk.indexOf(10)) >= 0; chunk = chunk.subarray(end + 1)) {
      yield JSON.parse(Buffer.concat([...parts, chunk.subarray(0, end)]).toString());
      [parts, length] = [[], 0];
    }
    parts.push(chunk);
    length += chunk.length;
    if (length > longestLine) throw new Error("A line is too long.");
  }
  if (length > 0) throw new Error("The last line has no end.");
}

function headerIn(line: unknown, path: string): Header {
  const version = isData(line) && line.format === formatName ? line.version : undefined;
  if (typeof version !== "number" || version <= formatVersion) return headerSchema.parse(line);
  throw new Refused([
    `${path} is in format ${version}, and this talos-fleet reads only format ${formatVersion}. Use a newer talos-fleet.`,
  ]);
}

async function* keysIn(file: PinnedFile, identity: Identity, onHeader?: (header: Header) => void) {
  const plain = gunzip(identity.decrypt(file.blocks()));
  let stage: "header" | "keys" | "ended" = "header";
  let count = 0;
  let last: string | undefined;
  try {
    for await (const line of linesOf(plain)) {
      if (stage === "ended") throw new Error("A line follows the last.");
      if (stage === "header") {
        const header = headerIn(line, file.path);
        onHeader?.(header);
        stage = "keys";
      } else if (lastLineSchema.safeParse(line).data?.keys === count) stage = "ended";
      else {
        const { key: name, value, ...rest } = keyLineSchema.parse(line);
        if (last !== undefined && name <= last) throw new Error("The keys are out of order.");
        [last, count] = [name, count + 1];
        yield { name, value: Buffer.from(value, "base64"), ...rest };
      }
    }
    if (stage !== "ended") throw new Error("The last line is missing.");
  } catch (error) {
    if (error instanceof Refused || error instanceof CannotRun) throw error;
    throw new Refused([
      (error as Error).message.includes("no identity matched")
        ? `${file.path} was not encrypted for ${identity.recipients.join(" or ")}. Give the identity of its recipient.`
        : `${file.path} is cut short or altered, so it cannot be restored. Use another copy of it, or an older archive.`,
    ]);
  }
}

/** An archive that has been read to its end, and found whole. */
export class Archive {
  private constructor(
    private readonly pinned: PinnedFile,
    readonly identity: Identity,
    readonly header: Header,
    readonly totals: Totals,
  ) {}

  /** @throws Refused if it is cut, altered, in a newer format, or not for this identity. */
  static async check(path: string, identity: Identity, onProgress?: OnProgress): Promise<Archive> {
    const file = new PinnedFile(path);
    const totals = { keys: 0, bytes: 0 };
    let header: Header | undefined;
    const keys = keysIn(file, identity, (found) => (header = found));
    for await (const key of withProgress("Checked", keys, onProgress)) {
      totals.keys++;
      totals.bytes += sizeOf(key);
    }
    return new Archive(file, identity, header!, totals);
  }

  get file(): string {
    return this.pinned.path;
  }

  get digest(): string {
    return this.pinned.digest;
  }

  /**
   * In etcd's order.
   * @throws Refused before it gives a key that is not as it was at the check.
   */
  keys(): AsyncGenerator<ArchivedKey, void> {
    return keysIn(this.pinned, this.identity);
  }

  /** @throws Refused if the file is not as it was at the check. */
  async confirmUnchanged(): Promise<void> {
    const blocks = this.pinned.blocks();
    while (!(await blocks.next()).done);
  }
}
