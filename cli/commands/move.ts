import type { Command } from "commander";
import { shardName } from "../../components/model/shards/schema";
import { tenantId } from "../../components/base/kubernetes/names";
import { bullets, type ChangeOptions, conclude, confirm, tenantArgument, withChangeOptions } from "../change/command";
import { Draft } from "../../operations/change/draft";
import { CannotRun, counted, type Outcome } from "../outcome";
import { layoutOf } from "../../operations/shards/layout";
import { carryOut, surveyMoves } from "../../operations/move/move";
import { openStack } from "../../operations/pulumi/target";

interface Options extends ChangeOptions {
  readonly to?: string;
}

async function move(names: readonly string[], options: Options): Promise<Outcome> {
  const { to } = options;
  if (to !== undefined && shardName(to)) throw new CannotRun(`--to: ${shardName(to)}`);
  if (to !== undefined && names.length === 0) throw new CannotRun("--to needs the tenants to move. Name at least one.");
  const target = openStack(options);
  const draft = new Draft(target.fleetPath);
  const tenants = names.map((name) => tenantArgument(name, draft.fleet));
  const stranger = tenants.find((tenant) => !draft.tenant(tenant));
  if (stranger) throw new CannotRun(`The fleet ${target.fleetPath} has no tenant ${tenantId(stranger)}.`);
  if (to !== undefined) for (const tenant of tenants) draft.set(tenant, ["shard"], to);

  const named = tenants.map(tenantId);
  const layout = await layoutOf(target, draft.fleet, []);
  const survey = await surveyMoves(layout, named);
  const report = {
    moves: survey.moves.map(({ tenant, stack, to: assigned }) => ({ tenant, from: stack, to: assigned })),
    spareCopies: survey.drops.map(({ tenant, stack }) => ({ tenant, stack })),
    files: draft.changes.map(({ file }) => file),
  };
  const lines = [
    ...bullets("Files to edit:", report.files),
    ...bullets(
      "State to move, with no change to any object or secret:",
      report.moves.map((each) => `${each.tenant}: ${each.from} → ${each.to}`),
    ),
    ...bullets(
      "Spare copies to forget, which a refused update or a killed move left:",
      report.spareCopies.map(({ tenant, stack }) => `${tenant} in ${stack}`),
    ),
  ];
  const nothing = "There is nothing to move.";
  if (options.dryRun) return { json: { done: false, ...report }, text: () => lines.join("\n") || nothing };

  if (lines.length > 0) await confirm(lines.join("\n"), options);
  draft.save();
  await carryOut(layout, survey, named);
  const commit = report.files.length > 0 ? ` Commit ${report.files.join(", ")}.` : "";
  const text = lines.length > 0 ? `Moved ${counted(report.moves.length, "tenant")}.${commit}` : nothing;
  return { json: { done: true, ...report }, text: () => text };
}

export function register(program: Command): void {
  withChangeOptions(program.command("move"))
    .description("move tenants' state to the stacks that the fleet assigns them to, with no roll and the same secrets")
    .argument("[tenants...]", "each as namespace/name, or the name alone (default: all that are in another stack)")
    .option("--to <shard>", "first assign the tenants to this shard, in their files")
    .action((names: string[], options: Options) => conclude(options, () => move(names, options)));
}
