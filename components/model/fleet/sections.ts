/** Sorts the documents of a fleet into its platform, its catalog and its tenants. */
import { nearest } from "../../checks/nearest";
import { type Problem, show } from "../../base/checks/problems";
import { isData } from "../../base/values/data";
import { attachPools, isResource, type Pasted, readResource } from "./pasted";
import { fleetSchema, fleetTenantSchema } from "../../fleet/schema";
import { inside, refusal, type Section, section, showWritten } from "./section";
import type { SourceDocument } from "./yaml";

export interface Sections {
  platform?: Section;
  catalog?: Section;
  tenants: Section[];
}

const topKeys = Object.keys(fleetSchema.shape);

function unknownKey(key: string): string {
  if (Object.hasOwn(fleetTenantSchema.shape, key)) {
    return `${show(key)} is a tenant's key. Indent it under an item of tenants, beside that tenant's name and namespace.`;
  }
  const remedy = `Remove it, use the nearest known one, ${nearest(key, topKeys)}, or start it with x- to hold anchors.`;
  return `${show(key)} is not a known key. ${remedy}`;
}

function sortKey(key: string, part: Section, sections: Sections & Pasted, problems: Problem[]): void {
  const { value } = part;
  const refuse = (rule: string, message: string) => problems.push(refusal(part, [], rule, message));
  if (key === "platform" || key === "catalog") {
    const first = sections[key];
    if (first) refuse("duplicate", `${key} is already given at ${first.place()}. Merge the two.`);
    else sections[key] = { ...part, value: value ?? {} };
  } else if (key !== "tenants") {
    if (!key.startsWith("x-") && key !== "$schema") refuse("unknown-key", unknownKey(key));
  } else if (Array.isArray(value)) {
    for (const item of value.map((each, i) => inside(part, i, each))) {
      if (isResource(item.value)) readResource(item, sections, problems);
      else sections.tenants.push(item);
    }
  } else if (value !== null) refuse("type", `${showWritten(value)} is not a list. Start each tenant with "- name:".`);
}

/** @param someUnread Whether a file failed to load or was left out, so that a tenant may only seem to be missing. */
export function sortSections(documents: readonly SourceDocument[], problems: Problem[], someUnread: boolean): Sections {
  const sections: Sections & Pasted = { tenants: [], pools: [] };
  for (const document of documents) {
    const { value } = document;
    const whole = section(value, (path) => ({ document, path }));
    if (isResource(value)) readResource(whole, sections, problems);
    else if (isData(value)) {
      for (const [key, part] of Object.entries(value)) sortKey(key, inside(whole, key, part), sections, problems);
    } else if (value !== null) {
      // Stray text may be a credential that was saved in the wrong folder.
      const found = Array.isArray(value) ? "a list" : "a single value";
      problems.push(
        refusal(whole, [], "type", `The document is ${found}. Write a map with the keys ${topKeys.join(", ")}.`),
      );
    }
  }
  const ofPools: Problem[] = [];
  const tenants = attachPools(sections, ofPools);
  for (const problem of ofPools) if (!someUnread || problem.rule !== "unknown-tenant") problems.push(problem);
  return { platform: sections.platform, catalog: sections.catalog, tenants };
}
