/**
 * Stacks as a release left them. Each release has a folder in releases/, and each stack a folder in that, with its program,
 * its fleet file if it has one, and its state.
 */
import assert from "node:assert/strict";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { shellQuote } from "../../../sandbox/environment";
import { compiled } from "../../../sandbox/paths";
import { Stack } from "../support/stack";

/** No secret of a fixture has ever guarded anything but a sandbox. */
const passphrase = "upgrade-fixture";

const releasesFolder = join(__dirname, "releases");

const foldersIn = (folder) =>
  readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name);

export const releaseFolder = (release) => join(releasesFolder, release);

/** Oldest first. */
export const releases = () => foldersIn(releasesFolder).sort((a, b) => a.localeCompare(b, "en", { numeric: true }));

export const fixturesOf = (release) =>
  foldersIn(releaseFolder(release)).map((name) => {
    const folder = join(releaseFolder(release), name);
    return { release, name, folder, stateFile: join(folder, "state.json.gz") };
  });

export const stateOf = ({ stateFile }) => gunzipSync(readFileSync(stateFile)).toString();

/** An empty stack with the fixture's program and fleet, on the current code. It takes the kubeconfig from the environment. */
export async function emptyStack(sandbox, parent, { release, name, folder }) {
  const dir = join(parent, "upgrade", release, name);
  const [bin, backend] = [join(dir, "bin"), join(dir, "backend")];
  for (const made of [bin, backend]) mkdirSync(made, { recursive: true });
  // The official provider stores more than the stand-in does, so a fixture is made and read with the same one everywhere.
  const standIn = [process.execPath, compiled("stand-ins/random-provider")].map(shellQuote).join(" ");
  writeFileSync(join(bin, "pulumi-resource-random"), `#!/bin/sh\nexec ${standIn} "$@"\n`, { mode: 0o755 });
  const env = {
    ...sandbox.env,
    PATH: [bin, sandbox.env.PATH].join(delimiter),
    PULUMI_BACKEND_URL: `file://${backend}`,
    PULUMI_CONFIG_PASSPHRASE: passphrase,
  };
  const program = readFileSync(join(folder, "index.js"), "utf8");
  const stack = await Stack.create({ ...sandbox, env, kubeconfig: undefined }, dir, name, { program });
  if (existsSync(join(folder, "fleet.yaml"))) stack.write(readFileSync(join(folder, "fleet.yaml"), "utf8"));
  return stack;
}

/** It has no cluster: against one that lacks the state's objects, the preview of a harmless update would fail too. */
export async function restoredStack(sandbox, parent, fixture) {
  const stack = await emptyStack(sandbox, parent, fixture);
  stack.env.KUBECONFIG = join(stack.dir, "kubeconfig");
  writeFileSync(stack.env.KUBECONFIG, toYaml({ apiVersion: "v1", kind: "Config" }));
  const state = stateOf(fixture);
  const encryptionsalt = JSON.parse(state).deployment.secrets_providers.state.salt;
  const config = { "talos-fleet:context": sandbox.context };
  writeFileSync(join(stack.dir, "stacks", `Pulumi.${stack.name}.yaml`), toYaml({ encryptionsalt, config }));
  writeFileSync(join(stack.dir, "state.json"), state);
  const { status, output } = await stack.pulumi("stack", "import", "--file", "state.json");
  assert.equal(status, 0, output);
  return stack;
}
