import assert from "node:assert/strict";
import { secret } from "../../sandbox/kube/objects";
import { kamajiControlPlanes } from "../../sandbox/simulators/kamaji-provider";
import { generic, proxmoxTenant } from "../components/model/substrate/samples";
import { fleetOf, render } from "../support/fleets";
import { failure, worldOf } from "./world";

describe("the simulated Kamaji provider", () => {
  let world;
  const plane = () => world.one("KamajiControlPlane");
  const run = () => world.run(kamajiControlPlanes);
  const edit = (spec) => world.store.patch(plane(), { spec }).then(run);
  const runs = (version) =>
    world.store
      .setStatus(world.one("TenantControlPlane"), {
        controlPlaneEndpoint: "192.0.2.7:6443",
        kubernetesResources: { version: { version, status: "Ready" } },
      })
      .then(run);

  function declare(tenant = {}) {
    world = worldOf([
      ...render(fleetOf({ ...tenant, version: "v1.34" }, { platform: generic })),
      { kind: "DataStore", metadata: { name: "default" } },
      secret({ namespace: "tenant-acme", name: "acme-admin-kubeconfig" }, { "super-admin.svc": "text" }),
    ]);
    plane().metadata.ownerReferences = [{ kind: "Cluster", name: "acme" }];
  }
  async function start(tenant = {}) {
    declare(tenant);
    await run();
    await runs("v1.34.9");
  }
  const moved = { network: { ingress: { hostname: "moved.example.test:443" } } };

  it("follows a changed host on KubeVirt", async () => {
    await start();
    await edit(moved);
    assert.equal(world.one("KubevirtCluster").spec.controlPlaneEndpoint.host, "moved.example.test");
    assert.equal(failure(plane(), "InfrastructureClusterPatched"), undefined);
  });

  it("stops at a changed host on Proxmox, still ready and on the old version, until it is put back", async () => {
    await start(proxmoxTenant());
    const { network } = plane().spec;
    await edit({ ...moved, version: "v1.35.6" });
    await runs("v1.35.6");
    assert.match(failure(plane(), "InfrastructureClusterPatched") ?? "", /mismatching host/);
    assert.deepEqual(
      [plane().status.ready, plane().status.version, world.one("ProxmoxCluster").spec.controlPlaneEndpoint.host],
      [true, "v1.34.9", "acme.lab.example.test"],
    );
    await edit({ network });
    assert.deepEqual(
      [failure(plane(), "InfrastructureClusterPatched"), plane().status.version],
      [undefined, "v1.35.6"],
    );
  });

  const refused = [
    [{ version: "v1.33.13" }, /Cannot go down/],
    [{ version: "v1.36.0" }, /not supported/],
    [{ version: "v1.35" }, /not a semantic version/],
    [{ dataStoreName: "absent" }, /no DataStore absent/],
    [{ dataStoreSchema: "other" }, /dataStoreSchema cannot be changed/],
    [{ dataStoreUsername: "other" }, /dataStoreUsername cannot be changed/],
    [{ network: { certSANs: ["api.example.test:443"] } }, /neither a host nor an address/],
    [{ network: { ingress: { hostname: "Api_1.example.test" } } }, /neither a host nor an address/],
  ];
  for (const [spec, reason] of refused) {
    it(`refuses ${JSON.stringify(spec)}, and leaves Kamaji's object as it was`, async () => {
      await start();
      const before = structuredClone(world.one("TenantControlPlane"));
      await edit(spec);
      assert.match(failure(plane(), "TenantControlPlaneCreated") ?? "", reason);
      assert.deepEqual(world.one("TenantControlPlane"), before);
    });
  }

  it("refuses a Service range with no tenth address, and a name that no Service can have", async () => {
    declare();
    world.one("Cluster").spec.clusterNetwork.services.cidrBlocks = ["10.95.0.0/29"];
    await run();
    assert.match(failure(plane(), "TenantControlPlaneCreated") ?? "", /no room for the address of DNS/);
    plane().metadata.name = "1st";
    await run();
    assert.match(failure(plane(), "TenantControlPlaneCreated") ?? "", /cannot be a Service's/);
  });

  it("leaves a paused Cluster alone", async () => {
    declare();
    world.one("Cluster").spec.paused = true;
    await run();
    assert.equal(world.one("TenantControlPlane"), undefined);
  });
});
