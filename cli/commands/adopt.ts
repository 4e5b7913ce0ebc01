import type { Command } from "commander";
import { type AdoptOptions, prepareAdoption } from "../../operations/adopt/adopt";
import { counted } from "../../operations/common/outcome";
import { describeAdoption } from "../adopt/text";
import { type ChangeOptions, conclude, confirm, say, withChangeOptions } from "../change/command";
import type { Outcome } from "../outcome";

type Options = ChangeOptions & Pick<AdoptOptions, "all" | "leaveGoldens">;

async function run(tenants: string[], options: Options): Promise<Outcome> {
  const adoption = await prepareAdoption({ ...options, tenants, onProgress: say });
  const announcement =
    describeAdoption(adoption.report) ||
    "There is nothing to adopt: every running tenant of the fleet is already in the stack's state.";
  if (options.dryRun) return { json: adoption.report, text: () => announcement };

  await confirm(announcement, options);
  const report = await adoption.apply();
  const commit = report.files.length > 0 ? ` Commit ${report.files.map(({ file }) => file).join(", ")}.` : "";
  return { json: report, text: () => `Adopted ${counted(report.tenants.length, "tenant")}.${commit}` };
}

export function register(program: Command): void {
  withChangeOptions(program.command("adopt"))
    .description("take over running tenants from Cozystack's chart, or after the stack's state was lost")
    .argument("[tenants...]", "each as namespace/name, such as tenant-acme/kubernetes-prod")
    .option("--all", "also adopt every tenant of the fleet that is running but is not wholly in the stack's state")
    .option(
      "--leave-goldens",
      "do not take over the golden images that Helm made; a new catalog then has managed: false",
    )
    .action((names: string[], options: Options) => conclude(options, () => run(names, options)));
}
