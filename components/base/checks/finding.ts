/** The one shape in which a check, a plan or a diagnosis says that something is wrong. */

/** `waiting` is a step that is under way and has not yet taken too long. Only a look at a running fleet gives it. */
export type Severity = "error" | "warning" | "waiting";

/** What a finding can say beside its severity and its message. */
export interface FindingDetails {
  /** A stable name for the kind of problem. */
  readonly rule: string;
  readonly file: string;
  readonly line: number;
  /** The field, such as `tenants[0].nodeGroups.md0.diskSize`. */
  readonly path: string;
  /** What it is about, such as `StorageClass replicated`. */
  readonly subject: string;
  /** As `namespace/name`. */
  readonly tenant: string;
  readonly pool: string;
  /** What to do, where the message does not end with it. */
  readonly remedy: string;
}

/** `Stated` names the details that a source of findings always gives, as in `Finding<"rule" | "path">`. */
export type Finding<Stated extends keyof FindingDetails = never, Level extends Severity = "error" | "warning"> = {
  readonly severity: Level;
  readonly message: string;
} & Partial<Omit<FindingDetails, Stated>> &
  Pick<FindingDetails, Stated>;
