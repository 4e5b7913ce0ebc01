import assert from "node:assert/strict";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { TalosPki, TalosSecrets, TenantCluster, TenantControlPlane, WorkerPool } from "../../../components";
import { unknown } from "../../../components/runtime/sdk";
import { runWithMocks } from "../../../components/testing";
import { tenantArgs } from "../../support/programs";

const { platform } = tenantArgs;
const own = { name: "shop", namespace: "sales" };
const notKnown = () => pulumi.output("").apply((): string => unknown);

async function warned(pattern: RegExp, program: () => unknown, options = {}) {
  const { warnings } = await runWithMocks(program, options);
  return warnings.filter((warning) => pattern.test(warning));
}

function fromParts({ secrets = {}, pki = {}, ...rest }) {
  const parts = {
    secrets: new TalosSecrets("shop", { ...own, ...secrets }),
    pki: new TalosPki("shop", { ...own, ...pki }),
  };
  return new TenantControlPlane("shop", { ...own, platform, ...parts, ...rest });
}

describe("a slip that release 0.1.0 deployed", () => {
  it("is a warning if it is an unknown key of join, in each component that takes one", async () => {
    const join = { apiAdress: "10.0.0.1", dns: "10.0.0.2", resolver: "10.0.0.3" };
    const warnings = await warned(/unknown-key/, () => {
      new TenantCluster("acme", { ...tenantArgs, join });
      const controlPlane = fromParts({ join });
      new WorkerPool("extra", { name: "extra", cluster: own, join });
      new WorkerPool("whole", { name: "whole", cluster: own, join: controlPlane.join });
    });
    assert.equal(warnings.length, 6);
    for (const words of [/join\.apiAdress: .* Write apiAddress\./, /join\.dns: .* Use one of apiAddress, /])
      assert.equal(warnings.filter((warning) => words.test(warning)).length, 3);
  });

  it("is a warning if secrets or pki were made for another cluster", async () => {
    const parts = { secrets: { name: "till" }, pki: { namespace: pulumi.output("stock") } };
    const [secrets, pki, ...others] = await warned(/other-cluster/, () => fromParts(parts));
    assert.match(secrets, /secrets: This was made for "sales\/till", but the control plane is "sales\/shop"/);
    assert.match(pki, /pki: This was made for "stock\/shop"/);
    assert.deepEqual(others, []);
  });

  it("is a warning if a tenant or a pool is declared twice", async () => {
    const [tenant, pool, ...others] = await warned(/declared twice/, () => {
      const { controlPlane } = new TenantCluster("first", { ...tenantArgs, ...own });
      fromParts({});
      new WorkerPool("again", { name: "md0", controlPlane });
    });
    assert.match(tenant, /^Tenant sales\/shop is declared twice/);
    assert.match(pool, /MachineDeployment sales\/shop-md0 is declared twice/);
    assert.deepEqual(others, []);
  });

  it("is not seen in another management cluster, or in a namespace that a preview does not know", async () => {
    const program = () => {
      for (const name of ["east", "west"]) {
        new TenantCluster(name, tenantArgs, { provider: new k8s.Provider(name) });
        new TenantCluster(`${name}-late`, { ...tenantArgs, namespace: notKnown() });
      }
      fromParts({ pki: { namespace: notKnown() } });
    };
    assert.deepEqual(await warned(/declared twice|other-cluster/, program, { preview: true }), []);
  });
});
