import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { TenantCluster } from "../../../../components";
import { loadFleet } from "../../../../components/model/fleet/load";
import { assignmentOf, parseSlice, sourcesOf } from "../../../../components/model/fleet/part";
import { renderFleet } from "../../../../components/model/fleet/render";
import { runWithMocks } from "../../../../components/testing";
import { plainEntry, sharedParts } from "../../../../operations/backup/describe";
import { Draft } from "../../../../operations/change/draft";
import { diffFleets } from "../../../../operations/diff/run";
import { explainValues } from "../../../../operations/explain/values";
import { refuseOutsideIncludes } from "../../../../operations/operator/run";
import { poolsOf } from "../../../../operations/plan/model";
import { fleetOf, platform, render } from "../../../support/fleets";
import { scratchFolder } from "../../../support/folders";
import { documentOf, sysctls, templateOf } from "./support";

const acme = { name: "acme", namespace: "tenant-acme" };
const service = documentOf("ExtensionServiceConfig", { name: "a" });
const talos = (...patches) => ({ talos: { patches } });

/** A patch of the platform among the fleet's files, one of a class in another folder, and one of the tenant. */
const files = {
  "env/fleet.yaml": {
    include: ["../common/classes.yaml"],
    platform: { ...platform, ...talos({ file: "all.yaml" }) },
    tenants: [{ ...acme, class: "base", ...talos("@patches/own.yaml") }],
  },
  "env/all.yaml": sysctls({ a: "1" }),
  "env/patches/own.yaml": "\ufeff---\r\nmachine:\r\n  sysctls:\r\n    c: 3\r\n---\r\n",
  "common/classes.yaml": { classes: { base: talos({ file: "patches/own.yaml" }) } },
  "common/patches/own.yaml": `machine: {sysctls: {b: "2"}}\n---\n${JSON.stringify(service)}\n`,
};
const ofTenant = [sysctls({ b: "2" }), service, sysctls({ c: 3 })];
const writtenOut = fleetOf(talos(...ofTenant), { platform: talos(sysctls({ a: "1" })) });

describe("patch files", () => {
  const write = scratchFolder();
  let dir;
  const load = (more = {}) => loadFleet(join((dir = write({ ...files, ...more })), "env"));
  const problemsOf = (more) =>
    load(more).problems.map(({ file, line, path, message }) => `${relative(dir, file)}:${line} ${path} ${message}`);

  it("are found from the file that names them, and are no files of the fleet", () => {
    const { fleet, problems } = load();
    assert.deepEqual(problems, []);
    assert.deepEqual(renderFleet(fleet), render(writtenOut));
  });

  it("have their mistakes shown at their own lines", () => {
    const [ofClass, own] = problemsOf({
      "common/patches/own.yaml": "machine: {}\n---\ncluster:\n  id: a\n",
      "env/patches/own.yaml": "# A comment\nmachine:\n  token: a\n",
    });
    assert.match(ofClass, /^common\/patches\/own.yaml:4 classes.base.talos.patches\[0\].documents\[1\].cluster.id /);
    assert.match(own, /^env\/patches\/own.yaml:3 tenants\[0\].talos.patches\[0\].machine.token /);
    assert.match(
      problemsOf({ "env/patches/own.yaml": "a: b\n\tc: d" }).join(),
      /^env\/patches\/own.yaml:2 .*tab[^,]*$/,
    );
    assert.match(problemsOf({ "env/patches/own.yaml": "- {op: add, path: /a}" }).join(), /own.yaml:1 .*JSON patch/);
  });

  for (const [file, message] of [
    ["missing.yaml", /Cannot read .*missing.yaml.* starts at this file's folder/],
    ["patches", /is a folder/],
    ["/etc/patch.yaml", /not a relative path/],
    ["empty.txt", /holds no patch/],
    ["more.yaml", /"tenants" is not a key here/],
  ]) {
    it(`refuse the path ${file}`, () => {
      const tenants = [{ name: "b", namespace: "b", ...talos({ file }) }];
      const problems = problemsOf({ "env/more.yaml": { tenants }, "env/empty.txt": "# None\n" });
      assert.match(problems.join("\n"), message);
      assert.match(problems[0], /^env\/more.yaml:\d+ tenants\[0\].talos.patches\[0\]/);
    });
  }

  it("travel with a stack's slice, which needs no disk", () => {
    const { fleet } = load();
    const slice = JSON.stringify({ stack: "s", sources: sourcesOf(fleet), assignment: assignmentOf(fleet, "s") });
    for (const folder of ["env", "common"]) rmSync(join(dir, folder), { recursive: true });
    assert.deepEqual(renderFleet(parseSlice(JSON.parse(slice)).fleet), render(writtenOut));
  });

  it("are part of the values and sources that a receipt is made of", () => {
    const before = load().fleet;
    writeFileSync(join(dir, "common/patches/own.yaml"), "machine: {sysctls: {b: 4}}");
    const after = loadFleet(join(dir, "env")).fleet;
    assert.notDeepEqual(after.tenants[0].section.value, before.tenants[0].section.value);
    assert.notDeepEqual(after.sources, before.sources);
  });

  it("are written out for a backup, and stay files when a command edits the fleet", () => {
    load();
    const draft = new Draft(join(dir, "env"));
    draft.set(acme, ["ring"], "canary");
    const { ring, ...entry } = plainEntry(draft.find(acme));
    assert.equal(ring, "canary");
    assert.deepEqual(render({ ...sharedParts(draft), tenants: [entry] }), render(writtenOut));
    draft.save();
    assert.match(readFileSync(join(dir, "env/fleet.yaml"), "utf8"), /file: all.yaml[^]*@patches\/own.yaml/);
    assert.deepEqual(renderFleet(draft.fleet), render(writtenOut));
  });

  it("are each explained by their own origin", () => {
    const { fleet } = load();
    const patches = explainValues(fleet, fleet.tenants[0]).filter(({ path }) => path.includes("patches"));
    assert.deepEqual(patches.map(({ path, origin, file }) => `${path} ${origin} ${relative(dir, file)}`).sort(), [
      "platform.talos.patches[0] platform env/all.yaml",
      "talos.patches[0] class common/patches/own.yaml",
      "talos.patches[1] tenant env/patches/own.yaml",
    ]);
  });

  it("must be in the repository that the operator clones", () => {
    const { fleet } = load({
      "env/fleet.yaml": fleetOf(talos({ file: "../common/patches/own.yaml" })),
      "env/all.yaml": "",
    });
    const layout = { fleet, target: { projectDir: join(dir, "env"), fleetPath: join(dir, "env") } };
    assert.throws(() => refuseOutsideIncludes(layout), /common\/patches\/own.yaml, which is outside/);
    refuseOutsideIncludes(layout, "env");
  });

  it("are read from the revision that a diff names, and a plan names what they touch", () => {
    load();
    const git = (...args) =>
      execFileSync("git", ["-c", "user.name=a", "-c", "user.email=a@a.test", ...args], { cwd: dir });
    for (const args of [
      ["init", "-q"],
      ["add", "."],
      ["commit", "-qm", "a"],
    ])
      git(...args);
    writeFileSync(join(dir, "common/patches/own.yaml"), "machine: {sysctls: {b: 4}}");
    const start = process.cwd();
    process.chdir(dir);
    try {
      const [{ causes }] = poolsOf(diffFleets({ old: "HEAD", new: "env" }));
      assert.deepEqual(
        causes.map(({ field }) => field),
        ["tenant.talos.patches"],
      );
      assert.match(causes[0].from, /^ExtensionServiceConfig\/a, machine.sysctls \(\w{10}\)$/);
    } finally {
      process.chdir(start);
    }
  });

  it("are read for a component too, whose classes and platform add up alike", async () => {
    load();
    const from = (name) => talos({ file: relative(".", join(dir, name)) });
    const args = {
      ...acme,
      platform: { ...platform, ...from("env/all.yaml") },
      classes: { base: from("common/patches/own.yaml") },
      class: "base",
    };
    const { resources } = await runWithMocks(
      () => new TenantCluster("acme", { ...args, ...from("env/patches/own.yaml") }),
    );
    const { inputs } = resources.find(({ type }) => type.includes("TalosConfigTemplate"));
    assert.equal(inputs.metadata.name, templateOf(writtenOut).metadata.name);
    await assert.rejects(
      runWithMocks(() => new TenantCluster("acme", { ...args, ...from("missing.yaml") })),
      /talos.patches\[0\]: Cannot read .* the program's folder/,
    );
  });
});
