/** What the operator is told about one adoption before anything changes. */
export class Notes {
  /** What is different afterwards. */
  readonly changes: string[] = [];
  /** What the fleet does not say, or says differently from what runs. */
  readonly notCarried: string[] = [];
  /** The pools whose workers are replaced. */
  readonly rolls: string[] = [];
  /** Why it cannot go ahead. */
  readonly problems: string[] = [];
}
