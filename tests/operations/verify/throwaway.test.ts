import assert from "node:assert/strict";
import { parseFleet } from "../../../components/model/fleet/load";
import { renderFleet } from "../../../components/model/fleet/render";
import { wantedLogins } from "../../../components/model/pool/logins";
import { planThrowaway } from "../../../operations/verify/throwaway";
import { airGap, combinations, proxmoxTenant } from "../../components/model/substrate/samples";
import { fleetOf, golden, goldenNamed, otherSchematicID, platform, poolFleet, resolved } from "../../support/fleets";

const wanted = { owner: "fleet/staging.talos-fleet-verify", namespace: "tenant-trial", patienceSeconds: 600 };
const addresses = ["10.0.0.250-10.0.0.253"];
const plan = (fleet, more = {}, imported?) => planThrowaway(resolved(fleet), { ...wanted, ...more }, imported);
const objectsOf = (file) => renderFleet(parseFleet([file]).fleet);
const namesOf = (file, kind) =>
  objectsOf(file).flatMap((object) => (object.kind === kind ? [object.metadata.name] : []));

describe("the throwaway tenant", () => {
  for (const { title, substrate, fleet } of combinations) {
    it(`writes only its own objects, and rolls one pool, on ${title}`, () => {
      const { tenant, files } = plan(fleet(), substrate === "proxmox" ? { addresses } : {});
      const { name } = tenant.controlPlane.cluster;
      assert.deepEqual(
        objectsOf(files.first).filter(({ metadata }) => metadata.labels?.["talos-fleet/tenant"] !== name),
        [],
      );
      const kind = "TalosConfigTemplate";
      const [before, after] = [namesOf(files.first, kind), namesOf(files.rolled, kind)];
      assert.deepEqual(
        before.map((template) => after.includes(template)),
        [false, true],
      );
      assert.deepEqual(objectsOf(files.empty), []);
    });
  }

  it("has the disks and sysctls that its patches build on, and otherwise none", () => {
    const pool = { disks: [{ size: "5Gi", mountPoint: "/var/mnt/data" }], sysctls: { "vm.swappiness": 1 } };
    const patches = [
      { apiVersion: "v1alpha1", kind: "UserVolumeConfig", name: "data", $patch: "delete" },
      { machine: { sysctls: { "vm.swappiness": { $patch: "delete" } } } },
    ];
    const disksOf = (settings) => plan(poolFleet(settings)).tenant.pools[0].machine.extraDisks.map(({ name }) => name);
    assert.deepEqual([disksOf({ ...pool, talos: { patches } }), disksOf(pool)], [["data"], []]);
  });

  it("rolls whatever its patches override, and reads each login where the tenant does", () => {
    const patches = [{ machine: { kubelet: { extraConfig: { evictionHard: { "memory.available": "500Mi" } } } } }];
    const registryCredentials = { "registry.example.test": { secretName: "login" } };
    const { tenant, files } = plan(fleetOf({ talos: { patches } }, { platform: { registryCredentials } }));
    assert.notEqual(namesOf(files.first, "TalosConfigTemplate")[0], namesOf(files.rolled, "TalosConfigTemplate")[0]);
    assert.equal(wantedLogins(tenant.controlPlane.cluster)[0].secret.namespace, "tenant-acme");
  });

  it("imports the golden of its pool's alias, although its tenant has another", () => {
    const images = [golden("v1.12.6", { alias: "old" }), golden("v1.13.6", { alias: "new" })];
    for (const [talos, version] of [
      [{ alias: "new" }, "v1.13.6"],
      [{}, "v1.12.6"],
    ]) {
      const fleet = fleetOf({ talos: { alias: "old" }, nodeGroups: { md0: { talos } } }, { catalog: { images } });
      assert.equal(plan(fleet, {}, plan(fleet).golden).tenant.pools[0].machine.flavour.version, version);
    }
  });

  it("resembles the cheapest pool without a GPU of the tenant in its namespace", () => {
    const nodeGroups = {
      big: { instanceType: "u1.4xlarge" },
      gpu: { instanceType: "u1.medium", gpus: [{ name: "nvidia.com/AD102GL_L40S" }] },
      web: { instanceType: "u1.large", diskSize: "30Gi", minReplicas: 9 },
    };
    const local = { name: "local", namespace: "tenant-trial", version: "v1.33", nodeGroups };
    const own = { platform: { host: "trial.example.test" }, network: { pods: "10.200.0.0/16" } };
    const { tenant, model } = plan({ platform, tenants: [...fleetOf().tenants, { ...local, ...own }] });
    const { cluster, host } = tenant.controlPlane;
    assert.deepEqual(
      [model, cluster.version, cluster.network.pods, host],
      ["tenant-trial/local", "v1.33.13", "10.200.0.0/16", `${cluster.name}.trial.example.test`],
    );
    assert.deepEqual(
      tenant.pools.map(({ settings }) => [settings.instanceType, settings.diskSize, settings.minReplicas]),
      [
        ["u1.large", "30Gi", 1],
        ["u1.large", "30Gi", 0],
      ],
    );
  });

  it("takes no host, shard or adopted state from a tenant in another namespace", () => {
    const fleet = fleetOf(
      {
        host: "api.acme.test",
        platform: { host: "acme.test", dataStore: "own" },
        adopted: { dataStoreSchema: "acme" },
      },
      { platform: { dataStore: "", shards: { count: 4 } } },
    );
    const { controlPlane, shard } = plan(fleet).tenant;
    assert.deepEqual([controlPlane.dataStore, controlPlane.settings.adopted, shard], ["own", undefined, undefined]);
    assert.match(controlPlane.host, /^verify-\w+\.lab\.example\.test$/);
    assert.notEqual(controlPlane.dataStoreSchema, "acme");
  });

  it("clones the catalog's first golden when the fleet has no tenant yet", () => {
    const catalog = { images: [golden("v1.12.6", { schematicID: otherSchematicID })] };
    assert.equal(plan({ platform, catalog }).golden.name, `talos-worker-${otherSchematicID}-v1.12.6`);
  });

  it("imports a golden under a name of its own, from the same source", () => {
    const images = [golden("v1.12.6"), golden("v1.13.6", { storage: "8Gi" })];
    const fleet = poolFleet({}, { catalog: { images }, platform: { airGap } });
    const shared = plan(fleet).golden;
    const own = plan(fleet, {}, shared);
    assert.equal(shared.name, goldenNamed());
    assert.match(own.golden.name, new RegExp(`^${goldenNamed()}-r\\d{5}$`));
    assert.deepEqual([own.golden.url, own.golden.size], [shared.url, shared.size]);
    assert.deepEqual(namesOf(own.files.first, "DataVolume"), [own.golden.name]);
  });

  it("refuses addresses that are missing, taken, or not needed", () => {
    const fleet = fleetOf(proxmoxTenant());
    assert.throws(() => plan(fleet), /--addresses: tenant-acme\/acme runs on Proxmox/);
    assert.throws(() => plan(fleet, { addresses: ["10.0.0.40-10.0.0.60"] }), /ipv4Config\.addresses.*acme/);
    assert.throws(() => plan(fleetOf(), { addresses }), /--addresses: This is for Proxmox/);
  });

  it("names the nearest tenant when --like names none", () => {
    assert.throws(() => plan(fleetOf(), { like: "acne" }), /no tenant "acne"\. The nearest is acme/);
  });
});
