#!/usr/bin/env node
import { CommanderError } from "commander";
import { exitStatus } from "./outcome";
import { reportFailedWrites } from "./output";
import { buildProgram } from "./program";

async function main(): Promise<void> {
  await buildProgram(process.argv[2]).parseAsync();
}

reportFailedWrites();

main().catch((error: Error) => {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return;
  if (!isUsage) console.error(`error: ${process.env.TALOS_FLEET_DEBUG ? error.stack : error.message}`);
  if (process.argv.includes("--json")) console.log(JSON.stringify({ error: error.message }));
  process.exitCode = exitStatus.couldNotCheck;
});
