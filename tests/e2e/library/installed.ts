import assert from "node:assert/strict";
import { appendFileSync, cpSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";
import { fleetOf } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";
import { run } from "../support/run";
import { Stack } from "../support/stack";

const installTime = 60 * 60_000;
const installedPath = "node_modules/pulumi-talos-fleet";

/** These install from the npm registry, as a user does: with the newest dependencies that fit, and no lock file. */
export function installedPackage(lab) {
  const folder = (name) => join(lab.dir, name);

  // `npm test` hands its children its own settings, and the checkout's programs on PATH.
  function asUser(env) {
    const PATH = env.PATH.split(":").filter((entry) => !entry.includes("node_modules"));
    const kept = Object.entries(env).filter(([name]) => !/^(npm_(?!config_)|npm_config_local_prefix$)/.test(name));
    return {
      ...Object.fromEntries(kept),
      PATH: PATH.join(":"),
      npm_config_prefer_offline: "true",
      npm_config_audit: "false",
    };
  }

  async function succeed(cwd, [command, ...args], env = process.env) {
    const result = await run(command, args, { cwd, env: asUser(env) });
    assert.equal(result.status, 0, result.output.slice(-6000));
    return result;
  }

  const fleetCommand = (dir, ...args) => succeed(dir, ["npm", "run", "-s", "fleet", "--", ...args], lab.sandbox.env);

  function assertShipsOnlyTheProduct(dir) {
    const files = readdirSync(join(dir, installedPath), { recursive: true }).map(String);
    const own = files.filter((file) => !file.startsWith("node_modules"));
    for (const file of [
      "dist/components/index.d.ts",
      "dist/components/plugin/serve.js",
      "plugin/PulumiPlugin.yaml",
      "plugin/index.js",
      "plugin/package.json",
      "fleet.schema.json",
      "docs/guides/library.md",
      "LICENSE",
      "NOTICE",
    ])
      assert.ok(own.includes(file), file);
    const unwanted = /^(dist\/)?(tests|sandbox|bench|examples)\b|^stacks|(?<!\.d)\.ts$|tsbuildinfo/;
    assert.deepEqual(
      own.filter((file) => unwanted.test(file)),
      [],
    );
    // A second copy of the SDK would not see the engine's settings.
    const { packages } = JSON.parse(readFileSync(join(dir, "package-lock.json"), "utf8"));
    assert.deepEqual(
      Object.keys(packages)
        .filter((path) => /@pulumi\/(pulumi|kubernetes|random|policy)$/.test(path))
        .sort(),
      ["kubernetes", "policy", "pulumi", "random"].map((name) => `node_modules/@pulumi/${name}`),
    );
  }

  /** The fleet's tenant must have one control-plane replica, so that a pack has something to find. */
  async function assertDeploys(dir, namespace) {
    await lab.create({ apiVersion: "v1", kind: "Namespace", metadata: { name: namespace } });
    const stack = new Stack(dir, "production", asUser({ ...lab.sandbox.env, PULUMI_SKIP_CHECKPOINTS: "true" }));
    await succeed(dir, ["pulumi", "stack", "init", "production"], stack.env);
    const packs = ["invariants", "production"].map((pack) => `--policy-pack=${installedPath}/policy/packs/${pack}`);
    const { output } = await stack.up(...packs);
    assert.match(output, /talos-fleet-invariants@v/);
    assert.match(output, /control-plane-replicas/);
    assert.equal((await lab.list("MachineDeployment", namespace)).length, 1);

    const { stdout } = await succeed(
      dir,
      ["npx", "--no", "talos-fleet", "plan", "--stack=production", "--json"],
      stack.env,
    );
    assert.deepEqual(JSON.parse(stdout).steps, []);
    assert.match(stdout, /control-plane-replicas/);
    const { version } = JSON.parse(readFileSync(join(dir, "node_modules/@pulumi/pulumi/package.json"), "utf8"));
    console.log(`        on Node ${process.version} with @pulumi/pulumi ${version}`);
  }

  describe("from npm pack", () => {
    let dir;
    before(async function () {
      this.timeout(installTime);
      dir = folder("packed");
      mkdirSync(dir);
      writeFileSync(join(dir, "package.json"), JSON.stringify({ private: true }));
      const pack = ["npm", "pack", "--ignore-scripts", "--loglevel=error", `--pack-destination=${lab.dir}`];
      const tarball = (await succeed(projectRoot, pack)).stdout.trim().split("\n").at(-1);
      await succeed(dir, ["npm", "install", "--ignore-scripts", folder(tarball)]);
    });

    it("holds compiled code and types, shares the Pulumi SDKs, and has no tests, benchmark or sandbox", () =>
      assertShipsOnlyTheProduct(dir));

    it("can be imported as an ES module, by its entry points only", async () => {
      const script = `
        // A name that has been released is never taken out of these lists.
        import {
          deployFleet, enableTeardown, GoldenImageCatalog, InvalidInput, loadFleet, renderFleet, requireFleet, TalosPki,
          TalosSecrets, TenantCluster, TenantControlPlane, UnreadableFleet, WorkerPool,
        } from "pulumi-talos-fleet";
        import { invariantsConfig, packDirectory } from "pulumi-talos-fleet/policy";
        import { makePlan, prepareVerification, up } from "pulumi-talos-fleet/operations";
        import { runWithMocks, valueOf } from "pulumi-talos-fleet/testing";
        const deep = await import("pulumi-talos-fleet/dist/components/runtime/scope.js").catch(({ code }) => code);
        console.log(JSON.stringify([typeof loadFleet, typeof TenantCluster, deep, packDirectory("invariants")]));`;
      const found = JSON.parse((await succeed(dir, ["node", "--input-type=module", "-e", script])).stdout);
      assert.deepEqual(found.slice(0, 3), ["function", "function", "ERR_PACKAGE_PATH_NOT_EXPORTED"]);
      assert.ok(found[3].includes(installedPath) && existsSync(join(found[3], "PulumiPolicy.yaml")));
    });

    it("serves the schema of the Pulumi package from its folder `plugin`", async () => {
      const command = ["pulumi", "package", "get-schema", `./${installedPath}/plugin`];
      const { resources } = JSON.parse((await succeed(dir, command, lab.sandbox.env)).stdout);
      assert.ok(resources["talos-fleet:index:TenantCluster"].inputProperties.nodeGroups);
    });

    it("has types that accept the examples and refuse a wrong argument", async () => {
      cpSync(join(projectRoot, "examples"), join(dir, "typed"), { recursive: true });
      const wrong = `
        import { WorkerPool } from "pulumi-talos-fleet";
        // @ts-expect-error
        new WorkerPool("a", { name: "a", minReplicas: "two" });`;
      writeFileSync(join(dir, "typed", "wrong.ts"), wrong);
      const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, target: "es2022", module: "node20" };
      writeFileSync(join(dir, "typed", "tsconfig.json"), JSON.stringify({ compilerOptions }));
      await succeed(dir, ["node", require.resolve("typescript/bin/tsc"), "--project", "typed"]);
    });

    it("deploys what its own init wrote, a class included, with both policy packs, and then plans no change", async () => {
      await succeed(dir, ["npx", "--no", "talos-fleet", "init", `--context=${lab.sandbox.context}`]);
      appendFileSync(join(dir, "stacks/production/tenants.yaml"), "    controlPlane: { replicas: 1 }\n");
      await assertDeploys(dir, "tenant-root");
    });

    it("starts another repository, whose copy of the package installs", async () => {
      await succeed(dir, ["npx", "--no", "talos-fleet", "init", folder("vendored")]);
      await succeed(folder("vendored"), ["npm", "install", "--ignore-scripts"]);
      assertShipsOnlyTheProduct(folder("vendored"));
      const { stdout } = await fleetCommand(folder("vendored"), "validate", "stacks/production");
      assert.match(stdout, /^Valid: 1 tenant, 1 pool, 1 golden, 0 warnings/);
    });
  });

  describe("from a git URL", () => {
    let dir;
    before(async function () {
      this.timeout(installTime);
      // A repository of the files as they are now, committed or not.
      const source = folder("source");
      const filter = (path) => !["node_modules", "dist", ".git", ".sandbox"].includes(basename(path));
      cpSync(projectRoot, source, { recursive: true, filter });
      const git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgSign=false"];
      for (const args of [["init"], ["add", "."], ["commit", "--message=Snapshot"]])
        await succeed(source, [...git, ...args]);

      dir = folder("cloned");
      const flags = [`--from=git+${pathToFileURL(source)}`, `--context=${lab.sandbox.context}`];
      await succeed(lab.dir, ["node", join(projectRoot, "dist/cli/main.js"), "init", dir, ...flags]);
      await succeed(dir, ["npm", "install"]);
    });

    it("is compiled as it is installed, and holds the same", () => assertShipsOnlyTheProduct(dir));

    it("provides the command, and deploys a fleet of classes with both policy packs", async () => {
      const fleet = fleetOf({ class: "small" });
      const classes = { small: { controlPlane: { replicas: 1 }, nodeGroups: { md0: { minReplicas: 2 } } } };
      new Stack(dir, "production", {})
        .remove("platform.yaml")
        .remove("tenants.yaml")
        .write(fleet)
        .write({ classes }, "classes.yaml");
      assert.match((await fleetCommand(dir, "validate", "--strict", "stacks/production")).stdout, /^Valid: 1 tenant/);
      await assertDeploys(dir, "tenant-acme");
    });
  });
}
