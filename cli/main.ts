#!/usr/bin/env node
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { Command, CommanderError } from "commander";
import { exitStatus } from "./outcome";

const program = new Command("talos-fleet")
  .description("Tenant Kubernetes clusters with Kamaji control planes and Talos workers")
  .showHelpAfterError("Run it with --help for its usage.")
  .exitOverride();

const commands = readdirSync(join(__dirname, "commands")).flatMap((file) => /^([a-z-]+)\.js$/.exec(file)?.[1] ?? []);

async function main(): Promise<void> {
  const asked = commands.filter((name) => name === process.argv[2]);
  for (const name of asked.length > 0 ? asked : commands) {
    ((await import(`./commands/${name}.js`)) as { register(program: Command): void }).register(program);
  }
  await program.parseAsync();
}

// A reader such as `head` may close the pipe early.
process.stdout.on("error", (error: NodeJS.ErrnoException) => {
  if (error.code !== "EPIPE") throw error;
});

main().catch((error: Error) => {
  const isUsage = error instanceof CommanderError;
  if (isUsage && error.exitCode === 0) return;
  if (!isUsage) console.error(`error: ${process.env.TALOS_FLEET_DEBUG ? error.stack : error.message}`);
  if (process.argv.includes("--json")) console.log(JSON.stringify({ error: error.message }));
  process.exitCode = exitStatus.couldNotCheck;
});
