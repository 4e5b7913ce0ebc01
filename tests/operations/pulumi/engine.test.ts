import assert from "node:assert/strict";
import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { packDirectory } from "../../../policy/config";
import { previewStack } from "../../../operations/pulumi/engine";
import { scratchProject } from "../support/project";

/** Says in a note what it was started with, and leaves a temporary file. */
const telling = `#!${process.execPath}
if (process.env.TMPDIR) require("node:fs").writeFileSync(process.env.TMPDIR + "/kubeconfig1", "");
const packs = process.argv.filter((flag) => flag.startsWith("--policy-pack=")).map((flag) => flag.split("/").at(-1));
const { PULUMI_K8S_CLIENT_QPS: rate, PULUMI_K8S_CLIENT_BURST: burst } = process.env;
console.log(JSON.stringify({ diagnosticEvent: { severity: "info", message: JSON.stringify({ packs, rate, burst }) } }));
`;

describe("a run of the engine", () => {
  const outer = process.env;
  let project;
  before(async () => (project = await scratchProject()).write("bin/pulumi", telling));
  afterEach(() => (process.env = outer));
  after(() => project.remove());

  async function startedWith(env) {
    process.env = { PATH: project.PATH, ...env };
    const packs = ["invariants", "production"].map((name) => ({ name, directory: packDirectory(name), config: {} }));
    let told;
    await previewStack({ projectDir: project.cwd, stack: "dev", packs, onNote: (text) => (told = JSON.parse(text)) });
    return told;
  }

  it("gets one relay for both packs, and a higher rate limit", async () => {
    assert.deepEqual(await startedWith({}), { packs: ["relay"], rate: "200", burst: "400" });
  });

  it("leaves no temporary file behind, such as the provider's copy of the kubeconfig", async () => {
    const scratch = join(project.cwd, "scratch");
    mkdirSync(scratch);
    await startedWith({ TMPDIR: scratch });
    assert.deepEqual(readdirSync(scratch), []);
  });

  it("keeps the caller's settings, and starts the packs if it may not look for the relay", async () => {
    const told = await startedWith({ PULUMI_K8S_CLIENT_QPS: "5", PULUMI_IGNORE_AMBIENT_PLUGINS: "true" });
    assert.deepEqual(told, { packs: ["invariants", "production"], rate: "5", burst: "400" });
  });
});
