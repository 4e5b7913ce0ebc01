/** How every command ends. */

export const exitStatus = { success: 0, findings: 1, couldNotCheck: 2 } as const;

export interface Outcome {
  /** Whether the command found something wrong. */
  readonly findings?: boolean;
  /** What `--json` prints. */
  readonly json: unknown;
  /** What is printed without it. */
  readonly text: () => string;
}

export function finish(outcome: Outcome, options: { readonly json?: boolean }): void {
  const text = options.json ? JSON.stringify(outcome.json, null, 2) : outcome.text();
  if (text) process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
  process.exitCode = outcome.findings ? exitStatus.findings : exitStatus.success;
}
