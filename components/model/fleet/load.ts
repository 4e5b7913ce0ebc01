import { type Remark, isError, type Problem, Report } from "../../base/checks/problems";
import { checkShape, unnamed, withoutEchoes } from "../../base/checks/shape";
import { dig, isData, unlessEmpty } from "../../base/values/data";
import { type Catalog, resolveCatalog } from "../catalog/resolve";
import { catalogSchema } from "../catalog/schema";
import { type Platform, resolvePlatform } from "../platform/resolve";
import { platformSchema } from "../platform/schema";
import { resolveTenant, type Tenant } from "../tenant/resolve";
import { atPlatform, Blame, isMisspelt, isOfPlatform, oncePerClass } from "./blame";
import type { ClassedSection } from "./classes";
import { collisions } from "./collisions";
import { diskReader, type Reader, type SourceFile } from "./files";
import { withIncludes } from "./includes";
import { limits } from "./limits";
import { isSwamped, listed } from "./listing";
import { refusal, type Section } from "./section";
import { sortSections } from "./sections";
import { tenantShapes } from "./tenant-shapes";

export interface FleetTenant {
  readonly tenant: Tenant;
  /** Its entry with its classes merged in, which is the entry as it would be written out. */
  readonly section: ClassedSection;
}

/** A checked fleet, with every pool resolved as if it were new. */
export interface Fleet {
  readonly platform: Platform;
  readonly catalog?: Catalog;
  readonly tenants: readonly FleetTenant[];
  /** The sections of the platform and the catalog, where they are given. */
  readonly shared: readonly Section[];
  /** Each class as it is written, by name. */
  readonly classes: ReadonlyMap<string, Section>;
  /** Every file that was read, the included ones too. */
  readonly sources: readonly SourceFile[];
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

const lacksClass = "The files that were handed to this stack lack a class of this tenant. Run the command again.";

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

function resolveFleet(own: readonly SourceFile[], problems: Problem[], read?: Reader, wanted?: TenantFilter): Fleet {
  const left = { ...limits };
  const { sources, documents } = withIncludes(own, read, problems, left);
  const someUnread = problems.some(isError);
  const sections = sortSections(documents, problems, someUnread || wanted !== undefined, left);
  const classes = sections.classes.written;
  const shared = [sections.platform, sections.catalog].filter((section) => section !== undefined);
  const muted = new Set<string>();
  const record = (section: Pick<Section, "locate">, findings: Remark[]) => {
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
    return { platform, catalog, tenants: [], shared, classes, sources };
  }
  const shapeOf = tenantShapes(sections.tenants.length);
  const check = (value: unknown, report: Report) => {
    const settings = shapeOf(value, report);
    const own = unlessEmpty(settings?.platform);
    return settings && resolveTenant(settings, own ? { ...platform, ...own } : platform, catalog, report);
  };
  const blame = new Blame(sections.classes, check);
  for (const problem of wanted ? [] : blame.ofClasses()) if (!muted.has(problem.rule)) problems.push(problem);
  const tenants = sections.tenants.flatMap((section) => {
    if (isSwamped(problems) || (wanted && !wanted(section.value))) return [];
    // Only a slice can lack a class and have no error. To leave the tenant out would delete it.
    if (wanted && section.isIncomplete) problems.push(refusal(section, ["class"], "unknown-class", lacksClass));
    const report = new Report();
    const tenant = check(section.value, report);
    const findings = section.isIncomplete ? report.findings.filter(isMisspelt) : report.findings;
    record(
      blame.shifted(section),
      findings.filter((finding) => !isOfPlatform(finding)),
    );
    record(atPlatform(sections.platform ?? section, section), findings.filter(isOfPlatform));
    const named = !report.findings.some(({ path }) => path.length === 1 && path[0]! in unnamed);
    return tenant && named && !section.isIncomplete ? [{ tenant, section }] : [];
  });
  collisions(
    tenants.map(({ tenant }) => tenant),
    (index) => tenants[index]!.section.place(),
  ).forEach((findings, index) => record(tenants[index]!.section, findings));
  return { platform, catalog, tenants, shared, classes, sources };
}

/**
 * Checks a fleet that is given as text.
 * @param wanted Leaves out other tenants, for files that have already been checked as a whole. Their includes
 * are not followed.
 * @param read Reads what the files include.
 */
export function parseFleet(
  sources: readonly SourceFile[],
  found: Problem[] = [],
  wanted?: TenantFilter,
  read: Reader = diskReader(),
): LoadedFleet {
  const fleet = resolveFleet(sources, found, wanted ? undefined : read, wanted);
  const problems = oncePerClass(found);
  problems.sort((a, b) => (a.file === b.file ? a.line! - b.line! : a.file! < b.file! ? -1 : 1));
  return { fleet: problems.some(isError) ? undefined : fleet, problems: listed(problems) };
}

/**
 * Reads and checks a fleet: one YAML file, or a folder of them.
 * @throws UnreadableFleet if the path cannot be read.
 */
export const loadFleet = (path: string): LoadedFleet => loadFleetWith(diskReader(), path);

/** As `loadFleet`, for files that are kept elsewhere than on disk. */
export function loadFleetWith(read: Reader, path: string): LoadedFleet {
  const problems: Problem[] = [];
  return parseFleet(read(path, problems), problems, undefined, read);
}
