import assert from "node:assert/strict";
import * as pulumi from "@pulumi/pulumi";
import { componentArguments } from "../../../components/plugin/inputs";
import { unknown } from "../../../components/runtime/sdk";

const argumentsOf = (inputs) => componentArguments("TenantCluster acme", inputs);

describe("the inputs that the engine sends for a component", () => {
  it("become plain wherever they are known and not secret", async () => {
    const [secret, pending] = [pulumi.secret("s"), pulumi.output(unknown)];
    const args = await argumentsOf({
      version: pulumi.output("v1.35"),
      nodeGroups: { main: { roles: [pulumi.output("web")] } },
      seed: { token: secret },
      host: pending,
    });
    assert.equal(args.version, "v1.35");
    assert.deepEqual(args.nodeGroups, { main: { roles: ["web"] } });
    assert.equal(args.seed.token, secret);
    assert.equal(args.host, pending);
  });

  it("drop inherited pools, in a tenant and in a class", async () => {
    const given = { nodeGroups: { a: {} }, dropNodeGroups: ["b"], classes: { small: { dropNodeGroups: ["c"] } } };
    assert.deepEqual(await argumentsOf(given), {
      nodeGroups: { a: {}, b: false },
      classes: { small: { nodeGroups: { c: false } } },
    });
  });

  it("may describe another stack's catalog", async () => {
    assert.deepEqual(await argumentsOf({ describedCatalog: { namespace: "x" } }), { catalog: { namespace: "x" } });
  });

  it("are refused where they contradict each other, or a list of pools is not one", async () => {
    const both = { classes: { small: { nodeGroups: { a: {} }, dropNodeGroups: ["a"] } } };
    await assert.rejects(argumentsOf(both), /classes\.small\.dropNodeGroups.*"a" is also under nodeGroups/);
    await assert.rejects(argumentsOf({ catalog: {}, describedCatalog: {} }), /describedCatalog.*not both/);
    await assert.rejects(argumentsOf({ dropNodeGroups: pulumi.secret(["a"]) }), /dropNodeGroups.*as plain text/);
  });
});
