import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { loadAll } from "js-yaml";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { loadFleet } from "../../components/model/fleet/load";
import { renderFleet } from "../../components/model/fleet/render";
import { golden, platform, poolFleet } from "../support/fleets";
import { projectRoot } from "../support/shared-data";

const cli = (...args) =>
  spawnSync(process.execPath, [join(projectRoot, "dist/cli/main.js"), ...args], {
    cwd: projectRoot,
    encoding: "utf8",
    maxBuffer: Infinity,
  });

describe("validate and render", () => {
  let dir, bad;
  before(() => {
    dir = mkdtempSync(join(tmpdir(), "cli-"));
    bad = join(dir, "bad.yaml");
    writeFileSync(bad, toYaml(poolFleet({ diskSize: "20GB" })));
  });
  after(() => rmSync(dir, { recursive: true }));

  it("exit with 0 on a valid fleet", () => {
    const { status, stdout } = cli("validate", "stacks/sandbox");
    assert.deepEqual([status, stdout], [0, "Valid: 2 tenants, 4 pools, 1 golden, 0 warnings.\n"]);
  });

  it("exit with 1 on findings, as one JSON value", () => {
    const { status, stdout } = cli("validate", bad, "--json");
    assert.equal(status, 1);
    const message = '"20GB" is not a size that Kubernetes reads. Write 20Gi.';
    const path = "tenants[0].nodeGroups.md0.diskSize";
    assert.deepEqual(JSON.parse(stdout), {
      problems: [{ severity: "error", rule: "value", file: bad, line: 11, path, message }],
    });
  });

  it("take a hazard as a warning, and under --strict as an error", () => {
    const file = join(dir, "small.yaml");
    writeFileSync(file, toYaml(poolFleet({ diskSize: "6Gi", instanceType: "u1.micro" })));
    const verdict = (...flags) => {
      const { status, stdout } = cli("validate", file, "--json", ...flags);
      return [status, ...JSON.parse(stdout).problems.map(({ severity, rule }) => `${severity} ${rule}`)];
    };
    assert.deepEqual(verdict().toSorted(), [0, "warning worker-disk", "warning worker-memory-low"]);
    assert.deepEqual(verdict("--strict").toSorted(), [1, "error worker-disk", "warning worker-memory-low"]);
  });

  it("exit with 2, and no stack trace, when the check cannot be made", () => {
    for (const args of [["validate", join(dir, "absent")], ["validate"], ["valdate", "x"]]) {
      const { status, stderr } = cli(...args);
      assert.equal(status, 2);
      assert.match(stderr, /^error: /);
      assert.doesNotMatch(stderr, /\n\s+at /);
    }
  });

  it("render the same objects as YAML and as JSON, with visible placeholders", () => {
    const objects = JSON.parse(cli("render", "stacks/sandbox", "--json").stdout);
    assert.deepEqual(loadAll(cli("render", "stacks/sandbox").stdout), objects);
    const { data } = objects.find(({ kind }) => kind === "TalosConfigTemplate").spec.template.spec;
    assert.match(data, /<secret:token>/);
    assert.match(data, /<run-time:apiAddress>/);
  });

  it("render only the tenants that are named, with their namespaces and without the catalog", () => {
    const file = join(dir, "three.yaml");
    const tenants = ["a", "b", "c"].map((name) => ({ name, namespace: `tenant-${name}`, labels: { team: name } }));
    writeFileSync(
      file,
      toYaml({ platform: { ...platform, createNamespaces: true }, catalog: { images: [golden()] }, tenants }),
    );
    const { fleet } = loadFleet(file);
    const others = renderFleet({ ...fleet, tenants: [fleet.tenants[1]] });
    const theirs = (object) => !others.some((other) => isDeepStrictEqual(other, object));
    const { stdout } = cli("render", file, "--tenant", "tenant-c/c", "--tenant", "a", "--tenant", "c", "--json");
    assert.equal(stdout, `${JSON.stringify(renderFleet(fleet).filter(theirs), null, 2)}\n`);
    assert.equal(cli("render", file, "--selector", "team notin (b)", "--json").stdout, stdout);
    const unknown = cli("render", file, "--tenant", "tenant-a/aa");
    assert.deepEqual([unknown.status, unknown.stdout], [2, ""]);
    assert.match(unknown.stderr, /no tenant "tenant-a\/aa". The nearest is tenant-a\/a/);
  });

  it("render a text of 4 MB, and an empty fleet", () => {
    const file = join(dir, "large.yaml");
    const valuesOverride = { line: "a: b".repeat(1_000_000) };
    const tenants = [{ name: "a", namespace: "tenant-a", addons: { cilium: { valuesOverride } } }];
    writeFileSync(file, toYaml({ platform, tenants }));
    const { status, stdout, stderr } = cli("render", file);
    assert.equal(status, 0, stderr);
    assert.ok(loadAll(stdout).some(({ spec }) => spec?.values?.line === valuesOverride.line));
    writeFileSync(file, "tenants: []\n");
    assert.equal(cli("render", file, "--json").stdout, "[]\n");
  });

  it("say in one line that the output cannot be written, and say nothing to a reader that has left", function () {
    if (!existsSync("/dev/full")) this.skip();
    const shell = (line) =>
      spawnSync("bash", ["-o", "pipefail", "-c", `"$0" dist/cli/main.js ${line}`, process.execPath], {
        cwd: projectRoot,
        encoding: "utf8",
      });
    for (const command of ["render stacks/sandbox", `validate ${bad} --json`, "--version"]) {
      const { status, stderr } = shell(`${command} >/dev/full`);
      assert.equal(status, 2, command);
      assert.match(stderr, /^error: The output cannot be written \(ENOSPC[^\n]*\n$/);
    }
    const { status, stderr } = shell("render stacks/sandbox | head -1");
    assert.deepEqual([status, stderr], [0, ""]);
  });

  it("render nothing from a fleet with an error", () => {
    const { status, stdout, stderr } = cli("render", bad);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /bad\.yaml:11: error: /);
  });
});
