/** How an operation that takes a while says what it is doing. */

/** The line is for people, and its wording may change. It may quote the cluster, control characters included. */
export type OnProgress = (line: string) => void;

export interface Reporting {
  /** Is given each line that the command prints on standard error as it works. */
  readonly onProgress?: OnProgress;
}
