import assert from "node:assert/strict";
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
