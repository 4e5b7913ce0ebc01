import assert from "node:assert/strict";
import { LiveCluster } from "../../../components/live/cluster";
import { checkStorage, settledStorage } from "../../../operations/backup/storage";
import { header } from "./support";

const { tenant } = header;
const storage = { dataStore: "shared", schema: "acme" };

const planeOf = (name, schema, spec = {}) => ({
  metadata: { namespace: tenant.namespace, name },
  spec: { dataStore: "shared", ...spec },
  status: { storage: { dataStoreName: "shared", setup: { schema } } },
});

const withDriver = (driver) => new LiveCluster({ send: async () => ({ status: 200, body: { spec: { driver } } }) });

describe("the place of a tenant's data", () => {
  it("is refused before Kamaji has set it up, during a migration, and if it is split", () => {
    assert.deepEqual(settledStorage(tenant, planeOf("acme", "acme")), storage);
    assert.throws(() => settledStorage(tenant, undefined), /has not started/);
    assert.throws(() => settledStorage(tenant, planeOf("acme", "acme", { dataStore: "new" })), /moving from .* to new/);
    assert.throws(
      () => settledStorage(tenant, planeOf("acme", "acme", { dataStoreOverrides: [{}] })),
      /no one revision/,
    );
  });

  it("is refused if it is not etcd, with what to use instead", async () => {
    await assert.rejects(checkStorage(withDriver("PostgreSQL"), tenant, storage, []), /save acme with `pg_dump`/);
  });

  it("is refused if another tenant's keys lie in it, but not if its schema only begins alike", async () => {
    const check = (schema) =>
      checkStorage(withDriver("etcd"), tenant, storage, [planeOf("acme", "acme"), planeOf("b", schema)]);
    await check("acme2");
    for (const schema of ["acme", "acme/b"]) await assert.rejects(check(schema), /and tenant-acme\/b both keep keys/);
  });
});
