import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { loadFleet } from "../../components/model/fleet/load";
import { editorSchema } from "../../components/model/fleet/reference";
import { writeAll } from "../../operations/init/folder";
import { openStack } from "../../operations/pulumi/target";
import { projectRoot } from "../support/shared-data";

const source = "git+https://git.example.test/talos-fleet.git#v0.1.0";

function contents(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, "utf8")]));
}

describe("init", () => {
  let dir;
  beforeEach(() => (dir = mkdtempSync(join(tmpdir(), "init-"))));
  afterEach(() => rmSync(dir, { recursive: true }));

  const cli = (args, env = process.env) =>
    spawnSync(process.execPath, [join(projectRoot, "dist/cli/main.js"), "init", ...args], {
      cwd: dir,
      env,
      encoding: "utf8",
    });

  function init(...args) {
    const { status, stdout } = cli([...args, "--json"]);
    return { status, ...JSON.parse(stdout) };
  }

  function given(files) {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      writeFileSync(join(dir, path), text);
    }
    return files;
  }

  for (const profile of ["cozystack", "generic"]) {
    it(`writes a ${profile} environment with no problem, the editor schema and the workflows`, () => {
      const context = "admin@lab: #1";
      const flags = ["--profile", profile, "--stack", "lab", "--context", context, "--from", source];
      const { status, written, edits } = init("Our Fleet (new)", ...flags);
      const folder = join(dir, "Our Fleet (new)");
      const files = contents(folder);
      assert.deepEqual([status, written.sort(), edits], [0, Object.keys(files).sort(), []]);

      const target = openStack({ stack: "lab", cwd: folder });
      assert.deepEqual([target.project, target.context], ["our-fleet-new", context]);
      const { fleet, problems } = loadFleet(join(folder, "stacks", "lab"));
      assert.deepEqual([problems, fleet.platform.profile.name], [[], profile]);

      assert.equal(fleet.tenants[0].tenant.pools[0].rollLimits.maxUnavailable, 0);
      assert.deepEqual(fleet.tenants[0].section.classes, ["standard"]);
      assert.equal(fleet.platform.protectPools, true);

      const [, schema] = /\$schema=(.*)/.exec(files["stacks/lab/tenants.yaml"]);
      assert.equal(files[join("stacks/lab", schema)].trim(), JSON.stringify(editorSchema(), null, 2));
      assert.deepEqual(contents(join(folder, ".github")), contents(join(projectRoot, ".github")));
      const { scripts, dependencies } = JSON.parse(files["package.json"]);
      assert.equal(dependencies["pulumi-talos-fleet"], source);
      const workflows = Object.values(contents(join(folder, ".github"))).join("\n");
      const used = new Set([...workflows.matchAll(/npm run (?:-s )?([\w:]+)/g)].map(([, script]) => script));
      assert.deepEqual([...used], ["fleet"]);
      assert.equal(scripts.fleet, "talos-fleet");
    });
  }

  it("depends on a copy of the package in the repository, unless told where to get it", () => {
    const { status, stdout } = cli([]);
    assert.equal(status, 0);
    assert.match(stdout, /npm install\n +pulumi stack init production\n/);
    const [, tarball] = /"file:(vendor\/.*\.tgz)"/.exec(readFileSync(join(dir, "package.json"), "utf8"));
    const packed = execFileSync("tar", ["-tzf", join(dir, tarball)], { encoding: "utf8" }).split("\n");
    for (const file of [
      "dist/cli/main.js",
      "policy/packs/invariants/index.js",
      "policy/relay/pulumi-analyzer-policy-talos-fleet",
      ".github/workflows/apply.yml",
      "LICENSE",
    ])
      assert.ok(packed.includes(`package/${file}`), file);
  });

  it("keeps a repository's own package.json, .gitignore and README, and says what they lack", () => {
    const own = given({
      "package.json": JSON.stringify({
        type: "module",
        dependencies: { "pulumi-talos-fleet": source, "@pulumi/pulumi": "3" },
      }),
      ".gitignore": "*.log\n",
      "README.md": "Ours\n",
    });
    const { status, kept, edits } = init();
    assert.deepEqual([status, kept], [0, Object.keys(own)]);
    const files = contents(dir);
    assert.deepEqual({ ...files, ...own }, files);
    assert.ok(files["Pulumi.yaml"] && !existsSync(join(dir, "vendor")));
    const said = edits.join("\n");
    for (const lack of [/"fleet": "talos-fleet"/, /@pulumi\/kubernetes/, /"type": "module"/, /add node_modules/])
      assert.match(said, lack);
    assert.doesNotMatch(said, /pulumi-talos-fleet|@pulumi\/pulumi/);
  });

  it("writes nothing where it would replace a file, follow a link or add to a fleet, and names each", () => {
    const own = given({ "index.js": "ours", "stacks/production/shop.yaml": "tenants: []" });
    symlinkSync("elsewhere.yaml", join(dir, "Pulumi.yaml"));
    const { status, written, clashes } = init();
    assert.deepEqual([status, written, clashes], [1, [], ["Pulumi.yaml", "index.js", "stacks/production"]]);
    assert.deepEqual(contents(dir), own);
  });

  it("takes back what it wrote when a later file cannot be written", () => {
    const own = given({ "old/kept": "ours", last: "ours" });
    assert.throws(
      () => writeAll(dir, { "old/a": "", "new/deep/b": "", last: "" }),
      /last cannot be written \(EEXIST\)/,
    );
    assert.deepEqual([contents(dir), readdirSync(dir).sort()], [own, ["last", "old"]]);
  });

  it("refuses a bad name, a file as the folder and a missing npm, with the remedy and nothing written", () => {
    const own = given({ notes: "ours" });
    const cases = [
      [["--stack", "../up"], /--stack .* '\.\.\/up' is invalid\. Use up to 63/],
      [["notes"], /notes\/Pulumi\.yaml cannot be written \(ENOTDIR\)/],
      [[], /npm was not found on PATH.*--from/, { PATH: dir }],
    ];
    for (const [args, message, env] of cases) {
      const { status, stdout } = cli([...args, "--json"], env);
      assert.equal(status, 2);
      assert.match(JSON.parse(stdout).error, message);
    }
    assert.deepEqual(contents(dir), own);
  });
});
