import type { Command } from "commander";
import { isError } from "../../components/base/checks/problems";
import { doctor } from "../../operations/doctor/doctor";
import { doctorText } from "../doctor/text";
import { type ClusterFlags, withClusterOptions } from "../flags";
import { exitStatus, finish } from "../outcome";
import { problemsOutcome } from "./validate";

export function register(program: Command): void {
  withClusterOptions(program.command("doctor"))
    .description("check that a management cluster can run a fleet")
    .argument("[path]", "the fleet's file or folder; without it or --stack, only what any fleet needs is checked")
    .action(async (path: string | undefined, options: ClusterFlags) => {
      const report = await doctor({ ...options, path });
      if ("problems" in report) return finish(problemsOutcome(report), options);
      const failed = report.findings.some(isError);
      finish(
        { findings: failed, json: report, text: () => doctorText(report, Boolean(path ?? options.stack)) },
        options,
      );
      if (!failed && report.checks.some(({ reason }) => reason)) process.exitCode = exitStatus.couldNotCheck;
    });
}
