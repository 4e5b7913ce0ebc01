import type { Command } from "commander";
import { formatProblem, isError } from "../../components/base/checks/problems";
import { type LoadedFleet, loadFleet } from "../../components/model/fleet/load";
import { counted, finish, type Outcome } from "../outcome";

export function problemsOutcome({ fleet, problems }: LoadedFleet): Outcome {
  const errors = problems.filter(isError).length;
  const pools = fleet?.tenants.reduce((sum, { tenant }) => sum + tenant.pools.length, 0) ?? 0;
  const size = fleet && [
    counted(fleet.tenants.length, "tenant"),
    counted(pools, "pool"),
    counted(fleet.catalog?.goldens.length ?? 0, "golden"),
  ];
  const summary = `${size ? `Valid: ${size.join(", ")}` : counted(errors, "error")}, ${counted(problems.length - errors, "warning")}.`;
  return { findings: errors > 0, json: { problems }, text: () => [...problems.map(formatProblem), summary].join("\n") };
}

export function register(program: Command): void {
  program
    .command("validate")
    .description("list every problem in a fleet, treating each pool as new")
    .argument("<path>", "a fleet file, or a folder of them")
    .option("--json", "print one JSON value")
    .action((path: string, options: { json?: boolean }) => finish(problemsOutcome(loadFleet(path)), options));
}
