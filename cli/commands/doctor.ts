import type { Command } from "commander";
import { isError } from "../../components/base/checks/problems";
import { loadFleet } from "../../components/model/fleet/load";
import { type CheckResult, examine } from "../../operations/doctor/examine";
import { counted, exitStatus, finish } from "../outcome";
import { type ClusterOptions, openCluster, openStack, withClusterOptions } from "../../operations/pulumi/target";
import { printable, table } from "../text";
import { problemsOutcome } from "./validate";

function resultOf({ findings, unchecked }: CheckResult): string {
  if (findings.some(isError)) return "failed";
  return unchecked ? "unchecked" : findings.length > 0 ? "warned" : "passed";
}

export function register(program: Command): void {
  withClusterOptions(program.command("doctor"))
    .description("check that a management cluster can run a fleet")
    .argument("[path]", "the fleet, by default the stack's; with neither, only what any fleet needs is checked")
    .action(async (given: string | undefined, options: ClusterOptions) => {
      const { stack, cwd = "." } = options;
      const live = openCluster(options);
      const path = given ?? (stack && openStack({ stack, cwd }).fleetPath);
      const loaded = path ? loadFleet(path) : undefined;
      if (loaded && !loaded.fleet) return finish(problemsOutcome(loaded), options);

      // A cluster that does not answer is one error, and not one for each check.
      await live.request("GET", "/version");
      const results = await examine(live, loaded?.fleet);
      const findings = results.flatMap((result) => result.findings);
      const errors = findings.filter(isError).length;
      const checks = results.map((it) => ({ check: it.check, result: resultOf(it), reason: it.unchecked }));
      const lines = [
        ...findings.map(({ severity, subject, message, check }) => `${severity}: ${subject}: ${message} [${check}]`),
        ...checks.flatMap(({ check, reason }) => (reason ? [`unchecked: ${reason} [${check}]`] : [])),
        `${counted(errors, "error")}, ${counted(findings.length - errors, "warning")}.`,
        ...(loaded ? [] : ["Name a fleet or a stack to check its goldens, clone rights and networks too."]),
      ];
      const rows = checks.map(({ check, result }) => [check, result]);
      const text = () => `${table(["CHECK", "RESULT"], rows)}\n\n${lines.map(printable).join("\n")}`;
      finish({ findings: errors > 0, json: { checks, findings }, text }, options);
      if (errors === 0 && checks.some(({ reason }) => reason)) process.exitCode = exitStatus.couldNotCheck;
    });
}
