/** Encryption with age. The library's errors about a key quote it, so their causes are dropped. */
import { readFile } from "node:fs/promises";
import { ReadableStream } from "node:stream/web";
import { CannotRun } from "../common/outcome";

export type Chunks = AsyncIterable<Uint8Array>;

/** How every age file starts. */
export const ageMark = "age-encryption.org/v1\n";

const asStream = (chunks: Chunks) => ReadableStream.from(chunks) as globalThis.ReadableStream<Uint8Array>;

async function encrypterFor(recipients: readonly string[]) {
  const { Encrypter } = await import("age-encryption");
  const remedy = "Give a public key that starts with age1, as `age-keygen` prints it.";
  if (recipients.length === 0) throw new CannotRun(`--recipient is missing. ${remedy}`);
  const encrypter = new Encrypter();
  for (const [index, recipient] of recipients.entries()) {
    try {
      encrypter.addRecipient(recipient);
    } catch {
      const which = recipients.length > 1 ? `Recipient number ${index + 1}` : "This";
      const what = /AGE-SECRET-KEY/i.test(recipient) ? "a private key" : "not an age recipient";
      throw new CannotRun(`--recipient: ${which} is ${what}. ${remedy}`);
    }
  }
  return encrypter;
}

/** @throws CannotRun if there is none, or one is not a public key. */
export async function checkRecipients(recipients: readonly string[]): Promise<void> {
  await encrypterFor(recipients);
}

export async function* encrypt(plain: Chunks, recipients: readonly string[]): AsyncGenerator<Uint8Array> {
  const encrypter = await encrypterFor(recipients);
  yield* (await encrypter.encrypt(asStream(plain))) as ReadableStream<Uint8Array>;
}

/** The private keys of an identity file. They stay in a private field, where no log or report can find them. */
export class Identity {
  readonly #keys: readonly string[];

  private constructor(
    keys: readonly string[],
    /** Their public keys. */
    readonly recipients: readonly string[],
  ) {
    this.#keys = keys;
  }

  /** @throws CannotRun if the file cannot be read, or holds anything but keys and comments. */
  static async read(file: string): Promise<Identity> {
    const remedy = "Give the path of the file that `age-keygen` wrote.";
    if (/AGE-SECRET-KEY/i.test(file)) throw new CannotRun(`--identity: This is a key, and not a file. ${remedy}`);
    const text = await readFile(file, "utf8").catch((cause: NodeJS.ErrnoException) => {
      throw new CannotRun(`--identity: ${file} cannot be read (${cause.code}). ${remedy}`, { cause });
    });
    const lines = text.split("\n").map((line) => line.trim());
    const keys = lines.filter((line) => line && !line.startsWith("#"));
    const { identityToRecipient } = await import("age-encryption");
    const recipients = await Promise.all(keys.map(identityToRecipient)).catch(() => []);
    if (recipients.length > 0) return new Identity(keys, recipients);
    throw new CannotRun(`--identity: ${file} is not a list of age private keys. ${remedy}`);
  }

  /** Each chunk is authenticated before it is given out. A cut shows only at the end. */
  async *decrypt(encrypted: Chunks): AsyncGenerator<Uint8Array> {
    const { Decrypter } = await import("age-encryption");
    const decrypter = new Decrypter();
    for (const key of this.#keys) decrypter.addIdentity(key);
    yield* (await decrypter.decrypt(asStream(encrypted))) as ReadableStream<Uint8Array>;
  }
}
