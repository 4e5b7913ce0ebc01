/** Findings that warn of a fleet which runs, and refuse one that is new: see docs/reference/hazards.md. */
import * as z from "zod";
import * as field from "./fields";
import { meant } from "./nearest";
import { type Problem, type Remark, type Report, show } from "./problems";
import { type HazardRule, hazardRules, ruleLinks } from "./rules";

export type Hazard = Remark & { readonly rule: HazardRule };

export const isHazard = <T extends Pick<Problem, "severity" | "rule">>(
  finding: T,
): finding is T & { rule: HazardRule } =>
  finding.severity === "warning" && hazardRules.includes(finding.rule as HazardRule);

/** The hazards found so far under the report's path. Their paths start there. */
export const hazardsUnder = ({ findings, path: root }: Report): Hazard[] =>
  findings
    .filter(isHazard)
    .filter(({ path }) => root.every((key, i) => path[i] === key))
    .map((hazard) => ({ ...hazard, path: hazard.path.slice(root.length) }));

const knownRule: field.TextRule = (name) => {
  if (ruleLinks.has(name)) return undefined;
  const near = meant(name, [...ruleLinks.keys()]);
  const other = near
    ? `use the nearest one, ${near}.`
    : "name a rule of docs/reference/hazards.md or the pages that it lists.";
  return `${show(name)} is not a rule that can be switched off. Remove it, or ${other}`;
};

export const ignoreRulesSchema = z
  .array(field.text(knownRule))
  .optional()
  .describe(
    "The rules about settings that cannot work to switch off for this tenant. Each finding ends with its rule's name.",
  );

/** An error is never switched off, even where it shares its rule's name with a hazard. */
export const isIgnored = (rules: readonly string[] | undefined, finding: Pick<Problem, "severity" | "rule">): boolean =>
  finding.severity === "warning" && rules?.includes(finding.rule) === true;

/** Takes back the findings of the rules that a tenant has switched off. */
export function dropIgnored(rules: readonly string[] | undefined, report: Report): void {
  if (rules) takeBack(report, (finding) => isIgnored(rules, finding));
}

export function takeBack({ findings }: Report, isMoot: (finding: Remark) => boolean): void {
  const kept = findings.filter((finding) => !isMoot(finding));
  findings.length = 0;
  for (const finding of kept) findings.push(finding);
}
