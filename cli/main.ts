#!/usr/bin/env node
import { Command, CommanderError } from "commander";
import { addRender } from "./commands/render";
import { addValidate } from "./commands/validate";
import { exitStatus } from "./outcome";

const program = new Command("talos-fleet")
  .description("Tenant Kubernetes clusters with Kamaji control planes and Talos workers")
  .showHelpAfterError("Run it with --help for its usage.")
  .exitOverride();

for (const add of [addValidate, addRender]) add(program);

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

program.parseAsync().catch((error: Error) => {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return;
  if (!isUsage) console.error(`error: ${process.env.TALOS_FLEET_DEBUG ? error.stack : error.message}`);
  if (process.argv.includes("--json")) console.log(JSON.stringify({ error: error.message }));
  process.exitCode = exitStatus.couldNotCheck;
});
