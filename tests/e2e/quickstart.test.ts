import assert from "node:assert/strict";
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { blocksOf, pages, usesOf } from "../support/manual";
import { projectRoot } from "../support/shared-data";
import { eventually, run } from "./support/run";

describe("the README and the manual, followed on a copy of the repository", function () {
  this.timeout(60 * 60_000).slow(120_000);
  const [quickStart, lookAround] = blocksOf(pages[0].text, "sh");
  const aim = lookAround.split("\n")[0];
  let copy;

  // npm tells its scripts where their project is, which here would be the original.
  const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(config_local|package)/.test(name));
  const env = { ...Object.fromEntries(inherited), npm_config_prefer_offline: "true" };
  const shell = (script, ...args) => run("bash", ["-e", "-c", script, "bash", ...args], { cwd: copy, env });
  async function succeeds(script, ...args) {
    const { status, output } = await shell(script, ...args);
    assert.equal(status, 0, `${script} ${args.join(" ")}\n${output.slice(-4000)}`);
    return output;
  }

  before(() => {
    copy = join(mkdtempSync(join(tmpdir(), "talos-fleet-")), "checkout");
    const generated = /^(\.git|\.sandbox|node_modules|dist|stacks\/Pulumi\.sandbox\.yaml)$/;
    cpSync(projectRoot, copy, { recursive: true, filter: (path) => !generated.test(relative(projectRoot, path)) });
  });

  after(async () => {
    await shell("npm stop");
    rmSync(dirname(copy), { recursive: true, force: true });
  });

  it("deploys the sandbox's fleet with one command, and says what it made and what to try", async function () {
    const output = await succeeds(quickStart.split("\n")[0]);
    for (const made of [/talos-worker-/, /tenant-acme/, /tenant-globex/, /Try next:/]) assert.match(output, made);
    // Without Cluster API there are no workers for the rest to look at.
    if (!/Real: .*Cluster API/.test(output)) this.test.parent.pending = true;
  });

  it("runs each command of the manual that only reads, aimed at that fleet", async () => {
    const status = `${aim}; node dist/cli/main.js status --stack sandbox`;
    await eventually(async () => assert.match(await succeeds(status), /2 of 2 tenants ok/), 600);
    const reading = ["validate", "render", "schema", "mirror-list", "doctor", "status", "images", "kubeconfig"];
    const aimed = usesOf("talos-fleet")
      .filter(({ args }) => reading.includes(args[0]))
      .map(({ args }) =>
        args.map((arg, i) => (["--stack", "-s", "--context"].includes(args[i - 1]) ? "sandbox" : arg)),
      );
    assert.ok(aimed.length >= reading.length);
    for (const args of new Map(aimed.map((args) => [args.join(" "), args])).values())
      await succeeds(`${aim}; node dist/cli/main.js "$@"`, ...args);
  });

  it("has pulumi, kubectl and the sandbox accept the flags that the manual gives them", async () => {
    const programs = { pulumi: "pulumi", kubectl: "kubectl", sandbox: "node dist/sandbox/main.js" };
    const exports = await succeeds("npm run -s sandbox -- env");
    for (const [name, program] of Object.entries(programs)) {
      for (const { args } of usesOf(name)) {
        // Asked for help, the first two still parse their flags. The sandbox's commands are harmless to run.
        await succeeds(`${exports}\n${program} "$@"`, ...args, ...(name === "sandbox" ? [] : ["--help"]));
      }
    }
    assert.match((await shell(`${exports}\npulumi up --policy-pak x --help`)).output, /unknown flag/);
  });

  it("prints the README's plan after the edit that it describes, and stops", async () => {
    const file = join(copy, "stacks", "sandbox", "tenants.yaml");
    const edited = readFileSync(file, "utf8")
      .replace("web: { ", "web: { diskSize: 40Gi, ")
      .replace("maxReplicas: 4", "maxReplicas: 6");
    writeFileSync(file, edited);
    const output = await succeeds(lookAround);
    for (const line of blocksOf(pages[0].text, "text")[0].split("\n")) {
      // The names of VMs are random, and the plan's ID covers this sandbox.
      if (!/^Plan |VMs: /.test(line)) assert.ok(output.includes(line), `${line}\nis not in\n${output}`);
    }
    assert.match(output, /The sandbox has stopped/);
  });
});
