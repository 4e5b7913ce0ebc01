import type { Command } from "commander";
import { counted } from "../../operations/common/outcome";
import { type MoveReport, movesNothing, prepareMove } from "../../operations/move/run";
import { bullets, type ChangeOptions, conclude, confirm, say, withChangeOptions } from "../change/command";
import type { Outcome } from "../outcome";

interface Options extends ChangeOptions {
  readonly to?: string;
}

const announcement = ({ files, moves, spareCopies }: MoveReport): string =>
  [
    ...bullets("Files to edit:", files),
    ...bullets(
      "The state of these tenants will move. No object or secret changes:",
      moves.map(({ tenant, from, to }) => `${tenant}: ${from} → ${to}`),
    ),
    ...bullets(
      "A refused update or a killed move left these spare copies, which will be removed from state:",
      spareCopies.map(({ tenant, stack }) => `${tenant} in ${stack}`),
    ),
  ].join("\n");

function resultText(result: MoveReport): string {
  if (movesNothing(result)) return "There is nothing to move.";
  if (!result.done) return announcement(result);
  const commit = result.files.length > 0 ? ` Commit ${result.files.join(", ")}.` : "";
  return `Moved ${counted(result.moves.length, "tenant")}.${commit}`;
}

async function move(tenants: readonly string[], options: Options): Promise<Outcome> {
  const prepared = await prepareMove({ ...options, tenants, onProgress: say });
  const { report } = prepared;
  if (!options.dryRun && !movesNothing(report)) await confirm(announcement(report), options);
  const result = options.dryRun ? report : await prepared.apply();
  return { json: result, text: () => resultText(result) };
}

export function register(program: Command): void {
  withChangeOptions(program.command("move"))
    .description("move tenants to the stacks that the fleet assigns them to, keeping their workers and secrets")
    .argument("[tenants...]", "each as namespace/name, or the name alone (default: all that are in another stack)")
    .option("--to <shard>", "first assign the tenants to this shard, in their files")
    .action((names: string[], options: Options) => conclude(options, () => move(names, options)));
}
