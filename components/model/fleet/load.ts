import * as z from "zod";
import { type Catalog, resolveCatalog } from "../catalog/resolve";
import { catalogSchema } from "../catalog/schema";
import { type Finding, isError, type Problem, Report } from "../../base/checks/problems";
import { checkShape, unnamed, withoutEchoes } from "../../base/checks/shape";
import { type Platform, resolvePlatform } from "../platform/resolve";
import { platformSchema } from "../platform/schema";
import { resolveTenant, type Tenant } from "../tenant/resolve";
import { dig, isData, unlessEmpty } from "../../base/values/data";
import { collisions } from "./collisions";
import { readSources, type SourceFile } from "../../fleet/files";
import { limits } from "./limits";
import { fleetTenantSchema } from "../../fleet/schema";
import type { Section } from "./section";
import { sortSections } from "./sections";
import { parseDocuments } from "./yaml";

export interface FleetTenant {
  readonly tenant: Tenant;
  readonly section: Section;
}

/** A checked fleet, with every pool resolved as if it were new. */
export interface Fleet {
  readonly platform: Platform;
  readonly catalog?: Catalog;
  readonly tenants: readonly FleetTenant[];
  /** The sections of the platform and the catalog, where they are given. */
  readonly shared: readonly Section[];
}

export interface LoadedFleet {
  /** Absent if there is any error: a fleet with a tenant left out would delete that tenant. */
  readonly fleet?: Fleet;
  /** In order of file and line. */
  readonly problems: Problem[];
}

/** Takes a tenant as it is written, before any check. */
export type TenantFilter = (entry: unknown) => boolean;

/** Rules that judge a tenant by another section, and would mislead while that section is broken. */
const leansOnCatalog = ["golden-in-catalog", "default-clone"];
const leansOnPlatform = ["data-store", "oidc-unavailable", "instance-type"];

/** With fewer tenants, compiling their schema takes longer than it saves. */
const worthCompiling = 400;

/** Blames the first tenant that is past a limit. */
function sizeProblem(tenants: readonly Section[]): Problem | undefined {
  let pools = 0;
  for (const [index, { value, locate }] of tenants.entries()) {
    const groups = dig(value, "nodeGroups");
    pools += isData(groups) ? Object.keys(groups).length : 0;
    if (index < limits.tenants && pools <= limits.pools) continue;
    const limit = index < limits.tenants ? `${limits.pools} pools` : `${limits.tenants} tenants`;
    return locate({
      severity: "error",
      rule: "limit",
      path: [],
      message: `The fleet has more than ${limit}. Split it.`,
    });
  }
  return undefined;
}

function resolveFleet(sources: readonly SourceFile[], problems: Problem[], wanted?: TenantFilter): Fleet {
  const left = { ...limits };
  const documents = sources.flatMap((source) =>
    left.values < 0 || left.characters < 0 ? [] : parseDocuments(source, problems, left),
  );
  const someUnread = problems.some(isError);
  const sections = sortSections(documents, problems, someUnread || wanted !== undefined);
  const shared = [sections.platform, sections.catalog].filter((section) => section !== undefined);
  const muted = new Set<string>();
  const record = (section: Section, findings: Finding[]) => {
    for (const finding of withoutEchoes(findings)) if (!muted.has(finding.rule)) problems.push(section.locate(finding));
  };
  const resolveShared = <T>(section: Section | undefined, dependents: string[], resolve: (report: Report) => T) => {
    const report = new Report();
    const resolved = resolve(report);
    if (section) record(section, report.findings);
    const broken = report.findings.some(({ rule }) => ["type", "value", "required", "unknown-key"].includes(rule));
    if (section ? broken : someUnread) for (const rule of dependents) muted.add(rule);
    return resolved;
  };

  const platform = resolveShared(sections.platform, leansOnPlatform, (report) => {
    const settings = checkShape(platformSchema, sections.platform?.value ?? {}, report);
    return resolvePlatform(settings ?? platformSchema.parse({}), report);
  });
  const catalog = resolveShared(sections.catalog, leansOnCatalog, (report) => {
    const settings = sections.catalog && checkShape(catalogSchema, sections.catalog.value, report);
    return settings && resolveCatalog(settings, platform, report);
  });

  const excess = sizeProblem(sections.tenants);
  if (excess) {
    problems.push(excess);
    return { platform, catalog, tenants: [], shared };
  }
  const tenantSchema = sections.tenants.length < worthCompiling ? fleetTenantSchema : z.compile(fleetTenantSchema);
  const tenants = sections.tenants.flatMap((section) => {
    if (wanted && !wanted(section.value)) return [];
    const report = new Report();
    const settings = checkShape(tenantSchema, section.value, report, unnamed);
    const own = unlessEmpty(settings?.platform);
    const tenant = settings && resolveTenant(settings, own ? { ...platform, ...own } : platform, catalog, report);
    record(section, report.findings);
    const named = !report.findings.some(({ path }) => path.length === 1 && path[0]! in unnamed);
    return tenant && named ? [{ tenant, section }] : [];
  });
  collisions(
    tenants.map(({ tenant }) => tenant),
    (index) => tenants[index]!.section.place(),
  ).forEach((findings, index) => record(tenants[index]!.section, findings));
  return { platform, catalog, tenants, shared };
}

/**
 * Checks a fleet that is given as text.
 * @param wanted Leaves out other tenants, for files that have already been checked as a whole.
 */
export function parseFleet(
  sources: readonly SourceFile[],
  problems: Problem[] = [],
  wanted?: TenantFilter,
): LoadedFleet {
  const fleet = resolveFleet(sources, problems, wanted);
  problems.sort((a, b) => (a.file === b.file ? a.line! - b.line! : a.file! < b.file! ? -1 : 1));
  return { fleet: problems.some(isError) ? undefined : fleet, problems };
}

/**
 * Reads and checks a fleet: one YAML file, or a folder of them.
 * @throws UnreadableFleet if the path cannot be read.
 */
export function loadFleet(path: string): LoadedFleet {
  const problems: Problem[] = [];
  return parseFleet(readSources(path, problems), problems);
}
