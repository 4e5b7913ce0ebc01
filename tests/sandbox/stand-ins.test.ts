import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ensureTools } from "../../sandbox";
import { prepareEnvironment, variables } from "../../sandbox/environment";
import { projectRoot } from "../../sandbox/paths";

const FILES = {
  "Pulumi.yaml": "name: trial\nmain: out/main.js\nruntime: {name: nodejs, options: {typescript: false}}\n",
  "out/main.js": `
    const pulumi = require("@pulumi/pulumi");
    const { RandomPassword } = require("@pulumi/random");
    const farewell = new pulumi.ResourceHook("farewell", () => pulumi.log.warn("the hook ran"));
    const length = new pulumi.Config().getNumber("length");
    // Node 20.20 spins for a minute when the SDK colours a stack that has the SDK's own frames in it.
    if (!length) throw Object.assign(new pulumi.RunError("no length is set"), { stack: undefined });
    const options = { hooks: { beforeDelete: [farewell] } };
    exports.password = new RandomPassword("token", { length, upper: false, special: false }, options).result;
    exports.root = pulumi.runtime.getRootDirectory();`,
  "pack/PulumiPolicy.yaml": "runtime: nodejs\n",
  "pack/package.json": '{"name": "pack", "version": "1.0.0"}',
  "pack/index.js": `
    const validateResource = ({ props }, report) => { if (props.length < 8) report("too short a password"); };
    const policies = [{ name: "long", description: "Length", enforcementLevel: "mandatory", validateResource }];
    new (require("@pulumi/policy").PolicyPack)("pack", { policies });`,
};

describe("the language host and random provider, under the real engine", () => {
  let dir: string;
  let env: NodeJS.ProcessEnv;

  function pulumi(args: string, expectedStatus: "succeeds" | "fails" = "succeeds") {
    const run = spawnSync("pulumi", [...args.split(" "), "--non-interactive"], { cwd: dir, env, encoding: "utf8" });
    assert.equal(run.status === 0 ? "succeeds" : "fails", expectedStatus, run.stdout + run.stderr);
    return run.stdout;
  }
  const outputs = () => JSON.parse(pulumi("stack output --json --show-secrets"));

  before(async function () {
    this.timeout(0);
    const tools = await ensureTools();
    dir = mkdtempSync(join(tmpdir(), "talos-fleet-"));
    for (const [name, content] of Object.entries(FILES)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    }
    symlinkSync(join(projectRoot, "node_modules"), join(dir, "node_modules"));
    const settings = { dir, tools, passphrase: "trial", profile: "generic", tenantApis: 0, tethered: true } as const;
    prepareEnvironment(settings);
    env = { ...process.env, ...variables(settings) };
    pulumi("stack init trial");
  });

  after(() => rmSync(dir, { recursive: true, force: true }));

  it("shows a program's error", () => {
    assert.match(pulumi("preview", "fails"), /no length is set/);
  });

  it("makes a password once, and keeps it secret", () => {
    pulumi("up --yes --skip-preview --config length=16");
    const { password, root } = outputs();
    assert.match(password, /^[a-z0-9]{16}$/);
    assert.ok(root.endsWith(dir));
    assert.ok(!pulumi("stack export").includes(password));
    pulumi("up --yes --skip-preview --refresh --expect-no-changes");
  });

  it("runs a policy pack, and plans to replace a password whose inputs changed", () => {
    const output = pulumi("preview --policy-pack pack --config length=6", "fails");
    assert.match(output, /too short a password/);
    assert.match(output, /RandomPassword token +replace/);
  });

  it("runs hooks in a destroy", () => {
    assert.match(pulumi("destroy --yes --skip-preview --run-program"), /the hook ran/);
  });
});
