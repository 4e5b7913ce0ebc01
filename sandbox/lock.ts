import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { lock } from "proper-lockfile";

/** Runs `work` while no other process works on `dir`. The lock of a killed process lapses by itself. */
export async function exclusively<T>(dir: string, work: () => Promise<T>): Promise<T> {
  mkdirSync(dir, { recursive: true });
  const release = await lock(dir, {
    lockfilePath: join(dir, "lock"),
    stale: 15_000,
    retries: { retries: 7200, factor: 1, minTimeout: 500 },
  });
  try {
    return await work();
  } finally {
    await release();
  }
}
