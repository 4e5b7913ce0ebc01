import assert from "node:assert/strict";
import { join } from "node:path";
import { loadFleet } from "../components/model/fleet/load";
import { projectRoot } from "./support/shared-data";

const tenantsOf = (stack) => loadFleet(join(projectRoot, "stacks", stack)).fleet.tenants.map(({ tenant }) => tenant);

describe("the fleets in stacks/", () => {
  it("keep every worker until its replacement is ready", () => {
    for (const { name, rollLimits } of ["sandbox", "staging", "production"].flatMap(tenantsOf).flatMap((t) => t.pools))
      assert.equal(rollLimits.maxUnavailable, 0, name);
  });

  it("serve each API under the host that Cozystack gives the tenant's namespace", () => {
    for (const [stack, root] of Object.entries({ staging: "staging.example.org", production: "example.org" })) {
      for (const { host, cluster } of tenantsOf(stack).map(({ controlPlane }) => controlPlane))
        assert.equal(host, `${cluster.name}.${cluster.namespace.replace("tenant-", "")}.${root}`);
    }
  });
});
