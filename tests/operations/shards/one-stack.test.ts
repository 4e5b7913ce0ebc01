/** Which runs of Pulumi `plan` and `up` start for a fleet of one stack. tests/e2e/plan.test.ts has the real engine. */
import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { toYaml } from "../../../components/base/kubernetes/manifest";
import { ClusterError } from "../../../components/live/errors";
import { applyPlan, planFleet, recordUnchanged } from "../../../operations/plan/planner";
import { openStack } from "../../../operations/pulumi/target";
import { golden, platform } from "../../support/fleets";
import { projectRoot } from "../../support/shared-data";

const stateFile = "state/.pulumi/stacks/p/dev.json";
const fleetProgram = '// The fleet.\r\nmodule.exports = require("pulumi-talos-fleet/program");\r\n';

/** It finds no step. An update lengthens the state, and then runs the file `meanwhile`. */
const pulumi = `#!/bin/sh
case "$1 $2" in
  "stack ls") echo '[{"name": "dev", "lastUpdate": "2020-01-01T00:00:00Z", "resourceCount": 1}]' ;;
  "stack export") echo "{\\"deployment\\": {\\"resources\\": [$(wc -c < ${stateFile})]}}" ;;
  preview*) echo preview >> calls ;;
  up*) echo up >> calls; echo >> ${stateFile}; touch -t 202001010000 ${stateFile}; . ./meanwhile ;;
esac
`;

describe("the receipt of a fleet's only stack", () => {
  const environment = { ...process.env };
  let cwd, stored, revision, live;
  const write = (file, text) => {
    mkdirSync(dirname(join(cwd, file)), { recursive: true });
    writeFileSync(join(cwd, file), text, { mode: 0o755 });
  };
  const writeFleet = (more = {}) =>
    write(
      "stacks/dev/fleet.yaml",
      toYaml({
        include: ["../common.yaml"],
        platform: { ...platform, ...more },
        tenants: [{ name: "a", namespace: "ns", class: "base" }],
      }),
    );
  const writeCommon = (base = { version: "v1.35" }, images = [golden()]) =>
    write("stacks/common.yaml", toYaml({ classes: { base }, catalog: { managed: false, images } }));

  async function calls(then, settings, purpose) {
    write("calls", "");
    await then(await planFleet({ ...openStack({ stack: "dev", cwd }), live }, { packs: [], ...settings }, purpose));
    return readFileSync(join(cwd, "calls"), "utf8").split("\n").filter(Boolean).join(" ");
  }
  const up = (settings) => calls(async (planned) => assert.ok((await applyPlan(planned)).succeeded), settings);
  const plan = (then = () => undefined) => calls(then, {}, { toApply: false });

  beforeEach(async () => {
    cwd = mkdtempSync(join(tmpdir(), "talos-fleet-project-"));
    process.env.PATH = `${join(cwd, "bin")}${delimiter}${process.env.PATH}`;
    process.env.PULUMI_BACKEND_URL = "file://./state";
    write("bin/pulumi", pulumi);
    write("meanwhile", "");
    write("Pulumi.yaml", "name: p\nmain: index.js\n");
    write("Pulumi.dev.yaml", "config: {context: local}\n");
    write("index.js", fleetProgram);
    write(stateFile, "{}");
    mkdirSync(join(cwd, "node_modules"));
    symlinkSync(projectRoot, join(cwd, "node_modules/pulumi-talos-fleet"));
    writeFleet();
    writeCommon();
    [stored, revision] = [{ data: {} }, 1];
    const signer = () => ({ metadata: { namespace: "ns", name: "a-talos-tls-cert" }, status: { revision } });
    live = {
      until: () => live,
      get: async () => stored,
      listIfServed: async ({ kind }) => (kind === "Certificate" ? [signer()] : []),
      patch: (_, __, { data }) => Object.assign(stored.data, data),
    };
    assert.equal(await up(), "preview up");
  });
  afterEach(() => {
    for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
    Object.assign(process.env, environment);
    rmSync(cwd, { recursive: true });
  });

  it("starts no Pulumi while nothing changes, unless asked to preview", async () => {
    assert.deepEqual([await up(), await plan(), await up({ only: [] })], ["", "", ""]);
    assert.deepEqual([await up({ all: true }), await up({ only: ["dev"] })], ["preview", "preview"]);
  });

  it("keeps the warnings of the files in a plan that it has spared", async () => {
    write("stacks/dev/more.json", '{"tenants": [{"name": "b", "namespace": "ns"}]}');
    const check = ({ plan }) => assert.ok(plan.skipped && plan.problems.some(({ rule }) => rule === "unread-file"));
    assert.equal(await plan(check), "");
  });

  const previewed = {
    "an edit of the platform": () => writeFleet({ tenantMTU: 1400 }),
    "an edit of an included class": () => writeCommon({ version: "v1.34" }),
    "a renewal of the signer's certificate": () => (revision = 2),
  };
  const updated = {
    "protectPools, which only names a hook": () => writeFleet({ protectPools: true }),
    "a golden that is only an output": () => writeCommon(undefined, [golden(), golden("v1.13.7")]),
    "an edit of the stack's config": () => write("Pulumi.dev.yaml", "config: {context: local, more: 1}\n"),
    "an upgrade": () => write("package-lock.json", "{}"),
    "a setting of the provider in the environment": () => (process.env.PULUMI_K8S_DELETE_UNREACHABLE = "true"),
    "someone else's write of the state": () => write(stateFile, "{     }"),
  };
  for (const [expected, changes] of Object.entries({ preview: previewed, "preview up": updated })) {
    for (const [what, change] of Object.entries(changes)) {
      it(`runs "${expected}" once after ${what}`, async () => {
        change();
        assert.deepEqual([await up(), await up()], [expected, ""]);
      });
    }
  }

  const unknowable = {
    "a program of the user's own": () => write("index.js", `require("./more");\n${fleetProgram}`),
    "arguments for Node": () => write("Pulumi.yaml", "name: p\nmain: index.js\nruntime: {options: {nodeargs: -r x}}"),
    "a project that always refreshes": () =>
      write("Pulumi.yaml", "name: p\nmain: index.js\noptions: {refresh: always}"),
    "config from Pulumi ESC": () => write("Pulumi.dev.yaml", "environment: [shared]\nconfig: {context: local}\n"),
    "a flag in the environment": () => (process.env.PULUMI_OPTION_POLICY_PACK = "theirs"),
    "receipts that cannot be read": () => (live.get = () => Promise.reject(new ClusterError("forbidden"))),
  };
  for (const [what, change] of Object.entries(unknowable)) {
    it(`spares nothing with ${what}`, async () => {
      change();
      assert.deepEqual([await up(), await up()], ["preview up", "preview up"]);
    });
  }

  it("is not recorded if the files were edited while the program could read them", async () => {
    writeFleet({ protectPools: true });
    write("meanwhile", "echo '# edited' >> stacks/common.yaml");
    await up();
    write("meanwhile", "");
    writeCommon();
    assert.equal(await up(), "preview up");
  });

  it("spares a plan, but not an update, if only a preview has vouched for it", async () => {
    writeFleet({ protectPools: true });
    assert.deepEqual([await plan(recordUnchanged), await plan(), await up()], ["preview", "", "preview up"]);
  });

  it("sees an edit of a remote state that the backend's listing does not show", async () => {
    process.env.PULUMI_BACKEND_URL = "s3://state";
    assert.deepEqual([await up(), await up()], ["preview up", ""]);
    write(stateFile, "{          }");
    assert.equal(await plan(), "preview");
  });
});
