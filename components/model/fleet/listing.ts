/** Keeps the list of a fleet's problems short enough to read, and the work of finding them in proportion. */
import { isError, mostFindings, type Problem } from "../../base/checks/problems";

/**
 * Whether the fleet is refused, for so many reasons that looking for more is of no use. It is far above what is listed,
 * because a fault in a class is found for each of its tenants, and listed once.
 */
export const isSwamped = (problems: readonly Problem[]): boolean =>
  problems.length > 20 * mostFindings && isError(problems.at(-1)!);

const kindOf = ({ severity, rule }: Problem) => `${severity} ${rule}`;

/** The first problems, errors before warnings, and the first of every rule among the rest. Their order is kept. */
export function listed(problems: Problem[]): Problem[] {
  if (problems.length <= mostFindings) return problems;
  const ranked = [...problems.filter(isError), ...problems.filter((problem) => !isError(problem))];
  const kinds = new Set<string>();
  const kept = new Set(ranked.filter((problem, i) => kinds.size < kinds.add(kindOf(problem)).size || i < mostFindings));
  const next = ranked.find((problem) => !kept.has(problem));
  if (!next) return problems;
  const { severity, file, line } = next;
  const message = `There are more than ${mostFindings} problems, and the rest are not listed. Mend these, and run again.`;
  return [
    ...problems.filter((problem) => kept.has(problem)),
    { severity, rule: "limit", file, line, path: "", message },
  ];
}
