/** Where a command writes. Standard output may be a slow reader, a closed pipe or a full disk. */
import { exitStatus } from "./outcome";
import { printable } from "./text";

/** Progress goes to standard error, which leaves standard output to the result. */
export const say = (text: string): void => console.error(printable(text));

/** The command goes on after a failed write, since an update that was cut off would not save its state. */
export function reportFailedWrites(): void {
  let failed = false;
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    // A reader such as `head` may close the pipe early.
    if (error.code === "EPIPE" || failed) return;
    failed = true;
    console.error(`error: The output cannot be written (${error.message}). Send it somewhere else.`);
    process.on("exit", () => (process.exitCode = exitStatus.couldNotCheck));
  });
}

const chunkLength = 2 ** 16;

/** Takes the pieces no faster than the reader takes the output, and no more of them once a write has failed. */
export async function print(pieces: Iterable<string>): Promise<void> {
  const failure = (text: string) => new Promise((resolve) => process.stdout.write(text, resolve));
  let chunk = "";
  for (const piece of pieces) {
    chunk += piece;
    if (chunk.length < chunkLength) continue;
    if (await failure(chunk)) return;
    chunk = "";
  }
  if (chunk) await failure(chunk);
}
