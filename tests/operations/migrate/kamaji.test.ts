import assert from "node:assert/strict";
import { KamajiMigration } from "../../../operations/migrate/kamaji";
import { readStanding } from "../../../operations/migrate/standing";
import { controlPlane, MigratingCluster } from "./cluster";

const { cluster } = controlPlane;
const erase = "kamaji.clastix.io/cleanup-prior-migration";

describe("following Kamaji's migration", () => {
  let live, migration;
  const asked = () => live.find("KamajiControlPlane").spec.dataStoreName;
  const request = async () =>
    migration.request(await readStanding(live, cluster), { from: "tenant-root", to: "second" }, true);

  beforeEach(() => {
    live = new MigratingCluster();
    migration = new KamajiMigration(live, cluster, 0);
  });

  it("deletes an earlier Job, which would pass for the copy, before it asks", async () => {
    live.addJob("Complete");
    await request();
    assert.deepEqual([live.writes[0], live.writes[1][erase], live.writes[2]], ["delete migrate-1", "true", "second"]);
  });

  it("goes back when the time is up, and first stops Kamaji from erasing", async () => {
    await request();
    live.addJob();
    live.writes = [];
    live.becomes("Migrating", "tenant-root", "second");
    live.onRequest = () => asked() === "tenant-root" && live.becomes("Ready", "tenant-root");
    await assert.rejects(migration.follow("second"), /did not finish the copy[^]*takes writes again/);
    assert.deepEqual(live.writes.slice(0, 3), [{ [erase]: "false" }, "tenant-root", "delete migrate-1"]);
  });

  it("never goes back once the data is copied, since the new DataStore may have taken writes", async () => {
    await request();
    live.becomes("NotReady", "second");
    await assert.rejects(migration.follow("second"), /The data is in second, but .* is NotReady/);
    assert.equal(asked(), "second");
  });

  it("stops if something else names another DataStore", async () => {
    await assert.rejects(migration.follow("second"), /Something else has set the DataStore .* to tenant-root/);
    assert.deepEqual(live.writes, []);
  });
});
