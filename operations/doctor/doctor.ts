import { isError } from "../../components/base/checks/problems";
import { type LoadedFleet, loadFleet } from "../../components/model/fleet/load";
import { type ClusterOptions, openCluster, openStack } from "../pulumi/target";
import { type CheckResult, type DoctorFinding, examine } from "./examine";

export interface DoctorOptions extends ClusterOptions {
  /** A fleet file or folder, by default the stack's. With neither, only what every fleet needs is checked. */
  readonly path?: string;
}

export interface DoctorReport {
  readonly checks: readonly {
    readonly check: string;
    readonly result: "passed" | "warned" | "failed" | "unchecked";
    /** Why the check could not be finished, such as a read that was forbidden. */
    readonly reason?: string;
  }[];
  readonly findings: readonly DoctorFinding[];
}

function resultOf({ findings, unchecked }: CheckResult) {
  if (findings.some(isError)) return "failed";
  return unchecked ? "unchecked" : findings.length > 0 ? "warned" : "passed";
}

/**
 * Checks that a management cluster can run a fleet, and changes nothing.
 * @returns The report, or only the fleet's `problems` if its files have errors.
 */
export async function doctor(options: DoctorOptions): Promise<DoctorReport | Pick<LoadedFleet, "problems">> {
  const { stack, cwd } = options;
  const live = openCluster(options);
  const path = options.path ?? (stack && openStack({ stack, cwd }).fleetPath);
  const loaded = path ? loadFleet(path) : undefined;
  if (loaded && !loaded.fleet) return { problems: loaded.problems };

  // A cluster that does not answer is one error, and not one for each check.
  await live.request("GET", "/version");
  const results = await examine(live, loaded?.fleet);
  return {
    checks: results.map((it) => ({ check: it.check, result: resultOf(it), reason: it.unchecked })),
    findings: results.flatMap(({ findings }) => findings),
  };
}
