/** How an operation says that it could not run, and how its messages count things. */

/** The operation could not do its job. The message says why and what to do, and is shown without a stack trace. */
export class CannotRun extends Error {}

export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;
