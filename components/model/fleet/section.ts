import { type Remark, formatPath, type Path, type Problem, show } from "../../base/checks/problems";
import { Spelt } from "../../base/checks/spelt";
import { tenantId } from "../../base/kubernetes/names";
import { dig } from "../../base/values/data";
import type { SourceDocument } from "./yaml";

/** Where a field is written, or would be. The path starts at the document. */
export interface Origin {
  readonly document: SourceDocument;
  readonly path: Path;
  /** Only if a tenant has the field from a class. */
  readonly inherited?: {
    readonly class: string;
    /** Where the tenant would write a value of its own. */
    readonly override: Origin;
  };
}

/** A part of a fleet, not yet checked. Paths start at the section. */
export interface Section {
  readonly value: unknown;
  /** Where it is written. Only a tenant with classes or pasted pools has more than one. */
  readonly files: readonly string[];
  readonly origin: (path: Path) => Origin;
  /** Ties a finding to its file and line. */
  readonly locate: (finding: Remark) => Problem;
  /** `file:line` */
  place(): string;
}

export function section(value: unknown, origin: Section["origin"]): Section {
  const locate = ({ severity, rule, path: within, message }: Remark): Problem => {
    const { document, path } = origin(within);
    const place = document.placeOf?.(path) ?? { file: document.file, line: document.lineOf(path) };
    return { severity, rule, ...place, path: formatPath(path), message };
  };
  const place = () => {
    const { document, path } = origin([]);
    return `${document.file}:${document.lineOf(path)}`;
  };
  return { value, files: [origin([]).document.file], origin, locate, place };
}

/** The part of a section under a key or an index. */
export const inside = (outer: Section, key: string | number, value: unknown): Section =>
  section(value, (path) => outer.origin([key, ...path]));

export const refusal = ({ locate }: Section, path: Path, rule: string, message: string): Problem =>
  locate({ severity: "error", rule, path, message });

/** As `show`, for a value that no schema has read yet. */
export const showWritten = (value: unknown): string => show(value instanceof Spelt ? value.text : value);

/** The text of a single value that no schema has read yet. Empty for anything else. */
export const textOf = (value: unknown): string =>
  value instanceof Spelt ? value.text : typeof value === "string" || typeof value === "number" ? String(value) : "";

/** `namespace/name` of a tenant that no schema has read yet. */
export const writtenId = (entry: unknown): string =>
  tenantId({ namespace: textOf(dig(entry, "namespace")), name: textOf(dig(entry, "name")) });
