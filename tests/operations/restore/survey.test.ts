import assert from "node:assert/strict";
import { describeRestore, describeResult } from "../../../cli/restore/text";
import { keys } from "../../../components/base/kubernetes/names";
import { confirmReading, NeverRan } from "../../../operations/backup/confirm";
import { ApiServers, pausedKey } from "../../../operations/restore/servers";
import { journalFor } from "../../../operations/restore/survey";
import { MemoryCluster } from "../../support/memory-cluster";
import { header } from "./support";

const { tenant, source } = header;
const id = "tenant-acme/acme";

describe("a restore that was killed while it wrote", () => {
  const archive = { file: "a.age", digest: "a" };
  const found = { ...archive, stage: "writing", returns: false, earlier: { file: "earlier.age", host: "h" } };

  it("goes on while the tenant is still stopped, or gone", () => {
    const stopped = { metadata: { annotations: { [pausedKey]: "talos-fleet restore" } } };
    assert.deepEqual(journalFor(archive, found, stopped), found);
    assert.deepEqual(journalFor(archive, found, undefined), { ...found, returns: true });
  });

  it("saves the data again, and not over the first copy, if somebody has started the tenant since", () => {
    const { stage, earlier } = journalFor(archive, found, { metadata: {} });
    assert.deepEqual([stage, earlier], ["stopping", undefined]);
  });

  it("keeps track of each copy, however often the restore begins anew", () => {
    const [second, running] = [{ file: "second.age", host: "i" }, { metadata: {} }];
    const anew = journalFor(archive, found, running);
    assert.deepEqual(anew.older, [found.earlier]);
    assert.deepEqual(journalFor(archive, { ...anew, earlier: second }, running).older, [found.earlier]);
    const written = { ...anew, stage: "written", earlier: second };
    assert.deepEqual(journalFor({ file: "b.age", digest: "b" }, written, running).older, [found.earlier, second]);
  });

  it("names each copy before it begins and when it ends", () => {
    const report = {
      archive: { tenant: id, file: "a.age", keys: 1, bytes: 1 },
      ...{ changes: [], objects: [], files: [], warnings: [], workers: { kept: [], replaced: [] } },
      earlier: "third.age",
      older: [found.earlier, { file: "second.age", host: "i" }],
    };
    for (const text of [describeRestore(report), describeResult(report)])
      assert.match(text, /third\.age\.\n.* before the first .* earlier\.age on h\.\n.* second\.age on i\./);
  });
});

describe("the wait for a restored tenant's API servers", () => {
  it("is left out only if its live control plane asks for none", async () => {
    const live = new MemoryCluster();
    const plane = live.add("KamajiControlPlane", id, { spec: { replicas: 0 } });
    await new ApiServers(live, tenant, 0).untilServing();
    plane.spec.replicas = 2;
    await assert.rejects(new ApiServers(live, tenant, 0).untilServing(), /did not start/);
  });
});

describe("what a backup has read", () => {
  let live;
  const confirm = (count) => confirmReading(live, tenant, source, count);
  beforeEach(() => (live = new MemoryCluster()));

  it("is refused if a restore has begun meanwhile", async () => {
    await confirm(9);
    live.add("ConfigMap", `${id}-restore`, { data: { "talos-fleet-restore.json": '{"file":"a.age"}' } });
    await assert.rejects(confirm(9), /from a\.age is not finished/);
  });

  it("is refused if it is empty, which is a failure unless the tenant has never run", async () => {
    const plane = live.add("KamajiControlPlane", id, { metadata: { annotations: { [keys.hibernated]: "true" } } });
    await assert.rejects(confirm(0), NeverRan);
    plane.status = { initialized: true };
    await assert.rejects(confirm(0), /holds no data of/);
  });
});
