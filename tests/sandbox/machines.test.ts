import assert from "node:assert/strict";
import { deepMerge } from "../../components/base/values/data";
import { usableAddresses } from "../../sandbox/simulators/address-pool";
import { vmRefusal } from "../../sandbox/simulators/kubevirt";
import { vmOf } from "./tenant";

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
});
