import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { ClusterError } from "../../../components/live/errors";
import { assignmentOf } from "../../../components/model/fleet/part";
import { statesInFolder, statesInListing } from "../../../operations/shards/backend";
import { membersOf } from "../../../operations/shards/layout";
import { Receipts } from "../../../operations/shards/receipts";
import { selected } from "../../../operations/shards/selection";
import { golden, platform, resolved } from "../../support/fleets";

const [one, two] = ["a", "b"].map((shard) => ({ name: shard, namespace: "ns", shard }));
const all = ["p", "p.shard-a", "p.shard-b"];

describe("finding the affected stacks", () => {
  let projectDir, stored, live;
  const write = (file, text) => {
    mkdirSync(dirname(join(projectDir, file)), { recursive: true });
    writeFileSync(join(projectDir, file), text);
  };
  function layoutWith(edits = {}, marks = {}) {
    const fleet = resolved({ platform, catalog: { images: [golden()] }, tenants: [one, two], ...edits });
    const states = new Map(all.map((stack) => [stack, { mark: "applied", written: 0, ...marks[stack] }]));
    const target = { projectDir, project: "x", stack: "p", configFile: join(projectDir, "config.yaml"), live };
    return { target, fleet, assignment: assignmentOf(fleet, "p"), members: membersOf(fleet, "p", states) };
  }
  async function affected(layout = layoutWith(), packs = []) {
    const receipts = await Receipts.read(layout, packs);
    return layout.members.filter((member) => !receipts.isCurrent(member)).map(({ stack }) => stack);
  }

  beforeEach(async () => {
    projectDir = mkdtempSync(join(tmpdir(), "talos-fleet-project-"));
    write("Pulumi.yaml", "main: index.js");
    write("config.yaml", "config: {context: a}");
    write("index.js", "");
    stored = { data: {} };
    live = {
      get: async () => stored,
      listIfServed: async () => [],
      patch: (_, __, { data }) => Object.assign(stored.data, data),
    };
    const layout = layoutWith();
    await (await Receipts.read(layout, [])).record(layout.members.map((member) => [member, member.state]));
    assert.deepEqual(await affected(), []);
  });
  afterEach(() => rmSync(projectDir, { recursive: true }));

  it("finds the stack of a tenant that is edited, added, removed or reassigned", async () => {
    const after = (...tenants) => affected(layoutWith({ tenants }));
    assert.deepEqual(await after(two, one), []);
    assert.deepEqual(await after({ ...one, version: "v1.34" }, two), ["p.shard-a"]);
    assert.deepEqual(await after(one, two, { ...one, name: "c", shard: "c" }), ["p.shard-c"]);
    assert.deepEqual(await after(one), ["p.shard-b"]);
    assert.deepEqual(await after(one, { ...two, shard: undefined }), ["p", "p.shard-b"]);
  });

  it("finds only the stacks whose tenants inherit an edit of a class", async () => {
    const tenants = [{ name: "a", namespace: "ns", class: "base" }, two];
    const after = (base) => affected(layoutWith({ classes: { base }, tenants }));
    assert.deepEqual(await after({ shard: "a" }), []);
    assert.deepEqual(await after({ shard: "a", version: "v1.34" }), ["p.shard-a"]);
  });

  it("finds all after an edit of the platform, the catalog or the policies, but not of the count alone", async () => {
    assert.deepEqual(await affected(layoutWith({ platform: { ...platform, tenantMTU: 1400 } })), all);
    assert.deepEqual(await affected(layoutWith({ catalog: { images: [golden(), golden("v1.13.7")] } })), all);
    assert.deepEqual(await affected(layoutWith(), [{ directory: "invariants", config: {} }]), all);
    assert.deepEqual(await affected(layoutWith({ platform: { ...platform, shards: { count: 3 } } })), []);
  });

  for (const file of [
    "config.yaml",
    "index.js",
    "lib/transform.js",
    "package-lock.json",
    "node_modules/@pulumi/kubernetes/package.json",
    "node_modules/pulumi-talos-fleet/dist/components/resources/pool.js",
  ]) {
    it(`finds all after a change to ${file}`, async () => {
      write(file, "changed");
      assert.deepEqual(await affected(), all);
    });
  }

  it("finds a stack whose state was written since, or is being written", async () => {
    const marks = { p: { mark: "refreshed" }, "p.shard-b": { mark: undefined } };
    assert.deepEqual(await affected(layoutWith({}, marks)), ["p", "p.shard-b"]);
  });

  it("finds all if the receipts are gone or cannot be read", async () => {
    stored = undefined;
    assert.deepEqual(await affected(), all);
    live.get = () => Promise.reject(new ClusterError("forbidden"));
    assert.deepEqual(await affected(), all);
  });

  it("aims a selection at the stacks that hold it", () => {
    const stacks = (selection) => [...selected(layoutWith(), selection).keys()].map(({ stack }) => stack);
    assert.deepEqual(stacks({ tenants: [two] }), ["p.shard-b"]);
    assert.deepEqual(stacks({ tenants: [one], catalog: true }), ["p", "p.shard-a"]);
  });

  it("reads a local backend's stamps from its files, and any other's from its listing", () => {
    const read = (url = "file://./state?no_tmp_dir=true") => statesInFolder(url, { projectDir, project: "x" });
    for (const file of ["p.json", "p.json.bak", "p.json.attrs", "p.shard-a.json.gz"])
      write(`state/.pulumi/stacks/x/${file}`, "{}");
    const before = read();
    assert.deepEqual([...before.keys()], ["p", "p.shard-a"]);
    write("state/.pulumi/stacks/x/p.json", "{ }");
    assert.notEqual(read().get("p").mark, before.get("p").mark);
    assert.equal(read("s3://state").size, 0);

    const lastUpdate = "2026-01-01T00:00:00.000Z";
    const listing = [
      { name: "ours/p", lastUpdate, resourceCount: 3 },
      { name: "ours/p.shard-a", lastUpdate, updateInProgress: true },
      { name: "theirs/p.shard-b", lastUpdate },
    ];
    assert.deepEqual(
      [...statesInListing(listing, "ours")].map(([stack, { mark }]) => [stack, mark]),
      [
        ["p", `${lastUpdate} 3`],
        ["p.shard-a", undefined],
      ],
    );
  });
});
