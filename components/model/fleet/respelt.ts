import type * as z from "zod";
import { isError, type Problem, Report } from "../../base/checks/problems";
import { respell } from "../../base/checks/spellings";
import { dig, digList } from "../../base/values/data";
import { type Section, section } from "./section";

/**
 * A section in our own spellings, whose findings still point at the lines as written.
 * @param parent The class that it inherits from, which may switch rules off for it.
 */
export function respelt(given: Section, schema: z.ZodType, problems: Problem[], parent?: Section): Section {
  const report = new Report();
  const { value, written } = respell(schema, given.value, report);
  const ignored = digList(dig(value, "ignoreRules") ? value : parent?.value, "ignoreRules");
  for (const finding of report.findings) {
    if (isError(finding) || !ignored.includes(finding.rule)) problems.push(given.locate(finding));
  }
  if (value === given.value) return given;
  return { ...given, ...section(value, (path) => given.origin(written(path))), files: given.files };
}
