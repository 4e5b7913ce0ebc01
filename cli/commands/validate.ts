import type { Command } from "commander";
import { formatProblem, isError } from "../../components/base/checks/problems";
import type { LoadedFleet } from "../../components/model/fleet/load";
import { counted } from "../../operations/common/outcome";
import { validateFleet, type ValidateOptions } from "../../operations/common/validate";
import { finish, type Outcome } from "../outcome";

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
    .description("list every problem in a fleet's files, as if none of it were deployed yet")
    .argument("<path>", "a fleet file, or a folder of them")
    .option("--strict", "make it an error when a setting cannot work, even if an earlier release accepted it")
    .option("--json", "print one JSON value")
    .action((path: string, options: ValidateOptions & { json?: boolean }) =>
      finish(problemsOutcome(validateFleet(path, options)), options),
    );
}
