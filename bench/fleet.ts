/** The fleet that every row works on. */
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type ClusterRef, toYaml } from "../components/base/kubernetes/manifest";
import { type Fleet, loadFleet } from "../components/model/fleet/load";

export const poolsPerTenant = 3;

export const platform = {
  dataStore: "tenant-root",
  host: "bench.example.org",
  ingressClass: "tenant-root",
  monitoringNamespace: "tenant-root",
  createNamespaces: true,
};

export const images = [
  { schematicID: "ce4c980550dd2ab1b17bbf2b08801c7eb59418eafe8f279833297925d67c7515", version: "v1.13.6" },
];

/** One file for the platform and the catalog, and one for each tenant. */
export class FleetFiles {
  /** @param name Goes into every namespace, so that several fleets can share a cluster. */
  constructor(
    readonly folder: string,
    private readonly name: string,
  ) {}

  /** The number of shards over which the tenants are dealt out in turn. At 0 they go where their hash says. */
  private dealtOver = 0;

  /** @param even Gives every shard as many tenants, so that only the number of shards differs between two fleets. */
  write(tenants: number, shards = 0, even = false): this {
    this.dealtOver = even ? shards : 0;
    mkdirSync(this.folder, { recursive: true });
    const catalog = { namespace: `images-${this.name}`, images };
    this.save("platform", { platform: { ...platform, shards: { count: shards } }, catalog });
    for (let index = 0; index < tenants; index++) this.writeTenant(index);
    return this;
  }

  tenant(index: number): ClusterRef {
    const name = `t${String(index).padStart(4, "0")}`;
    return { name, namespace: `tenant-${this.name}-${name}` };
  }

  /** By default its pools start empty, since simulated workers would take CPU time from what is being measured. */
  writeTenant(index: number, diskSize = "40Gi", workers = 0): void {
    const nodeGroups = {
      edge: { minReplicas: 0, maxReplicas: 4, instanceType: "u1.large", roles: ["ingress-nginx"] },
      web: { minReplicas: workers, maxReplicas: 10 + (index % 10), instanceType: "u1.xlarge", diskSize },
      batch: { minReplicas: 0, maxReplicas: 3, resources: { cpu: 4, memory: "8Gi" } },
    };
    const tenant = this.tenant(index);
    const shard = this.dealtOver > 0 ? String(index % this.dealtOver) : undefined;
    this.save(tenant.name, { tenants: [{ ...tenant, shard, version: "v1.35", nodeGroups }] });
  }

  load(): Fleet {
    return loadFleet(this.folder).fleet!;
  }

  private save(file: string, content: object): void {
    writeFileSync(join(this.folder, `${file}.yaml`), toYaml(content));
  }
}
