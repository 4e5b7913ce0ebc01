import type { Command } from "commander";
import { some } from "../../operations/common/lists";
import { listShards, type ShardsOptions } from "../../operations/plan/affected";
import { conclude, say } from "../change/command";
import { type StackFlags, withStackOptions } from "../flags";
import type { Outcome } from "../outcome";
import { wholeNumber, withPolicyOptions } from "../plan/options";
import { table } from "../text";

type Options = StackFlags & ShardsOptions;

async function list(options: Options): Promise<Outcome> {
  const listed = await listShards({ ...options, onProgress: say });
  const rows = listed.stacks.map(({ stack, exists, affected, tenants }) => [
    stack,
    exists ? (affected ? "affected" : "up to date") : "not created",
    some(tenants) || "none",
  ]);
  return { json: listed, text: () => table(["STACK", "STATE", "TENANTS"], rows) };
}

export function register(program: Command): void {
  withPolicyOptions(withStackOptions(program.command("shards")))
    .description("list a fleet's stacks, their tenants, and which of them a plan would preview")
    .option(
      "--batches <number>",
      "with --json, spread the affected stacks over at most this many lists",
      wholeNumber(1),
      1,
    )
    .action((options: Options) => conclude(options, () => list(options)));
}
