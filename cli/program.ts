/** The commands of `talos-fleet`. Each is the module of its name in `commands/`. */
import { createRequire } from "node:module";
import { Command } from "commander";

/** In the order of `--help`. */
const groups: Record<string, readonly string[]> = {
  "Fleet files, with no cluster:": [
    "init", //
    "validate",
    "render",
    "explain",
    "diff",
    "schema",
    "mirror-list",
  ],
  "Changing a fleet:": [
    "plan", //
    "up",
    "rollout",
    "rotate",
    "migrate",
    "adopt",
  ],
  "Running a fleet as many stacks:": [
    "shards", //
    "move",
    "operator",
  ],
  "Looking after a running fleet:": [
    "doctor", //
    "verify",
    "status",
    "kubeconfig",
    "talosconfig",
    "images",
    "prune",
    "backup",
    "restore",
  ],
};

const load = createRequire(__filename);

/** This file runs from `cli/` and from `dist/cli/`. */
function version(): string {
  const manifest = __filename.endsWith(".ts") ? "../package.json" : "../../package.json";
  return (load(manifest) as { version: string }).version;
}

/** @param only If it names a command, no other is loaded: most pull in Pulumi, which takes seconds. */
export function buildProgram(only?: string): Command {
  const program = new Command("talos-fleet")
    .description("Tenant Kubernetes clusters with Kamaji control planes and Talos workers")
    .version(version())
    .enablePositionalOptions()
    .showHelpAfterError("Run it with --help for its usage.")
    .exitOverride();
  if (only === "--version" || only === "-V") return program;

  const isKnown = Object.values(groups).some((names) => names.some((name) => name === only));
  for (const [heading, names] of Object.entries(groups)) {
    program.commandsGroup(heading);
    for (const name of names.filter((each) => !isKnown || each === only)) {
      (load(`./commands/${name}`) as { register(program: Command): void }).register(program);
    }
  }
  return program.commandsGroup("Help:").helpCommand("help [command]", "show the options of a command");
}
