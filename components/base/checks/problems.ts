import { isData } from "../values/data";

export type Path = readonly (string | number)[];

/** Something wrong with an input, before it is tied to a file. */
export interface Finding {
  readonly severity: "error" | "warning";
  readonly rule: string;
  readonly path: Path;
  readonly message: string;
}

/** Something wrong with an input, as it is shown. A program's arguments have no file or line. */
export interface Problem {
  readonly severity: "error" | "warning";
  /** A stable name for the kind of problem. */
  readonly rule: string;
  readonly file?: string;
  readonly line?: number;
  /** The field, such as `tenants[0].nodeGroups.md0.diskSize`. */
  readonly path: string;
  /** The value found and the remedy. */
  readonly message: string;
}

/** Collects findings under a path. Reports made by `at` share one list. */
export class Report {
  constructor(
    readonly findings: Finding[] = [],
    readonly path: Path = [],
  ) {}

  at(...keys: Path): Report {
    return new Report(this.findings, [...this.path, ...keys]);
  }

  /** Records an error, unless the message is undefined: a rule's verdict can be passed as it is. */
  error(rule: string, message: string | undefined): void {
    if (message) this.findings.push({ severity: "error", rule, path: this.path, message });
  }

  warn(rule: string, message: string | undefined): void {
    if (message) this.findings.push({ severity: "warning", rule, path: this.path, message });
  }
}

export const isError = (problem: Pick<Problem, "severity">): boolean => problem.severity === "error";

export function formatPath(path: Path): string {
  const step = (key: string | number) =>
    typeof key === "number" ? `[${key}]` : /^[\w-]{1,100}$/.test(key) ? `.${key}` : `[${show(key)}]`;
  return path.map(step).join("").replace(/^\./, "");
}

export const asProblem = (finding: Finding): Problem => ({ ...finding, path: formatPath(finding.path) });

/** Spells out the characters that cannot be seen, or that steer a terminal. */
export const visible = (text: string): string =>
  text.replace(
    /[\p{Cc}\u00a0\u200b-\u200f\u2028-\u202e\ufeff]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

export function formatProblem({ severity, rule, file, line, path, message }: Problem): string {
  const place = file ? `${visible(file)}:${line ?? 1}: ` : "";
  return `${place}${severity}: ${path ? `${path}: ` : ""}${message} [${rule}]`;
}

/** Hides what may be a credential: the user and query of a URL, and anything shaped like a Talos token. */
export function redact(text: string): string {
  return text
    .replace(/(^(?!\w+:\/\/)|\/\/)(?:[^/\s]*:[^]*|[^/\s]*)@(?!sha256:)/g, (all, start: string) =>
      start || all.includes(":") ? `${start}***@` : all,
    )
    .replace(/([:/.].*?[?#])[^]+/, "$1***")
    .replace(/\b[a-z0-9]{6}\.[a-z0-9]{16}\b(?![.-])/g, "***");
}

/** A user's value as it may appear in a message: quoted, on one line, short, and without credentials. */
export function show(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (isData(value)) return "a map";
  if (typeof value === "number" || typeof value === "boolean") return String(value);
  if (typeof value !== "string") return value === null || value === undefined ? "an empty value" : "an object";
  const text = redact(value.slice(0, 2000));
  return visible(JSON.stringify(text.length > 160 ? `${text.slice(0, 160)}…` : text));
}
