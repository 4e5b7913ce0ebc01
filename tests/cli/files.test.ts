import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { loadAll } from "js-yaml";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { poolFleet } from "../support/fleets";
import { projectRoot } from "../support/shared-data";

const cli = (...args) =>
  spawnSync(process.execPath, [join(projectRoot, "dist/cli/main.js"), ...args], { cwd: projectRoot, encoding: "utf8" });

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

  it("render nothing from a fleet with an error", () => {
    const { status, stdout, stderr } = cli("render", bad);
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /bad\.yaml:11: error: /);
  });
});
