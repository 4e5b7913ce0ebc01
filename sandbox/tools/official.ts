import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { cacheDir, projectRoot } from "../paths";
import { findOnPath, isProgram, runWithProgress } from "./commands";
import { PULUMI_VERSION } from "./go";

const DOWNLOAD_SECONDS = 90;

type Plugin = "kubernetes" | "random";

const cliRoot = () => join(cacheDir(), "pulumi-cli");
const downloadsHome = () => join(cacheDir(), "pulumi-home");

/** Pulumi's plugin cache, which each sandbox links into its own Pulumi home. */
export const pluginCache = () => join(downloadsHome(), "plugins");

/** The version of a plugin that the installed SDK asks for. */
export function sdkVersion(plugin: Plugin): string {
  const manifest = readFileSync(require.resolve(`@pulumi/${plugin}/package.json`), "utf8");
  return (JSON.parse(manifest) as { version: string }).version;
}

export function findOfficialCli(): string | undefined {
  const cached = join(cliRoot(), "bin", "pulumi");
  return findOnPath("pulumi") ?? (isProgram(cached) ? cached : undefined);
}

export function findOfficialPlugin(plugin: Plugin): string | undefined {
  const name = `pulumi-resource-${plugin}`;
  const folder = join(pluginCache(), `resource-${plugin}-v${sdkVersion(plugin)}`);
  const complete = isProgram(join(folder, name)) && !existsSync(`${folder}.partial`);
  return complete ? join(folder, name) : findOnPath(name);
}

export async function downloadCli(): Promise<string | undefined> {
  const partial = `${cliRoot()}.partial`;
  for (const folder of [partial, cliRoot()]) rmSync(folder, { recursive: true, force: true });
  // PulumiCommand.install takes no deadline, so it runs in a process that can be given one.
  const script = `require("@pulumi/pulumi/automation").PulumiCommand.install({
    root: process.argv[1], version: new (require("semver").SemVer)("${PULUMI_VERSION}") })`;
  if (await attempt("the Pulumi CLI", process.execPath, ["-e", script, partial])) renameSync(partial, cliRoot());
  return findOfficialCli();
}

export async function downloadPlugin(pulumi: string, plugin: Plugin): Promise<string | undefined> {
  await attempt(`Pulumi's ${plugin} provider`, pulumi, ["plugin", "install", "resource", plugin, sdkVersion(plugin)]);
  return findOfficialPlugin(plugin);
}

async function attempt(what: string, command: string, args: string[]): Promise<boolean> {
  if (process.env.TALOS_FLEET_NO_DOWNLOAD) return false;
  try {
    await runWithProgress(`Downloading ${what}`, command, args, {
      cwd: projectRoot,
      env: { ...process.env, PULUMI_HOME: downloadsHome(), PULUMI_SKIP_UPDATE_CHECK: "true" },
      timeout: DOWNLOAD_SECONDS * 1000,
      killSignal: "SIGKILL",
    });
    return true;
  } catch {
    console.error("  The download failed; going on without it.");
    return false;
  }
}
