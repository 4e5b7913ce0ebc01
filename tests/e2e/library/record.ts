/** Records the fixtures of the version in package.json. Run it as `npm run upgrade-fixture`. */
import assert from "node:assert/strict";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, relative } from "node:path";
import { gzipSync } from "node:zlib";
import { startSandbox } from "../../../sandbox";
import { projectRoot } from "../../support/shared-data";
import { emptyStack, fixturesOf, releaseFolder, releases } from "./fixtures";

/** Where the code was and who wrote which field: no preview reads them, and the first two are paths. */
const leftOut = new Set(["sourcePosition", "stackTrace", "managedFields"]);
/** The provider also records the path in $KUBECONFIG. A later run gives it another, as a colleague's would. */
const trimmed = (state, kubeconfig) =>
  JSON.stringify(JSON.parse(state), (key, value) => (leftOut.has(key) || value === kubeconfig ? undefined : value));

async function record(sandbox, fixture) {
  const stack = await emptyStack(sandbox, sandbox.dir, fixture);
  await stack.up();
  const decrypted = trimmed(await stack.state("--show-secrets"), sandbox.kubeconfig);
  for (const local of [sandbox.dir, projectRoot, "PRIVATE KEY"])
    assert.ok(!decrypted.includes(local), `The state of ${fixture.name} holds ${local}.`);
  writeFileSync(fixture.stateFile, gzipSync(trimmed(await stack.state(), sandbox.kubeconfig), { level: 9 }));
  console.log(`Recorded ${relative(".", fixture.stateFile)}`);
}

async function main() {
  const { version } = JSON.parse(readFileSync(join(projectRoot, "package.json"), "utf8"));
  if (!existsSync(releaseFolder(version))) {
    const filter = (path) => !path.endsWith(".gz");
    cpSync(releaseFolder(releases().at(-1)), releaseFolder(version), { recursive: true, filter });
  }
  const missing = fixturesOf(version).filter(({ stateFile }) => !existsSync(stateFile));
  if (missing.length === 0) throw new Error(`${version} is recorded already. Raise the version in package.json first.`);

  const dir = mkdtempSync(join(tmpdir(), "talos-fleet-"));
  const sandbox = await startSandbox({ dir, tenantApis: 0 });
  try {
    for (const fixture of missing) await record(sandbox, fixture);
  } finally {
    await sandbox.stop();
    rmSync(dir, { recursive: true, force: true });
  }
}

main().catch((error) => {
  console.error(error.message);
  process.exitCode = 2;
});
