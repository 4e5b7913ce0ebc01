/** Sorts the documents of a fleet into its platform, its catalog, its classes and its tenants. */
import { meantKey } from "../../base/checks/nearest";
import { type Problem, show } from "../../base/checks/problems";
import { isData } from "../../base/values/data";
import { catalogSchema } from "../catalog/schema";
import { isRegistryDocument } from "../platform/registry-spellings";
import { platformSchema } from "../platform/schema";
import { type ClassedSection, Classes, withLineage } from "./classes";
import { type Allowance, limits } from "./limits";
import { isSwamped } from "./listing";
import { attachPools, isResource, type Pasted, readResource } from "./pasted";
import { withRegistryDocuments } from "./pasted-registries";
import { respelt } from "./respelt";
import { fleetSchema, fleetTenantSchema } from "./schema";
import { inside, refusal, type Section, section, showWritten } from "./section";
import type { SourceDocument } from "./yaml";

export interface Sections {
  readonly platform?: Section;
  readonly catalog?: Section;
  readonly classes: Classes;
  /** Each with its classes merged in. */
  readonly tenants: ClassedSection[];
}

interface Written extends Pasted {
  platform?: Section;
  catalog?: Section;
  /** The value of each `classes` key. */
  readonly classes: Section[];
}

const topKeys = Object.keys(fleetSchema.shape);

function unknownKey(key: string): string {
  if (Object.hasOwn(fleetTenantSchema.shape, key)) {
    return `${show(key)} is a tenant's key. Indent it under an item of tenants, beside that tenant's name and namespace.`;
  }
  if (["customization", "overlay"].includes(key)) {
    return `${show(key)} is a schematic's key. Indent it under catalog.images[].schematic, beside a Talos version.`;
  }
  if (key === "machine")
    return "A Talos machine config is not read. Its registries go under platform.registries, and the rest in talos.patches.";
  const near = meantKey(key, topKeys);
  const remedy = `Remove it, ${near ? `use the nearest known one, ${near}, ` : ""}or start it with x- to hold anchors.`;
  return `${show(key)} is not a known key. ${remedy}`;
}

function sortKey(key: string, part: Section, sections: Written, problems: Problem[]): void {
  const { value } = part;
  const refuse = (rule: string, message: string) => problems.push(refusal(part, [], rule, message));
  if (key === "platform" || key === "catalog") {
    const first = sections[key];
    if (first) refuse("duplicate", `${key} is already given at ${first.place()}. Merge the two.`);
    else sections[key] = { ...part, value: value ?? {} };
  } else if (key === "classes") sections.classes.push(part);
  else if (key !== "tenants") {
    if (!key.startsWith("x-") && key !== "$schema" && key !== "include") refuse("unknown-key", unknownKey(key));
  } else if (Array.isArray(value)) {
    // One tenant past the limit is enough to refuse the fleet.
    for (let i = 0; i < value.length && sections.tenants.length <= limits.tenants && !isSwamped(problems); i++) {
      const item = inside(part, i, value[i]);
      if (isResource(item.value)) readResource(item, sections, problems);
      else sections.tenants.push(item);
    }
  } else if (value !== null) refuse("type", `${showWritten(value)} is not a list. Start each tenant with "- name:".`);
}

/** @param someUnread Whether a file failed to load or was left out, so that a tenant or a class may only seem to be missing. */
export function sortSections(
  documents: readonly SourceDocument[],
  problems: Problem[],
  someUnread: boolean,
  left: Allowance = { ...limits },
): Sections {
  const sections: Written = { tenants: [], pools: [], classes: [], registries: [] };
  for (const document of documents) {
    if (isSwamped(problems)) break;
    const { value } = document;
    const whole = section(value, (path) => ({ document, path }));
    if (isResource(value) || isRegistryDocument(value)) readResource(whole, sections, problems);
    else if (isData(value)) {
      for (const key of Object.keys(value))
        if (!isSwamped(problems)) sortKey(key, inside(whole, key, value[key]), sections, problems);
    } else if (value !== null) {
      // Stray text may be a credential that was saved in the wrong folder.
      const found = Array.isArray(value) ? "a list" : "a single value";
      problems.push(
        refusal(whole, [], "type", `The document is ${found}. Write a map with the keys ${topKeys.join(", ")}.`),
      );
    }
  }
  const own = sections.platform && respelt(sections.platform, platformSchema, problems);
  const joined = withRegistryDocuments(own, sections.registries, problems);
  const platform = joined && respelt(joined, platformSchema, problems);
  const catalog = sections.catalog && respelt(sections.catalog, catalogSchema, problems);

  const found: Problem[] = [];
  const classes = new Classes(sections.classes, platform, found, left);
  const merged = sections.tenants.map((tenant) => classes.apply(tenant));
  const tenants = attachPools({ ...sections, tenants: merged }, found).map((tenant, i) =>
    tenant === merged[i] ? merged[i] : withLineage(respelt(tenant, fleetTenantSchema, found), merged[i]!),
  );
  const maySeemMissing = ["unknown-tenant", "unknown-class"];
  for (const problem of found) if (!someUnread || !maySeemMissing.includes(problem.rule)) problems.push(problem);
  return { platform, catalog, classes, tenants };
}
