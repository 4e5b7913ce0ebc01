import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { compiled, layout } from "./paths";
import type { Settings } from "./settings";
import { SANDBOX_BIN_MARKER, userPath } from "./tools/commands";
import { pluginCache } from "./tools/official";

const LINKED = ["pulumi", "kubectl", "talosctl", "actionlint", "pulumi-resource-kubernetes"] as const;
export const STAND_INS = [
  ["pulumi-language-nodejs", "stand-ins/language-host"],
  ["pulumi-resource-random", "stand-ins/random-provider"],
] as const;

export const shellQuote = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** Makes the folders that `variables` points at. */
export function prepareEnvironment({ dir, tools }: Settings): void {
  const { bin, pulumiHome, pulumiState } = layout(dir);
  for (const folder of [bin, pulumiHome, pulumiState, pluginCache()]) mkdirSync(folder, { recursive: true });
  symlinkSync(pluginCache(), join(pulumiHome, "plugins"));
  writeFileSync(join(bin, SANDBOX_BIN_MARKER), "");
  for (const name of LINKED) {
    const program = tools.programs[name];
    if (program && !program.startsWith(pluginCache())) symlinkSync(program, join(bin, name));
  }
  for (const [name, module] of STAND_INS) {
    if (tools.programs[name]) continue;
    const script = `#!/bin/sh\nexec ${shellQuote(process.execPath)} ${shellQuote(compiled(module))} "$@"\n`;
    writeFileSync(join(bin, name), script, { mode: 0o755 });
  }
}

/** Makes a temporary folder that goes with the sandbox. Pulumi's Kubernetes provider leaves copies of its kubeconfig. */
export function temporaryFolder(dir: string): string {
  const folder = join(layout(dir).run, "tmp");
  mkdirSync(folder, { recursive: true });
  return folder;
}

/** The variables that aim pulumi, kubectl and talosctl at a sandbox, and away from the user's own files. */
export function variables({ dir, passphrase }: Settings): Record<string, string> {
  const files = layout(dir);
  return {
    PATH: [files.bin, ...userPath()].join(delimiter),
    KUBECONFIG: files.kubeconfig,
    KUBECACHEDIR: join(files.run, "kubectl-cache"),
    TALOSCONFIG: join(files.run, "talosconfig"),
    PULUMI_HOME: files.pulumiHome,
    PULUMI_CREDENTIALS_PATH: files.pulumiHome,
    PULUMI_BACKEND_URL: decodeURI(pathToFileURL(files.pulumiState).href),
    PULUMI_CONFIG_PASSPHRASE: passphrase,
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    PULUMI_IGNORE_AMBIENT_PLUGINS: "false",
  };
}
