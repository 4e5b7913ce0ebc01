import assert from "node:assert/strict";
import { deepMerge } from "../../components/base/values/data";
import { usableAddresses } from "../../sandbox/simulators/address-pool";
import { vmRefusal } from "../../sandbox/simulators/kubevirt";
import { proxmoxMachines } from "../../sandbox/simulators/machine-providers";
import { worldOf } from "../simulators/world";
import { object, vmOf } from "./tenant";

const type = (name, spec = {}) => ({ apiVersion: "", kind: "", metadata: { name }, spec });
const plain = type("u1.medium");
const edited = (vm, spec) => deepMerge(vm, { template: { spec } });

describe("the simulated KubeVirt", () => {
  const gpus = [{ name: "nvidia.com/L40S" }];
  const sized = vmOf({ resources: { cpu: 2, memory: "4Gi" }, podCpuLimit: 2, podCpuRequest: 1 });

  it("admits the VMs that are rendered", () => {
    assert.equal(vmRefusal(vmOf({ gpus }), plain), undefined);
    assert.equal(vmRefusal(sized, undefined), undefined);
  });

  it("refuses GPUs beside an instance type that has one", () => {
    const withGpu = type("gn1.xlarge", { gpus: [{}] });
    assert.equal(vmRefusal(vmOf({ instanceType: "gn1.xlarge" }), withGpu), undefined);
    assert.match(vmRefusal(vmOf({ instanceType: "gn1.xlarge", gpus }), withGpu)!, /gpus conflicts with .* gn1.xlarge/);
  });

  const refused = {
    "u1.medium does not exist": [vmOf(), undefined],
    "domain.cpu conflicts": [edited(vmOf(), { domain: { cpu: { cores: 1 } } }), plain],
    "domain.memory.guest conflicts": [edited(vmOf(), { domain: { memory: { guest: "1Gi" } } }), plain],
    "domain.resources.limits conflicts": [edited(vmOf(), { domain: { resources: { limits: { cpu: 0 } } } }), plain],
    "has no memory": [{ ...vmOf(), instancetype: undefined }, undefined],
    "request is above the limit": [edited(sized, { domain: { resources: { requests: { cpu: 3 } } } }), undefined],
    "template that no volume uses": [edited(vmOf(), { volumes: [{ name: "system" }] }), plain],
    "disk with no volume": [edited(vmOf(), { domain: { devices: { disks: [{ name: "other" }] } } }), plain],
    "interface with no network": [edited(vmOf(), { networks: [] }), plain],
    "not the key of a label": [edited(vmOf(), { topologySpreadConstraints: [{ topologyKey: "my zone" }] }), plain],
  };
  for (const [message, [vm, found]] of Object.entries(refused))
    it(`says: ${message}`, () => assert.match(vmRefusal(vm, found) ?? "", new RegExp(message)));
});

describe("the simulated address pool", () => {
  it("counts each address once, and leaves out the gateway and the ends of the network", () => {
    const count = (...addresses) => usableAddresses({ addresses, gateway: "10.0.0.1", prefix: 24 });
    assert.equal(count("10.0.0.10-10.0.0.19", "10.0.0.15-10.0.0.20", "10.0.0.30"), 12);
    assert.equal(count("10.0.0.0/24"), 253);
    assert.equal(count("10.0.0.64/26"), 64);
  });

  it("gives its last address to only one of two VMs that become ready to start together", async () => {
    const ipv4Config = { addresses: ["10.0.0.2"] };
    const machine = { spec: { clusterName: "pve", bootstrap: { dataSecretName: "config" } } };
    const world = worldOf([
      object("", "Cluster", "pve", { spec: { infrastructureRef: { name: "pve" } } }),
      object("", "ProxmoxCluster", "pve", { spec: { ipv4Config }, status: { ready: true } }),
      object("", "Secret", "config", { data: { value: "e30=" } }),
      ...["a", "b"].flatMap((name) => [
        object("", "Machine", name, machine),
        object("", "ProxmoxMachine", name, { metadata: { uid: name, ownerReferences: [{ kind: "Machine", name }] } }),
      ]),
    ]);
    const simulator = proxmoxMachines();
    const vms = world.store.list(simulator.kind);
    await Promise.all(vms.map((vm) => simulator.reconcile(vm, world as never)));
    assert.deepEqual(
      vms.map(({ status }) => status.ready ?? status.conditions[0].reason),
      [true, "WaitingForStaticIPAllocation"],
    );
  });
});
