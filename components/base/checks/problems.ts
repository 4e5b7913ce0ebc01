import { isData } from "../values/data";
import type { Finding } from "./finding";
import { type HazardRule, withLink } from "./rules";

export type Path = readonly (string | number)[];

/** What a check records about a field. It becomes a finding once it is tied to a file or to an argument. */
export interface Remark {
  readonly severity: "error" | "warning";
  readonly rule: string;
  readonly path: Path;
  readonly message: string;
  /** Only on a hazard: the values that make it one. A deployed fleet is refused when they change. */
  readonly offending?: unknown;
}

/** Something wrong with an input, as it is shown. A program's arguments have no file or line. */
export type Problem = Finding<"rule" | "path">;

/** How many findings are listed. Whoever lists them says when there are more. */
export const mostFindings = 5000;

/** The rules that a list of findings has taken in since it became too long. */
const lateRules = new WeakMap<Remark[], Set<string>>();

/** Rewords a remark before it is recorded, or drops it. */
export type Screen = (remark: Remark) => Remark | undefined;

/** Collects findings under a path. Reports made by `at` share one list. */
export class Report {
  constructor(
    readonly findings: Remark[] = [],
    readonly path: Path = [],
    private readonly screen?: Screen,
  ) {}

  at(...keys: Path): Report {
    return new Report(this.findings, [...this.path, ...keys], this.screen);
  }

  /** Records an error unless the message is undefined, so the result of a rule can be passed as it is. */
  error(rule: string, message: string | undefined): void {
    if (message) this.add({ severity: "error", rule, path: this.path, message });
  }

  warn(rule: string, message: string | undefined): void {
    if (message) this.add({ severity: "warning", rule, path: this.path, message: withLink(rule, message) });
  }

  /** Far past what is listed, one more finding of each rule, or of each pool's hazard, is enough for the verdict. */
  private add(given: Remark): void {
    const remark = this.screen ? this.screen(given) : given;
    if (!remark) return;
    if (this.findings.length > 2 * mostFindings) {
      const late = lateRules.get(this.findings) ?? new Set();
      lateRules.set(this.findings, late);
      const { severity, rule, path, offending } = remark;
      const kind = JSON.stringify([severity, rule, offending, offending !== undefined && path.slice(0, 2)]);
      if (late.size === late.add(kind).size) return;
    }
    this.findings.push(remark);
  }

  /**
   * Records a setting that cannot work, but that an earlier release accepted, so that a fleet may already run with it.
   * @param offending Plain data that is the same for every spelling of the setting. State keeps a hash of it.
   */
  hazard(rule: HazardRule, message: string | undefined, offending: unknown): void {
    if (!message) return;
    this.add({ severity: "warning", rule, path: this.path, message: withLink(rule, message), offending });
  }
}

export const isError = (problem: Pick<Problem, "severity">): boolean => problem.severity === "error";

export function formatPath(path: Path): string {
  const step = (key: string | number) =>
    typeof key === "number" ? `[${key}]` : /^[\w-]{1,100}$/.test(key) ? `.${key}` : `[${show(key)}]`;
  return path.map(step).join("").replace(/^\./, "");
}

export const asProblem = ({ severity, rule, path, message }: Remark): Problem => ({
  severity,
  rule,
  path: formatPath(path),
  message,
});

/** Spells out the characters that cannot be seen, or that steer a terminal. */
export const visible = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}\p{Cs}\p{Default_Ignorable_Code_Point}\u00a0\u2028\u2029]/gu, (character) => {
    const code = character.codePointAt(0)!.toString(16);
    return code.length > 4 ? `\\u{${code}}` : `\\u${code.padStart(4, "0")}`;
  });

export function formatProblem({ severity, rule, file, line, path, message }: Problem): string {
  const place = file ? `${visible(file)}:${line ?? 1}: ` : "";
  return `${place}${severity}: ${path ? `${path}: ` : ""}${message} [${rule}]`;
}

/** Hides what may be a credential: the user and query of a URL, and anything shaped like a Talos token. */
export function redact(text: string): string {
  // No user's name goes on after the last @, and searching there would take quadratic time.
  const end = text.replaceAll("@sha256:", "#sha256:").lastIndexOf("@") + 1;
  const withoutUser = text
    .slice(0, end)
    .replace(/(^(?!\w+:\/\/)|\/\/)(?:[^/\s:]*:[^]*|[^/\s]*)@(?!sha256:)/g, (all, start: string) =>
      start || all.includes(":") ? `${start}***@` : all,
    );
  return (withoutUser + text.slice(end))
    .replace(/(?<![^\n])([^:/.\n]*[:/.][^?#\n]*[?#])[^]+/, "$1***")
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
