import { isError, type Problem } from "../../components/base/checks/problems";
import { canonicalJson } from "../../components/base/values/canonical";
import { sortedEntries } from "../../components/base/values/data";
import { refusedRun } from "../../components/runtime/refused-run";
import { type EngineFinding, resourceName } from "../pulumi/events";
import type { PlanFinding } from "./model";

export const fleetProblem = ({ severity, rule, file, line, path, message }: Problem): PlanFinding => ({
  severity,
  source: "fleet",
  rule,
  subject: [file && `${file}:${line ?? 1}`, path].filter(Boolean).join(": ") || undefined,
  message,
});

/**
 * The engine gives its errors no code, so this one is known by its words. It is reworded, since the engine's remedy
 * lifts the protection in state while the files still ask for it.
 */
const isProtected = /cannot be deleted\s+because it is protected/;
export const protectedRemedy =
  "It is protected from deletion. Put the tenant back with deletionProtection: false, apply that, and remove it then.";

/** What several objects of one tenant or pool say alike, as each is refused its deletion. */
const isShared = /^(Tenant .* is protected from deletion|Pool \S+ of \S+ is not deleted)/;

/** The errors and warnings of a run, each once, in an order that does not depend on the engine's timing. */
export function runProblems(findings: readonly EngineFinding[], source: "preview" | "update"): PlanFinding[] {
  const problems = findings.map(({ severity, message: text, urn, rule: policy }): PlanFinding => {
    // A policy names the object itself.
    const name = urn && !policy && !urn.includes("::pulumi:pulumi:Stack::") ? resourceName(urn) : undefined;
    const message = isProtected.test(text)
      ? protectedRemedy
      : text.replace(/^(Preview failed: )?(before hook "[^"]*" failed: )?/, "");
    const subject =
      name && !isShared.test(message) && !message.includes(name.replace(/\/facts$|^catalog\//, "")) ? name : undefined;
    return { severity, source: policy ? "policy" : source, rule: policy, subject, message };
  });
  const unique = Object.fromEntries(problems.map((problem) => [canonicalJson(problem), problem]));
  const all = sortedEntries(unique).map(([, problem]) => problem);
  const reasons = all.filter(({ message }) => message !== refusedRun);
  // A refusal is one error. After an update, it also matters that nothing was deleted.
  return source === "preview" && reasons.some(isError)
    ? reasons
    : [...reasons, ...all.filter(({ message }) => message === refusedRun)];
}
