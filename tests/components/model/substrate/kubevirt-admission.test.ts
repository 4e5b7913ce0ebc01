import assert from "node:assert/strict";
import { vmProblem } from "../../../../components/model/substrate";
import { check, fleetOf, poolFleet, resolved } from "../../../support/fleets";
import { proxmoxTenant } from "./samples";

const problemOf = (fleet) => vmProblem(resolved(fleet).tenants[0].tenant.pools[0]);

describe("a pool whose VMs KubeVirt would not start", () => {
  const gpus = [{ name: "nvidia.com/L40S" }];
  const found = (fleet) => check(fleet).problems.filter(({ rule }) => rule === "instance-type-gpu");

  it("gets a warning, and still loads, if it adds GPUs to an instance type that has one", () => {
    const fleet = poolFleet({ instanceType: "gn1.2xlarge", gpus });
    const [{ severity, path, message }] = found(fleet);
    assert.deepEqual([severity, path], ["warning", "tenants[0].nodeGroups.md0.gpus"]);
    assert.match(message, /"nvidia.com\/L40S" cannot be added to .* gn1.2xlarge.* Set instanceType: u1.2xlarge/);
    assert.equal(problemOf(fleet), `gpus: ${message}`);
  });

  it("is not one that has its GPUs from one side only, or a type of the platform's own", () => {
    const own = { platform: { instanceTypes: { "gn1.xlarge": { cpu: 4, memory: "16Gi" } } } };
    for (const fleet of [
      poolFleet({ instanceType: "gn1.xlarge" }),
      poolFleet({ instanceType: "u1.xlarge", gpus }),
      poolFleet({ instanceType: "gn1.xlarge", gpus, resources: { cpu: 4, memory: "16Gi" } }),
      poolFleet({ instanceType: "gn1.xlarge", gpus }, own),
    ])
      assert.deepEqual([found(fleet), problemOf(fleet)], [[], undefined]);
  });

  it("is any on KubeVirt under a spread that no pod may have", () => {
    const usual = { maxSkew: 1, topologyKey: "topology.kubernetes.io/zone", whenUnsatisfiable: "DoNotSchedule" };
    const under = (more) => ({ platform: { topologySpreadConstraints: [{ ...usual, ...more }] } });
    const problem = (more) => problemOf(poolFleet({}, under(more)));
    assert.equal(problem({ minDomains: 2, matchLabelKeys: ["cluster.x-k8s.io/deployment-name"] }), undefined);
    assert.match(problem({ topologyKey: "my zone" })!, /^platform.topologySpreadConstraints\[0\]: "my zone" is not/);
    assert.match(problem({ matchLabelKeys: ["a/b/c"] })!, /"a\/b\/c" is not the key of a label/);
    assert.match(problem({ matchLabelKeys: ["cluster.x-k8s.io/cluster-name"] })!, /already selects/);
    assert.match(problem({ minDomains: 2, whenUnsatisfiable: "ScheduleAnyway" })!, /minDomains is 2/);
    assert.equal(problemOf(fleetOf(proxmoxTenant(), under({ topologyKey: "my zone" }))), undefined);
  });
});
