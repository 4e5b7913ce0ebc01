import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, relative } from "node:path";
import { formatProblem } from "../../../../components/base/checks/problems";
import { loadFleet } from "../../../../components/model/fleet/load";
import { head, pastedCluster } from "./samples";

const tenant = "tenants:\n  - { name: a, namespace: b }\n";

describe("a file in a fleet's folder that is not read", () => {
  let top, dir;
  beforeEach(() => {
    top = mkdtempSync(join(tmpdir(), "unread-"));
    dir = join(top, "fleet");
    write({ "p.yaml": head });
  });
  afterEach(() => rmSync(top, { recursive: true }));

  function write(files) {
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(join(dir, name)), { recursive: true });
      writeFileSync(join(dir, name), content);
    }
  }
  const link = (name, target) => symlinkSync(target, join(dir, name));

  /** The files that are warned of. None of them is deployed. */
  function warned() {
    const { fleet, problems } = loadFleet(dir);
    assert.deepEqual(fleet.tenants, []);
    for (const problem of problems) {
      assert.deepEqual([problem.severity, problem.rule], ["warning", "unread-file"]);
      assert.doesNotMatch(formatProblem(problem), /\p{Cc}/u);
    }
    return problems.map(({ file }) => relative(dir, file));
  }

  it("gets a warning at any depth, and under any name", () => {
    const files = {
      ...Object.fromEntries(
        [
          ...["t/a.yaml", "t/b.yaml", "t/eu/west/a.yml", "d.yaml/a.yaml", ".t/a.yaml", "t/.a.yaml", ".a.yaml", ".yaml"],
          ...["a\nb.yaml", "a.yaml ", "a.yaml.bak", "a.yaml~", "a.ymal", "a.txt", "a.md", "a", "t/eu/a"],
        ].map((name) => [name, tenant]),
      ),
      "t/platform.yaml": head,
      "packages.json": '{"platform":{},"tenants":[{"name":"a"}]}',
      "from-windows.txt": Buffer.from(`\ufeff${tenant.replaceAll("\n", "\r\n")}`, "utf16le"),
      "pasted.out": pastedCluster(),
    };
    write(files);
    assert.deepEqual(warned(), Object.keys(files).sort());
  });

  it("gets a warning under a name that is not UTF-8", function () {
    if (process.platform !== "linux") this.skip();
    const folder = Buffer.concat([Buffer.from(join(dir, "caf")), Buffer.of(0xe9)]);
    mkdirSync(folder);
    writeFileSync(Buffer.concat([folder, Buffer.from("/a.yaml")]), tenant);
    assert.deepEqual(warned(), ["caf\ufffd/a.yaml"]);
  });

  it("gets one warning behind links, even if they loop, and so does a link that leads nowhere", () => {
    write({ "../elsewhere/eu/a.yaml": tenant, "../b.yaml": tenant });
    link("linked", "../elsewhere");
    link("linked-again", "../elsewhere");
    link("linked/eu/back", dir);
    link("b", "../b.yaml");
    link("gone", "../absent");
    link("loop", "loop");
    assert.deepEqual(warned(), ["b", "gone", "linked/eu/a.yaml", "loop"]);
  });

  it("gets none if it holds no tenants, or is another way to a file that is read", () => {
    write({
      "README.md": `Add one like this:\n\n\`\`\`yaml\n${tenant}\`\`\`\n`,
      "notes.txt": "tenants: ask before adding any\n",
      "fleet.schema.json": '{"properties": {"tenants": {"type": "array"}}}',
      ".github/workflows/plan.yml": "on: push\n",
      ".git/objects/a": tenant,
      ".gitkeep": "",
      "..data/c.yaml": "tenants: []\n",
    });
    // As a ConfigMap is mounted, and as Emacs marks an open file.
    link("c.yaml", "..data/c.yaml");
    link(".#p.yaml", "someone@host.1");
    execFileSync("mkfifo", [join(dir, "pipe")]);
    assert.deepEqual(warned(), []);
  });

  it("gets none once it is included, by whichever path", () => {
    write({
      "i.yaml": "include: [t/a.yaml, u, z/c.yaml]\n",
      "t/a.yaml": "",
      "t/b.yaml": "",
      "u/a.yaml": "",
      "u/v/a.yaml": "",
      "w/c.yaml": "",
    });
    link("z", "w");
    assert.deepEqual(warned(), ["t/b.yaml", "u/v/a.yaml"]);
  });

  it("may be missed in a folder that holds too much to search, which a warning says", () => {
    write({ "a.bin": "#".repeat(2 ** 24), "z.txt": tenant });
    for (const name of "bcdefghi") link(`${name}.bin`, "a.bin");
    const { problems } = loadFleet(dir);
    assert.deepEqual(
      problems.map(({ file }) => file),
      [dir],
    );
    assert.match(problems[0].message, /ended at .*z\.txt, and there may be more/);
  });

  it("stops the check if it should have been read, with the cause in words and a printable name", () => {
    for (const [name, target, message] of [
      ["l\u001b[31m\u2066.yaml", "absent", /l\\u001b\[31m\\u2066\.yaml: it does not exist/],
      ["loop.yaml", "loop.yaml", /symbolic links form a loop/],
      ["folder.yaml", ".", /leads to a folder/],
    ]) {
      link(name, target);
      assert.throws(() => loadFleet(dir), message);
      rmSync(join(dir, name));
    }
  });
});
