import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import { loadFleet } from "../../../../components/model/fleet/load";
import { assignmentOf, parseSlice, sourcesOf } from "../../../../components/model/fleet/part";
import { renderFleet } from "../../../../components/model/fleet/render";
import { scratchFolder } from "../../../support/folders";
import { fleetOf, golden, platform, render } from "../../../support/fleets";

const base = { nodeGroups: { main: { minReplicas: 2 } } };
const catalog = { images: [golden()] };
const acme = { name: "acme", namespace: "tenant-acme", class: "base" };

describe("include", () => {
  const write = scratchFolder();
  let dir;
  const load = (files) => loadFleet(join((dir = write(files)), "env"));
  const problemsOf = (files) =>
    load(files).problems.map(
      ({ file, line, path, message }) => `${relative(dir, file)}:${line} ${path} ${message.replaceAll(`${dir}/`, "")}`,
    );

  it("reads each file once, from the folder of the file that names it", () => {
    const { fleet, problems } = load({
      "env/a.yaml": { include: ["../common/all.yaml", "b.yaml"], platform },
      "env/b.yaml": { include: ["../common/./parts/", "more/tenants.yaml"] },
      "env/more/tenants.yaml": { tenants: [acme] },
      "common/all.yaml": { include: ["parts/classes.yaml"] },
      "common/parts/classes.yaml": { classes: { base } },
      "common/parts/catalog.yaml": { catalog },
    });
    assert.deepEqual([problems, fleet.sources.length], [[], 6]);
    assert.deepEqual(renderFleet(fleet), render(fleetOf(base, { catalog })));
  });

  it("points at the included file", () => {
    const files = {
      "env/a.yaml": { include: ["../c.yaml"], platform, tenants: [acme] },
      "c.yaml": "classes:\n  base:\n    ring: A",
    };
    assert.match(
      problemsOf(files).join("\n"),
      /^c.yaml:3 classes.base.ring .* It reaches 1 tenant, tenant-acme\/acme\.$/,
    );
  });

  it("names a missing file, and not the classes that it may hold", () => {
    const [problem, ...more] = problemsOf({ "env/a.yaml": { include: ["../none.yaml"], platform, tenants: [acme] } });
    assert.match(problem, /^env\/a.yaml:2 include\[0\] Cannot read none.yaml: it does not exist/);
    assert.deepEqual(more, []);
  });

  it("names a circle", () => {
    const files = {
      "env/a.yaml": "include: [../b.yaml]",
      "b.yaml": "include: [c.yaml]",
      "c.yaml": "include: [b.yaml]",
    };
    assert.deepEqual(problemsOf(files), [
      "c.yaml:1 include[0] These files include each other in a circle: b.yaml → c.yaml → b.yaml. Remove one include.",
    ]);
    assert.match(problemsOf({ "env/a.yaml": "include: [.]" })[0], /circle: env\/a.yaml → env\/a.yaml/);
  });

  it("refuses what is no relative path to YAML", () => {
    for (const [include, message] of [
      ["../c.yaml", /not a list/],
      [[{ path: "c.yaml" }], /a map is not a path/],
      [["/common/c.yaml"], /not a relative path/],
      [["https://example.test/c.yaml"], /not a relative path/],
      [["..\\c.yaml"], /backslash/],
      [["../*.yaml"], /Patterns are not expanded/],
      [["../empty"], /holds no YAML file/],
    ]) {
      const problems = problemsOf({ "env/a.yaml": { include }, "empty/notes.txt": "" });
      assert.equal(problems.length, 1, problems.join("\n"));
      assert.match(problems[0], message);
    }
  });

  it("reports a refused file once, however often it is named", () => {
    const files = {
      "env/a.yaml": "include: [../c.yaml]",
      "env/b.yaml": "include: [../c.yaml]",
      "c.yaml": Buffer.from("a: caf\xe9 ", "latin1"),
    };
    assert.equal(problemsOf(files).length, 1);
  });

  it("stops at its depth and its number", () => {
    const nested = (depth) => ({
      "env/a.yaml": "include: [../1.yaml]",
      ...Object.fromEntries(
        Array.from({ length: depth }, (_, i) => [`${i + 1}.yaml`, i + 1 < depth ? `include: [${i + 2}.yaml]` : ""]),
      ),
    });
    assert.deepEqual(problemsOf(nested(8)), []);
    assert.match(problemsOf(nested(9)).join("\n"), /^8.yaml:1 include\[0\] Includes nest deeper than 8 levels/);
    const many = { "env/a.yaml": `include: [${"../c.yaml,".repeat(10_005)}]`, "c.yaml": "" };
    assert.match(
      problemsOf(many).join("\n"),
      /^env\/a.yaml:1 include\[10000\] The fleet has more than 10000 includes[^\n]*$/,
    );
  });

  it("hands a shard the included files that it needs, so that it reads no disk", () => {
    const { fleet } = load({
      "env/a.yaml": { include: ["../common"], platform, tenants: [{ ...acme, class: "heir" }] },
      "env/b.yaml": { tenants: [{ ...acme, name: "other" }] },
      "common/base.yaml": { classes: { base }, catalog },
      "common/heir.yaml": { classes: { heir: { class: "base", shard: "one" } } },
    });
    rmSync(join(dir, "common"), { recursive: true });
    const part = { ...fleet, tenants: fleet.tenants.slice(0, 1) };
    const assignment = assignmentOf(fleet, "env");
    const slice = { stack: assignment["tenant-acme/acme"], sources: sourcesOf(part), assignment };
    assert.equal(slice.sources.length, 3);
    assert.deepEqual(renderFleet(parseSlice(slice).fleet), renderFleet(part));
    assert.equal(parseSlice({ ...slice, sources: slice.sources.slice(0, 1) }).fleet, undefined);
  });
});
