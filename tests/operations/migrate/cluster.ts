import { deepMerge } from "../../../components/base/values/data";
import { fleetOf, resolved } from "../../support/fleets";
import { MemoryCluster } from "../../support/memory-cluster";

export const { controlPlane } = resolved(fleetOf()).tenants[0].tenant;
export const id = "tenant-acme/acme";

/** A tenant that runs on the DataStore `tenant-root`, beside an empty one. Writes are listed, and patches merged. */
export class MigratingCluster extends MemoryCluster {
  writes = [];

  constructor(driver = "etcd") {
    super();
    for (const name of ["tenant-root", "second"])
      this.add("DataStore", name, { spec: { driver, endpoints: [`${name}.test:2379`] }, status: { ready: true } });
    this.add("Cluster", id);
    this.add("KamajiControlPlane", id, { spec: { dataStoreName: "tenant-root" } });
    this.add("TenantControlPlane", id, { metadata: { uid: "1" }, status: { storage: { driver } } });
    this.becomes("Ready", "tenant-root");
  }

  becomes(status, holder, dataStore = holder) {
    const storage = { dataStoreName: holder, setup: { schema: "acme", user: "acme" } };
    this.merge("TenantControlPlane", "acme", {
      spec: { dataStore },
      status: { storage, kubernetesResources: { version: { status } } },
    });
  }

  addJob(...conditions) {
    const status = { conditions: conditions.map((type) => ({ type, status: "True" })) };
    this.add("Job", "kamaji-system/migrate-1", { status });
  }

  override async list(kind, namespace?) {
    return super.list(kind, namespace);
  }

  override async patch({ kind }, { name }, patch) {
    this.writes.push(patch.spec?.dataStoreName ?? patch.metadata.annotations);
    Object.assign(this.find(kind, name), deepMerge(this.find(kind, name), patch));
  }

  override async delete({ kind }, { name }) {
    this.writes.push(`delete ${name}`);
    this.drop(kind, name);
  }
}
