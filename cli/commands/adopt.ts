import type { Command } from "commander";
import type { ClusterRef } from "../../components/base/kubernetes/manifest";
import { tenantId } from "../../components/base/kubernetes/names";
import { describeAdoption, reportOf } from "../adopt/text";
import { adopt } from "../../operations/adopt/run";
import { unknownTenants } from "../../operations/adopt/running";
import { survey } from "../../operations/adopt/survey";
import { type ChangeOptions, conclude, confirm, tenantArgument, withChangeOptions } from "../change/command";
import { Draft } from "../../operations/change/draft";
import { readStashes } from "../../operations/change/stack";
import { CannotRun, counted, type Outcome } from "../outcome";
import { openStack } from "../../operations/pulumi/target";

interface Options extends ChangeOptions {
  readonly all?: boolean;
  readonly leaveGoldens?: boolean;
}

async function run(names: string[], options: Options): Promise<Outcome> {
  if (names.length === 0 && !options.all) throw new CannotRun("Name a tenant as namespace/name, or pass --all.");
  const target = openStack(options);
  const { live } = target;
  const draft = new Draft(target.fleetPath);
  const named = names.map((name) => tenantArgument(name, draft.fleet));
  // Of every shard, since a tenant that one of them holds must not be adopted into a second.
  const stashes = await readStashes(target);
  const lost: ClusterRef[] = options.all ? await unknownTenants(live, draft.fleet, stashes) : [];
  const tenants = [...new Map([...named, ...lost].map((tenant) => [tenantId(tenant), tenant])).values()];

  const owner = `${target.project}/${target.stack.split("/").at(-1)}`;
  const found = await survey({ live, draft, stashes, owner, takeGoldens: !options.leaveGoldens }, tenants);
  const report = reportOf(found, draft.changes);
  const announcement = describeAdoption(report) || "The stack knows every tenant of its fleet that runs.";
  if (options.dryRun) return { json: { done: false, ...report }, text: () => announcement };

  await confirm(announcement, options);
  await adopt(target, draft, found);
  const commit = report.files.length > 0 ? ` Commit ${report.files.map(({ file }) => file).join(", ")}.` : "";
  return { json: { done: true, ...report }, text: () => `Adopted ${counted(tenants.length, "tenant")}.${commit}` };
}

export function register(program: Command): void {
  withChangeOptions(program.command("adopt"))
    .description("take over running tenants from Cozystack's chart, or after the stack's state was lost")
    .argument("[tenants...]", "each as namespace/name, such as tenant-acme/kubernetes-prod")
    .option("--all", "also every tenant of the fleet that runs but is not wholly in the stack's state")
    .option("--leave-goldens", "leave Helm's goldens to it, or to another stack")
    .action((names: string[], options: Options) => conclude(options, () => run(names, options)));
}
