/** Works through stacks, a few at a time. */
import { some } from "../common/lists";
import { CannotRun } from "../common/outcome";
import type { OnProgress } from "../common/progress";
import { Interrupted } from "../pulumi/engine";

export const defaultParallel = 4;

/** In the order of the items. After a failure no more are started, and it is thrown once the running ones have ended. */
export async function inParallel<T, R>(items: readonly T[], most: number, work: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const failures: unknown[] = [];
  let next = 0;
  const worker = async () => {
    while (next < items.length && failures.length === 0) {
      const index = next++;
      try {
        results[index] = await work(items[index]!);
      } catch (error) {
        failures.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(most, items.length) }, worker));
  if (failures.length > 0) throw failures[0];
  return results;
}

/** Tells how many stacks are done, and keeps a stack that cannot run from stopping the others. */
export class StackProgress {
  private readonly running = new Set<string>();
  private done = 0;

  constructor(
    private readonly total: number,
    private readonly onProgress?: OnProgress,
  ) {}

  /** @param told The outcome in a few words. */
  async run<R>(
    stack: string,
    work: () => Promise<R>,
    failed: (why: string) => R,
    told: (result: R) => string,
  ): Promise<R> {
    this.running.add(stack);
    const result = await work().catch((error: unknown) => {
      if (!(error instanceof CannotRun) || error instanceof Interrupted) throw error;
      return failed(error.message);
    });
    this.running.delete(stack);
    const others = this.running.size > 0 ? ` (running: ${some([...this.running])})` : "";
    this.done++;
    this.onProgress?.(`[stack ${this.done}/${this.total}] ${stack}: ${told(result)}${others}`);
    return result;
  }
}

/** Lists of even length for the jobs of a matrix. There is always one, since a matrix cannot be empty. */
export function inBatches<T>(items: readonly T[], most: number): T[][] {
  const length = Math.max(1, Math.min(most, items.length));
  return Array.from({ length }, (_, batch) => items.filter((__, index) => index % length === batch));
}
