import { setTimeout as sleep } from "node:timers/promises";

type Falsy = false | undefined;

/** Polls until `probe` gives a value. An error from `probe` ends the wait. */
export async function waitFor<T>(what: string, probe: () => T | Falsy | Promise<T | Falsy>, seconds = 180): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    // The last probe begins after the deadline, so that a pause of this process cannot use up the wait.
    const isLast = Date.now() >= deadline;
    const value = await probe();
    if (value) return value;
    if (isLast) throw new Error(`Gave up after ${seconds} s of waiting for ${what}.`);
    await sleep(100);
  }
}
