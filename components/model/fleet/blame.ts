/** Reports a mistake in a class once, at the class, however many tenants it reaches. */
import { isError, type Problem, type Remark, Report } from "../../base/checks/problems";
import { withSentence } from "../../base/checks/rules";
import { unnamed, withoutEchoes } from "../../base/checks/shape";
import { type Data, dig, isData } from "../../base/values/data";
import { groupBy } from "../../base/values/groups";
import type { ClassedSection, Classes } from "./classes";
import { type Section, writtenId } from "./section";

/** A fault of a value by itself, which no other key can mend. A list is replaced whole, so its items must be complete. */
export const isMisspelt = ({ rule, path }: Remark): boolean =>
  ["type", "value", "name", "unknown-key", "plain-value"].includes(rule) ||
  (rule === "required" && path.some((step) => typeof step === "number"));

/** The platform's defaults are judged with each tenant that takes them, but only the platform can hold these keys. */
export const isOfPlatform = ({ path }: Remark): boolean =>
  path.length > 2 && path[0] === "platform" && ["controlPlane", "featureGates"].includes(String(path[1]));

const idOf = ({ rule, path, message }: Remark) => JSON.stringify([rule, path, message]);

export class Blame {
  private readonly alone = new Map<string, Map<string, Remark>>();

  /** @param check Checks a tenant's entry. */
  constructor(
    private readonly classes: Classes,
    private readonly check: (entry: unknown, report: Report) => void,
  ) {}

  /** What a tenant would be told that had this class and nothing else. */
  private findingsOf(name: string): Map<string, Remark> {
    if (!this.alone.has(name)) {
      const report = new Report();
      this.check({ ...(this.classes.resolved(name).value as Data), ...unnamed }, report);
      const findings = withoutEchoes(report.findings).filter((finding) => !isOfPlatform(finding));
      this.alone.set(name, new Map(findings.map((finding) => [idOf(finding), finding])));
    }
    return this.alone.get(name)!;
  }

  /**
   * What is wrong in the classes themselves. A class need not be complete, and may be meant for another environment,
   * so what depends on other keys is judged in its tenants, and only warns if it has none.
   */
  ofClasses(): Problem[] {
    return [...this.classes.written.keys()].flatMap((name) => {
      const merged = this.classes.resolved(name);
      const isIdle = this.classes.hasPlatform && !this.classes.used.has(name) && !merged.isIncomplete;
      return [...this.findingsOf(name).values()].flatMap((finding): Problem[] => {
        if (merged.origin(finding.path).inherited) return [];
        if (isMisspelt(finding)) return [merged.locate(finding)];
        const isWritten = finding.path.length > 0 && dig(merged.value, ...finding.path) !== undefined;
        if (!isIdle || !isError(finding) || !isWritten) return [];
        const message = `${finding.message} No tenant has this class, and one that took it as it is would be refused.`;
        return [merged.locate({ ...finding, severity: "warning", message })];
      });
    });
  }

  /**
   * A finding about a whole map, or about a field that nobody wrote, has no single origin. It belongs to the farthest
   * class from which it comes down unchanged, even if the tenant sets other keys of that map.
   */
  shifted(tenant: ClassedSection): Pick<Section, "locate"> {
    if (tenant.classes.length === 0) return tenant;
    const locate = (finding: Remark) => {
      const value = dig(tenant.value, ...finding.path);
      // Outside a pool, what a class leaves out is for its tenants to give. The default range is outgrown by pools.
      const isOfPools = finding.path[0] === "nodeGroups" || finding.rule === "pod-range";
      const mayBeInherited = value === undefined ? isOfPools : isData(value) && finding.path.length > 0;
      if (!mayBeInherited) return tenant.locate(finding);
      const without = tenant.classes.findIndex((name) => !this.findingsOf(name).has(idOf(finding)));
      const source = tenant.classes.slice(0, without < 0 ? undefined : without).at(-1);
      if (source === undefined) return tenant.locate(finding);
      return { ...this.classes.resolved(source).locate(finding), tenant: writtenId(tenant.value) };
    };
    return { locate };
  }
}

/** For a tenant's findings that are `isOfPlatform`. */
export const atPlatform = (platform: Section, tenant: Section): Pick<Section, "locate"> => ({
  locate: (finding) => ({
    ...platform.locate({ ...finding, path: finding.path.slice(1) }),
    tenant: writtenId(tenant.value),
  }),
});

const isShared = ({ path, tenant }: Problem) =>
  /^classes[.[]/.test(path) || (tenant !== undefined && path.startsWith("platform."));

function joined(group: readonly Problem[]): Problem {
  const met = group.filter(({ tenant }) => tenant !== undefined);
  const { tenant: first, ...problem } = met[0] ?? group[0]!;
  if (first === undefined) return problem;
  const count = new Set(met.map(({ tenant }) => tenant)).size;
  const details = met.every(({ message }) => message === problem.message) ? "" : ", whose details these are";
  const reach = count === 1 ? `1 tenant, ${first}` : `${count} tenants, such as ${first}${details}`;
  return { ...problem, message: withSentence(problem.rule, problem.message, `It reaches ${reach}.`) };
}

/**
 * Joins the problems that tenants met under one rule at one place in a class or the platform, even where each is told of its own name or
 * size. Several that one tenant met there stay apart.
 */
export function oncePerClass(problems: readonly Problem[]): Problem[] {
  const counts = new Map<string, number>();
  const groups = groupBy(problems.filter(isShared), ({ file, line, path, severity, rule, tenant }) => {
    const place = JSON.stringify([file, line, path, severity, rule]);
    const earlier = counts.get(place + tenant) ?? 0;
    counts.set(place + tenant, earlier + 1);
    return place + earlier;
  });
  return [...problems.filter((problem) => !isShared(problem)), ...[...groups.values()].map(joined)];
}
