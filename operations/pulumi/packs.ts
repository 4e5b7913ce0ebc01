/** Gives a run of the engine its policy packs. */
import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import type * as Server from "../../policy/analyzer/server";
import { type ConfiguredPack, relayDirectory, ruleId } from "../../policy/config";

export interface PolicyPack extends ConfiguredPack {
  readonly directory: string;
}

export interface Policing {
  readonly flags: readonly string[];
  readonly env?: NodeJS.ProcessEnv;
  /** To be called once the engine has ended. */
  close?(): void;
}

/** The relay is a shell script that the engine must find on PATH. */
const canRelay = () =>
  process.platform !== "win32" && !/^(1|true)$/i.test(process.env.PULUMI_IGNORE_AMBIENT_PLUGINS ?? "");

function flagsOf(directory: string, config: object, file: string): string[] {
  writeFileSync(file, JSON.stringify(config));
  return [`--policy-pack=${directory}`, `--policy-pack-config=${file}`];
}

/**
 * The engine asks about every resource, as it would ask the packs' own processes, and this process answers.
 * @param folder For the config files.
 */
export async function police(packs: readonly PolicyPack[], folder: string): Promise<Policing> {
  if (packs.length === 0 || !canRelay()) {
    return {
      flags: packs.flatMap(({ name, directory, config }) => flagsOf(directory, config, join(folder, `${name}.json`))),
    };
  }
  const entries = packs.flatMap(({ name, config }) =>
    Object.entries(config).map(([rule, settings]) => [ruleId(name, rule), settings] as const),
  );
  const flags = flagsOf(relayDirectory(), Object.fromEntries(entries), join(folder, "policies.json"));
  // A command that starts no engine should not load gRPC.
  const { serveAnalyzer } = createRequire(__filename)("../../policy/analyzer/server") as typeof Server;
  const analyzer = await serveAnalyzer(packs);
  const env = {
    TALOS_FLEET_POLICY_PORT: String(analyzer.port),
    PATH: [relayDirectory(), process.env.PATH].join(delimiter),
  };
  return { flags, env, close: () => analyzer.close() };
}
