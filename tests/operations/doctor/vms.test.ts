import assert from "node:assert/strict";
import { proxmoxTenant } from "../../components/model/substrate/samples";
import { fleetOf, poolFleet } from "../../support/fleets";
import { MemoryCluster } from "../../support/memory-cluster";
import { productionPool, productionProxmoxPool } from "../../support/nodes";
import { findingsOf } from "./findings";

describe("doctor, of a pool's VMs", () => {
  const fleet = poolFleet(productionPool);
  let cluster;
  beforeEach(() => (cluster = new MemoryCluster()));
  const found = async (check, given = fleet) => (await findingsOf(cluster, given, check)).join("\n");

  it("warns of a placement that no host meets, step by step", async () => {
    assert.equal(await found("placement"), "");
    const taints = [
      { key: "example.org/vms", effect: "NoSchedule" },
      { key: "soft", effect: "PreferNoSchedule" },
    ];
    cluster.add("Node", "host", { metadata: { labels: { "example.org/rack": "a" } } });
    assert.match(await found("placement"), /^warning Pool tenant-acme\/acme\/md0: No Node has .*zone=east/);

    cluster.merge("Node", "", { metadata: { labels: { "topology.kubernetes.io/zone": "east" } } });
    cluster.merge("Node", "", { spec: { taints: [...taints, { key: "other", effect: "NoExecute" }] } });
    assert.match(await found("placement"), /is tainted.* Tolerate other in/);

    cluster.merge("Node", "", { spec: { taints } });
    assert.match(await found("placement"), /has the label kubernetes.io\/hostname, so its VMs are not spread/);

    cluster.merge("Node", "", { metadata: { labels: { "kubernetes.io/hostname": "host" } } });
    assert.equal(await found("placement"), "");
    assert.equal(await found("placement", fleetOf(proxmoxTenant({}, productionProxmoxPool))), "");
  });

  it("finds a missing network attachment, and a missing Multus", async () => {
    cluster.add("NetworkAttachmentDefinition", "tenant-acme/storage");
    assert.match(
      await found("attachments"),
      /^error NetworkAttachmentDefinition shared\/vlan-7: .*md0\. Create it,[^\n]*$/,
    );
    assert.ok(cluster.requests.some((request) => request.endsWith("/shared/network-attachment-definitions/vlan-7")));
    cluster.add("NetworkAttachmentDefinition", "shared/vlan-7");
    assert.equal(await found("attachments"), "");
    delete cluster.kinds.NetworkAttachmentDefinition;
    assert.match(await found("attachments"), /Install Multus/);
  });

  it("finds a missing address pool on Proxmox", async () => {
    const proxmox = fleetOf(proxmoxTenant({}, productionProxmoxPool));
    cluster.add("GlobalInClusterIPPool", "backup");
    assert.match(await found("attachments", proxmox), /^error InClusterIPPool tenant-acme\/storage: [^\n]*$/);
  });

  it("finds the missing class of an extra disk, and names each pool once", async () => {
    assert.match(await found("storage-classes"), /StorageClass replicated: .* for tenant-acme\/acme\/md0\. /);
    cluster.add("StorageClass", "replicated");
    assert.match(await found("storage-classes"), /^error StorageClass local: .*tenant-acme\/acme\/md0\.[^\n]*$/);
  });
});
