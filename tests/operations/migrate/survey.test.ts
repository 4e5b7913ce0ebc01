import assert from "node:assert/strict";
import { underWayKey } from "../../../operations/migrate/standing";
import { survey } from "../../../operations/migrate/survey";
import { controlPlane, MigratingCluster } from "./cluster";

describe("the survey of a migration", () => {
  let live;
  const surveyed = (datastore = "second", rest = {}) => survey({ live }, controlPlane, { datastore, ...rest });
  const edit = (kind, name, patch) => () => live.merge(kind, name, patch);
  const annotated = (key, value = "") => ({ metadata: { annotations: { [key]: value } } });
  const ask = (dataStoreName) => live.merge("KamajiControlPlane", "acme", { spec: { dataStoreName } });
  const refused = { type: "TenantControlPlaneCreated", status: "False", message: "too new" };

  beforeEach(() => (live = new MigratingCluster()));

  for (const [what, arrange, message] of [
    ["another driver", edit("DataStore", "second", { spec: { driver: "MySQL" } }), /driver MySQL and tenant-root has/],
    ["an absent target", () => live.drop("DataStore", "second"), /second does not exist\. Create it\./],
    ["an absent source", () => live.drop("DataStore", "tenant-root"), /which has the data, does not exist/],
    ["an unready target", edit("DataStore", "second", { status: { ready: false } }), /second is not ready/],
    ["a target that is going", edit("DataStore", "second", { metadata: { deletionTimestamp: "1" } }), /being deleted/],
    ["shared servers", edit("DataStore", "second", { spec: { endpoints: ["tenant-root.test:2379"] } }), /same servers/],
    [
      "another tenant of the same schema there",
      () => live.add("TenantControlPlane", "a/b", { spec: { dataStore: "second", dataStoreSchema: "acme" } }),
      /a\/b already has the schema acme/,
    ],
    ["Kamaji's pause", edit("TenantControlPlane", "acme", annotated("kamaji.clastix.io/paused")), /is paused by/],
    ["a paused Cluster", edit("Cluster", "acme", { spec: { paused: true } }), /spec\.paused on its Cluster/],
    ["a stopped tenant", () => live.becomes("Sleeping", "tenant-root"), /is Sleeping, and must be Ready/],
    ["a refused change", edit("KamajiControlPlane", "acme", { status: { conditions: [refused] } }), /too new/],
    ["a tenant without data", () => live.drop("TenantControlPlane"), /has no data yet/],
    ["a move to a third DataStore", () => ask("third"), /Finish that first, with --datastore third/],
  ]) {
    it(`refuses ${what}`, async () => {
      arrange();
      await assert.rejects(surveyed(), message);
    });
  }

  it("erases a database that it cannot look into only when told to", async () => {
    live = new MigratingCluster("PostgreSQL");
    assert.equal((await surveyed()).erase, false);
    assert.equal((await surveyed("second", { overwrite: true })).erase, true);
  });

  it("finds nothing to move where the tenant already is", async () => {
    const { from, resumed } = await surveyed("tenant-root");
    assert.deepEqual([from, resumed], ["tenant-root", false]);
  });

  it("takes up a migration that was made by hand, during the copy or after it", async () => {
    ask("second");
    for (const holder of ["tenant-root", "second"]) {
      live.becomes("Migrating", holder, "second");
      const { from, resumed } = await surveyed();
      assert.deepEqual([from, resumed], ["tenant-root", true]);
    }
  });

  it("starts anew after a run that was killed before it asked Kamaji", async () => {
    live = new MigratingCluster("PostgreSQL");
    live.merge("TenantControlPlane", "acme", annotated(underWayKey, '{"from":"tenant-root","to":"second"}'));
    assert.equal((await surveyed()).resumed, false);
  });
});
