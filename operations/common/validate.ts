import { isDeepStrictEqual } from "node:util";
import { isHazard } from "../../components/base/checks/hazards";
import { isError, type Problem, Report } from "../../components/base/checks/problems";
import { checkShape } from "../../components/base/checks/shape";
import { type Fleet, type LoadedFleet, loadFleet } from "../../components/model/fleet/load";
import { sharedSection } from "../../components/model/fleet/shared-section";
import { resolvePlatform } from "../../components/model/platform/resolve";
import { platformSchema } from "../../components/model/platform/schema";
import { isSpared } from "../../components/model/tenant/resolve";

export interface ValidateOptions {
  /** Makes every hazard an error, as a preview does for what is new. */
  readonly strict?: boolean;
}

/** The findings about the platform's own settings, wherever in the files those are written. */
function platformProblems(fleet: Fleet): Problem[] {
  const section = sharedSection(fleet, "platform");
  if (!section) return [];
  const report = new Report();
  resolvePlatform(checkShape(platformSchema, section.value ?? {}, report)!, report);
  return report.findings.map(section.locate);
}

/**
 * Lists every problem of a fleet: one YAML file, or a folder of them.
 * @throws UnreadableFleet if the path cannot be read.
 */
export function validateFleet(path: string, { strict = false }: ValidateOptions = {}): LoadedFleet {
  const { fleet, problems: found } = loadFleet(path);
  const tenants = fleet?.tenants ?? [];
  const ofPlatform = fleet ? platformProblems(fleet) : [];
  // The platform's settings reach every tenant, so a finding about them stands until it spares them all.
  const isOff = (problem: Problem) =>
    tenants.length > 0 &&
    tenants.every(({ tenant }) => isSpared(tenant, problem)) &&
    ofPlatform.some((own) => isDeepStrictEqual(own, problem));
  const problems = found
    .filter((problem) => !isOff(problem))
    .map((problem): Problem => (strict && isHazard(problem) ? { ...problem, severity: "error" } : problem));
  return { fleet: problems.some(isError) ? undefined : fleet, problems };
}
