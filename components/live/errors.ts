/** The cluster did not answer, or refused. It never means that an object is absent. */
export class ClusterError extends Error {
  constructor(
    message: string,
    readonly status?: number,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** The result of a read, or `unreadable` where the caller can do without it. */
export const unreadable = Symbol("unreadable");

export async function ifReadable<T>(read: Promise<T>): Promise<T | typeof unreadable> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof ClusterError) return unreadable;
    throw error;
  }
}
