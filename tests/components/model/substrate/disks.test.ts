import assert from "node:assert/strict";
import { disksOf, substrates, substrateWithKind } from "../../../../components/model/substrate";
import { decodeDiskOrigin, encodeDiskOrigin } from "../../../../components/model/substrate/disk-origin";

describe("what live code asks of the substrates", () => {
  const storage = { resources: { requests: { storage: "1Ki" } }, storageClassName: "fast" };
  const vm = {
    dataVolumeTemplates: [{ metadata: { name: "boot" }, spec: { source: { pvc: { name: "g" } }, storage } }],
  };
  const machine = { virtualMachineTemplate: { spec: vm } };
  const object = (kind, spec) => ({ ...kind, metadata: { name: "a", namespace: "own" }, spec });
  const { kubevirt, proxmox } = substrates;

  it("finds the same disk in a template, a machine and a VM, with its source in the object's namespace", () => {
    for (const holder of [
      object(kubevirt.machineTemplateKind, { template: { spec: machine } }),
      object(kubevirt.machineKind, machine),
      object(kubevirt.disks.vmKinds[0], vm),
    ]) {
      assert.deepEqual(
        disksOf(holder).map((disk) => ({ ...disk, size: disk.size.toNumber() })),
        [{ name: "boot", source: { namespace: "own", name: "g" }, isBlank: false, size: 1024, storageClass: "fast" }],
      );
    }
  });

  it("finds none on Proxmox, or in a template of which only the metadata was read", () => {
    assert.deepEqual(disksOf(object(proxmox.machineKind, machine)), []);
    assert.deepEqual(disksOf(object(kubevirt.machineTemplateKind, undefined)), []);
  });

  it("finds a substrate by any of its kinds", () => {
    assert.equal(substrateWithKind("ProxmoxCluster"), proxmox);
    assert.equal(substrateWithKind("KubevirtMachine"), kubevirt);
    assert.equal(substrateWithKind("Machine"), undefined);
  });

  it("writes and reads a disk's origin in the form that deployed pools hold", () => {
    const url = "https://factory.example.test/image/a/v1.12.0/disk.raw.xz";
    for (const [origin, stored] of [
      [{ golden: { namespace: "images", name: "talos" } }, "clone of images/talos"],
      [{ url }, url],
      [{}, undefined],
    ]) {
      assert.equal(encodeDiskOrigin(origin), stored);
      assert.deepEqual(decodeDiskOrigin(stored), origin);
    }
  });
});
