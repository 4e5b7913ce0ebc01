/**
 * The rules that catch what has broken other people's clusters. Their names are public: a tenant switches one off by
 * name, and state records hazards under it. Each has a section of that name on its group's page of the manual.
 */
import { controlPlaneRules } from "./control-plane";
import { fileRules } from "./files";
import { tenantRules } from "./tenant";

const groups = [tenantRules, controlPlaneRules, fileRules] as const;

/** A rule about a setting that cannot work, but that an earlier release accepted. */
export type HazardRule = (typeof groups)[number]["hazards"][number];

export const hazardRules: readonly HazardRule[] = groups.flatMap(({ hazards }): readonly HazardRule[] => hazards);

/** Where the manual gives each rule's reason. */
export const ruleLinks: ReadonlyMap<string, string> = new Map(
  groups.flatMap(({ page, hazards, warnings }) =>
    [...hazards, ...warnings].map((rule): [string, string] => [rule, `${page}#${rule}`]),
  ),
);

const linkOf = (rule: string) => (ruleLinks.has(rule) ? ` See ${ruleLinks.get(rule)}` : "");

/** Ends a finding's message with the link to its rule's reason, if the rule has one. */
export const withLink = (rule: string, message: string): string => message + linkOf(rule);

/** Adds a sentence to a finding's message. If `withLink` has given it its rule's link, that stays last. */
export function withSentence(rule: string, message: string, sentence: string): string {
  const link = message.endsWith(linkOf(rule)) ? linkOf(rule) : "";
  return `${message.slice(0, message.length - link.length)} ${sentence}${link}`;
}
