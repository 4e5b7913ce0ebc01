import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { platform } from "../support/fleets";
import { projectRoot } from "../support/shared-data";

describe("diff", () => {
  let dir, repository, scratch;
  const fleet = "stacks/prod é";
  const identity = ["-c", "user.name=test", "-c", "user.email=test@example.test", "-c", "commit.gpgSign=false"];
  const git = (...args) => execFileSync("git", [...identity, ...args], { cwd: repository, encoding: "utf8" });
  const cliIn = (folder, ...args) =>
    spawnSync(process.execPath, [join(projectRoot, "dist/cli/main.js"), "diff", ...args], {
      cwd: join(repository, folder),
      env: { ...process.env, TMPDIR: scratch },
      encoding: "utf8",
    });
  const cli = (...args) => cliIn(".", ...args);

  function write(file, data) {
    mkdirSync(dirname(join(repository, file)), { recursive: true });
    writeFileSync(join(repository, file), toYaml(data));
  }
  function link(file, target) {
    rmSync(join(repository, file), { force: true });
    symlinkSync(target, join(repository, file));
  }
  function commit(tag) {
    git("add", "--all");
    git("commit", "--quiet", "--message", tag);
    git("tag", tag);
  }
  const classes = (diskSize) => ({ classes: { base: { nodeGroups: { main: { diskSize, maxReplicas: 3 } } } } });
  const tenants = (name, more = {}) => ({ tenants: [{ name, namespace: "t", class: "base", ...more }] });

  before(() => {
    dir = mkdtempSync(join(tmpdir(), "diff-"));
    [repository, scratch] = ["repository", "scratch"].map((name) => join(dir, name));
    for (const folder of [repository, scratch]) mkdirSync(folder);
    git("init", "--quiet");
    write("common/v1/classes.txt", classes("30Gi"));
    link("common/current", "v1");
    write(`${fleet}/platform.yaml`, { include: ["../../common/current/classes.txt"], platform });
    write("tenants/a", tenants("a"));
    link(`${fleet}/a.yaml`, "../../tenants/a");
    commit("first");

    writeFileSync(join(dir, "outside.yaml"), toYaml(tenants("b")));
    link(`${fleet}/b.yaml`, join(dir, "outside.yaml"));
    commit("outside");
    rmSync(join(repository, fleet, "b.yaml"));
    write("tenants/a", tenants("a", { version: "latest" }));
    commit("broken");

    write("tenants/a", tenants("a"));
    write("common/v2/classes.txt", classes("40Gi"));
    link("common/current", "v2");
    commit("second");
    write("common/v2/classes.txt", classes("50Gi"));
  });
  after(() => rmSync(dir, { recursive: true }));

  const causeOf = ({ stdout, stderr }) => {
    const { classes: [{ causes }] = assert.fail(stdout + stderr) } = JSON.parse(stdout);
    return `${causes[0].from} ${causes[0].to}`;
  };

  it("reads includes and links as each revision has them, and leaves nothing behind", () => {
    const status = git("status", "--porcelain");
    assert.equal(causeOf(cli("first", fleet, "--json")), "30Gi 50Gi");
    assert.equal(causeOf(cli(`second:${fleet}/`, "HEAD~3", "--json")), "40Gi 30Gi");
    assert.equal(causeOf(cliIn("stacks", "first:./prod é", `HEAD:${fleet}`, "--json")), "30Gi 40Gi");
    assert.equal(causeOf(cliIn(fleet, "HEAD", ".", "--json")), "40Gi 50Gi");
    assert.deepEqual([git("status", "--porcelain"), readdirSync(scratch)], [status, []]);
  });

  it("has plan's formats and exit status", () => {
    const text = cli("first", fleet);
    assert.equal(text.status, 0);
    assert.match(
      text.stdout,
      /Not known without state\n[^]*\nDiff from first:stacks\/prod é to stacks\/prod é, by the files alone\n2 resources to change: 1 pool rolled, replacing up to 3 VMs\./,
    );
    const comment = cli("first", fleet, "--markdown", "--fail-on", "roll");
    assert.equal(comment.status, 1);
    assert.match(comment.stdout, /^### `prod é`\n\n\*\*Refused, with 1 error\.\*\*[^]*--fail-on names roll/);
    assert.match(cli("/dev/null", fleet).stdout, /Created\n {2}t\/a: the tenant, and pool main\n/);
  });

  it("exits with 1 if the new fleet has an error and with 2 if the old one has, and names the file in its revision", () => {
    const [next, old] = [cli(fleet, "broken"), cli("broken", fleet)];
    assert.deepEqual([next.status, old.status], [1, 2]);
    for (const said of [next.stdout, old.stderr]) assert.match(said, /\sbroken:stacks\/prod é\/a\.yaml:5: /);
    assert.match(next.stdout, /Nothing could be compared\.\n$/);
  });

  it("exits with 2 on a side that it cannot read, and takes no text for an option of git", () => {
    const cases = [
      [["nowhere", fleet], /no file or folder "nowhere", and git knows no revision "nowhere"/],
      [["first:stacks/other", fleet], /Cannot read first:stacks\/other: it does not exist.*give \/dev\/null/],
      [["first", "/dev/null"], /Neither side names the fleet/],
      [["first..second", fleet], /A range of revisions is not read/],
      [["first", "second"], /Neither side names the fleet/],
      [["outside", fleet], /"stacks\/prod é\/b\.yaml" leads out of the repository/],
      [["first:../outside.yaml", fleet], /leads out of the repository/],
      [["--", "--output=written", fleet], /git knows no revision "--output=written"/],
    ];
    for (const [args, message] of cases) {
      const { status, stderr } = cli(...args);
      assert.equal(status, 2, stderr);
      assert.match(stderr, message);
    }
    assert.deepEqual([existsSync(join(repository, "written")), readdirSync(scratch)], [false, []]);
  });

  it("loads neither Pulumi nor a cluster's client", () => {
    const script = `require("./dist/cli/program").buildProgram("diff"); Object.keys(require.cache).join()`;
    const loaded = execFileSync(process.execPath, ["--print", script], { cwd: projectRoot, encoding: "utf8" });
    assert.match(loaded, /commands.diff/);
    assert.doesNotMatch(loaded, /@pulumi|@kubernetes/);
  });
});
