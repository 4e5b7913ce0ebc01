import type { Problem } from "../../components/base/checks/problems";
import { canonicalJson } from "../../components/base/values/canonical";
import { sortedEntries } from "../../components/base/values/data";
import { type Message, resourceName } from "../pulumi/events";
import type { PlanProblem } from "./model";

export const fleetProblem = ({ severity, rule, file, line, path, message }: Problem): PlanProblem => ({
  severity,
  source: "fleet",
  rule,
  subject: [file && `${file}:${line ?? 1}`, path].filter(Boolean).join(": ") || undefined,
  message,
});

/** The engine's own remedy would take the tenant out of protection behind the files' back. */
const isProtected = /cannot be deleted\s+because it is protected/;
const protectedRemedy =
  "It is protected from deletion. Put the tenant back with deletionProtection: false, apply that, and remove it then.";

/** The errors and warnings of a run, each once, in an order that does not depend on the engine's timing. */
export function runProblems(messages: readonly Message[], source: "preview" | "update"): PlanProblem[] {
  const problems = messages.flatMap(({ severity, text, urn, policy }): PlanProblem[] => {
    if (severity === "info") return [];
    // A policy names the object itself.
    const name = urn && !policy && !urn.includes("::pulumi:pulumi:Stack::") ? resourceName(urn) : undefined;
    const message = isProtected.test(text)
      ? protectedRemedy
      : text.replace(/^(Preview failed: )?(before hook "[^"]*" failed: )?/, "");
    const subject = name && !message.includes(name.replace(/\/facts$|^catalog\//, "")) ? name : undefined;
    return [{ severity, source: policy ? "policy" : source, rule: policy, subject, message }];
  });
  const unique = Object.fromEntries(problems.map((problem) => [canonicalJson(problem), problem]));
  return sortedEntries(unique).map(([, problem]) => problem);
}
