/** Sorts the documents of a fleet into its platform, its catalog and its tenants. */
import { nearest } from "../checks/nearest";
import { type Finding, formatPath, type Path, type Problem, show } from "../checks/problems";
import { isData } from "../values/data";
import { fleetSchema } from "./schema";
import type { SourceDocument } from "./yaml";

/** A part of a file, not yet checked. */
export interface Section {
  readonly value: unknown;
  /** Ties a finding, whose path starts at this section, to its file and line. */
  readonly locate: (finding: Finding) => Problem;
  /** `file:line` */
  place(): string;
}

export interface Sections {
  platform?: Section;
  catalog?: Section;
  readonly tenants: Section[];
}

function section(document: SourceDocument, base: Path, value: unknown): Section {
  const { file } = document;
  return {
    value,
    place: () => `${file}:${document.lineOf(base)}`,
    locate({ severity, rule, path, message }) {
      const full = [...base, ...path];
      return { severity, rule, file, line: document.lineOf(full), path: formatPath(full), message };
    },
  };
}

const topKeys = Object.keys(fleetSchema.shape);

export function sortSections(documents: readonly SourceDocument[], problems: Problem[]): Sections {
  const sections: Sections = { tenants: [] };
  for (const document of documents) {
    const refuse = (path: Path, rule: string, message: string) =>
      problems.push(section(document, [], undefined).locate({ severity: "error", rule, path, message }));
    if (document.value === null) continue;
    if (!isData(document.value)) {
      refuse([], "type", `The document is ${show(document.value)}. Write a map with the keys ${topKeys.join(", ")}.`);
      continue;
    }
    for (const [key, value] of Object.entries(document.value)) {
      if (key === "platform" || key === "catalog") {
        const first = sections[key];
        if (first) refuse([key], "duplicate", `${key} is already given at ${first.place()}. Merge the two.`);
        else sections[key] = section(document, [key], value ?? {});
      } else if (key === "tenants") {
        if (Array.isArray(value)) value.forEach((item, i) => sections.tenants.push(section(document, [key, i], item)));
        else if (value !== null)
          refuse([key], "type", `${show(value)} is not a list. Start each tenant with "- name:".`);
      } else if (!key.startsWith("x-")) {
        const remedy = `Remove it, use the nearest known one, ${nearest(key, topKeys)}, or start it with x- to hold anchors.`;
        refuse([key], "unknown-key", `${show(key)} is not a known key. ${remedy}`);
      }
    }
  }
  return sections;
}
