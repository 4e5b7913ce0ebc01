import { isHazard } from "../../components/base/checks/hazards";
import { isError, type Problem } from "../../components/base/checks/problems";
import { type LoadedFleet, loadFleet } from "../../components/model/fleet/load";
import { isAboutMirrors } from "../../components/model/platform/mirror-checks";
import { isSpared } from "../../components/model/tenant/resolve";

export interface ValidateOptions {
  /** Makes every hazard an error, as a preview does for what is new. */
  readonly strict?: boolean;
}

/** Talos's documents about registries are the platform's too, though their paths do not say so. */
const isPlatforms = (problem: Problem) =>
  /^platform\b/.test(problem.path) || (isAboutMirrors(problem) && !problem.path.includes("registryMirrors"));

/**
 * Lists every problem of a fleet: one YAML file, or a folder of them.
 * @throws UnreadableFleet if the path cannot be read.
 */
export function validateFleet(path: string, { strict = false }: ValidateOptions = {}): LoadedFleet {
  const { fleet, problems: found } = loadFleet(path);
  const tenants = fleet?.tenants ?? [];
  // The platform's settings reach every tenant, so a finding about them stands until it spares them all.
  const isOff = (problem: Problem) =>
    isPlatforms(problem) && tenants.length > 0 && tenants.every(({ tenant }) => isSpared(tenant, problem));
  const problems = found
    .filter((problem) => !isOff(problem))
    .map((problem): Problem => (strict && isHazard(problem) ? { ...problem, severity: "error" } : problem));
  return { fleet: problems.some(isError) ? undefined : fleet, problems };
}
