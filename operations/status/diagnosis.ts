/** What `status` says of something that is not as it should be. */
import type { Finding, Severity } from "../../components/base/checks/finding";
import { redact } from "../../components/base/checks/problems";
import type { Condition } from "../../components/base/kubernetes/common";
import type { LiveObject } from "../../components/base/kubernetes/live-object";

/** What a worker depends on, in the order in which it needs them, and then what nothing waits for. */
export const links = [
  "golden",
  "clone",
  "import",
  "certificate",
  "hibernation",
  "control-plane",
  "token",
  "machine",
  "node",
  "drain",
  "addon",
  "teardown",
  "hand-edit",
  "not-applied",
] as const;

export type Link = (typeof links)[number];

/** The gravest first. */
const severities: readonly Severity[] = ["error", "waiting", "warning"];

/** A golden's own finding has neither `tenant` nor `pool`. */
export type StatusFinding = Finding<"remedy", Severity> & { readonly link: Link };

const of =
  (severity: Severity) =>
  (link: Link, message: string, remedy: string): StatusFinding => ({ severity, link, message, remedy });

export const broken = of("error");
export const notice = of("warning");

export const gravestFirst = <T extends StatusFinding>(diagnoses: readonly T[]): T[] =>
  diagnoses.toSorted((a, b) => severities.indexOf(a.severity) - severities.indexOf(b.severity));

/** The one to act on: the earliest link among the gravest. */
export function first<T extends StatusFinding>(diagnoses: readonly (T | undefined)[]): T | undefined {
  const rank = ({ severity, link }: StatusFinding) => severities.indexOf(severity) * links.length + links.indexOf(link);
  return diagnoses.filter((diagnosis) => diagnosis !== undefined).sort((a, b) => rank(a) - rank(b))[0];
}

export class Clock {
  constructor(
    readonly now: number,
    private readonly patienceSeconds: number,
  ) {}

  /** A step that began at `since`. It counts as broken once it has outlasted the patience. */
  pending(since: string | number | undefined, link: Link, message: string, remedy: string): StatusFinding {
    // Our clock may be behind the cluster's.
    const elapsed = Math.max(0, this.now - new Date(since ?? 0).getTime());
    return of(elapsed < this.patienceSeconds * 1000 ? "waiting" : "error")(link, message, remedy);
  }

  /** The same clock with half the patience. */
  get hurried(): Clock {
    return new Clock(this.now, this.patienceSeconds / 2);
  }

  daysUntil(time: string): number {
    return (Date.parse(time) - this.now) / 86_400_000;
  }
}

/** A controller's own words, to end a sentence with: on one line, short, and without credentials. */
export function quoted(condition: Pick<Condition, "message" | "reason"> | undefined): string {
  const words = redact((condition?.message || condition?.reason || "").slice(0, 2000)).replace(/(\s+|^)(\* )?/g, " ");
  return words.trim() ? `: ${words.trim().slice(0, 400).replace(/\.$/, "")}.` : ".";
}

export const describeCommand = ({ kind, metadata }: Pick<LiveObject, "kind" | "metadata">): string =>
  `kubectl -n ${metadata.namespace} describe ${kind.toLowerCase()} ${metadata.name}`;

export const restoreRemedy = "Run `pulumi up --refresh` in the stack that owns it.";
