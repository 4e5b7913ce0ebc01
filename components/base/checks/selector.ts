/** Label selectors, in the syntax of `kubectl --selector`. */
import type { Labels } from "../kubernetes/common";
import { labelKey, labelName, orEmpty, type TextRule } from "./fields";
import { show } from "./problems";

interface Requirement {
  readonly key: string;
  /** Absent if any value will do. */
  readonly values?: readonly string[];
  readonly negated: boolean;
}

const longest = 2000;

function requirementOf(term: string): Requirement {
  const set = /^(\S+)\s+(in|notin)\s*\(([^()]*)\)$/.exec(term);
  if (set)
    return { key: set[1]!, values: set[3]!.split(",").map((value) => value.trim()), negated: set[2] === "notin" };
  const equality = /^([^!=]+)(!=|==?)(.*)$/.exec(term);
  if (equality) return { key: equality[1]!.trim(), values: [equality[3]!.trim()], negated: equality[2] === "!=" };
  return { key: term.replace(/^!\s*/, ""), negated: term.startsWith("!") };
}

/** A comma inside brackets separates values, and any other separates requirements. */
const requirementsOf = (selector: string) => selector.split(/,(?![^()]*\))/).map((term) => requirementOf(term.trim()));

export const selectorProblem: TextRule = (selector) => {
  if (selector.length > longest) return `The selector has more than ${longest} characters. Shorten it.`;
  const problem = requirementsOf(selector)
    .flatMap(({ key, values = [] }) => [labelKey(key), ...values.map(orEmpty(labelName))])
    .find(Boolean);
  return (
    problem &&
    `${show(selector)} is not a label selector, such as owner=sales or "tier in (gold,silver),!trial". ${problem}`
  );
};

/** As in Kubernetes, `!=` and `notin` also match where the label is absent. */
export function matcherOf(selector: string): (labels: Labels | undefined) => boolean {
  const requirements = requirementsOf(selector);
  return (labels = {}) =>
    requirements.every(
      ({ key, values, negated }) =>
        (Object.hasOwn(labels, key) && (values?.includes(labels[key]!) ?? true)) !== negated,
    );
}
