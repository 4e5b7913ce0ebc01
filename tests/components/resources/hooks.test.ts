import assert from "node:assert/strict";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { getStore } from "@pulumi/pulumi/runtime/state";
import { deployFleet, TenantCluster } from "../../../components";
import { unknown } from "../../../components/runtime/sdk";
import { runWithMocks } from "../../../components/testing";
import { poolFleet, resolved } from "../../support/fleets";
import { tenantArgs } from "../../support/programs";

const tenant = (apiServer) => new TenantCluster("acme", { ...tenantArgs, controlPlane: { apiServer } });

/** Calls one of a control plane's hooks as the SDK does for an update, when a secret is somewhere in its `spec`. */
async function update(purpose, before, after, options) {
  const { spec, ...rest } = (await runWithMocks(() => tenant(before))).object("KamajiControlPlane");
  const hooks = [];
  const program = async () => {
    getStore().callbacks.registerResourceHook = async (hook) => void hooks.push(hook);
    await tenant(after()).controlPlane.kamajiControlPlane.urn.promise();
    const inputs = { ...rest, spec: pulumi.secret(spec) };
    await hooks.find(({ name }) => name.endsWith(`:${purpose}`)).callback({ oldInputs: inputs, newInputs: inputs });
  };
  return (await runWithMocks(program, options)).warnings.join("\n");
}

describe("the hooks of a control plane that has a secret flag", () => {
  const flag = "--cors-allowed-origins=hush";

  it("notice a flag that Kamaji would keep, and quote no value", async () => {
    const after = () => ({ extraArgs: [pulumi.secret("--event-ttl=2h")] });
    const warnings = await update("stale-flags", { extraArgs: [flag] }, after);
    assert.match(warnings, /takes away --cors-allowed-origins and adds --event-ttl, /);
    assert.doesNotMatch(warnings, /hush|2h/);
  });

  it("do not take a flag that a preview does not know for another", async () => {
    const after = () => ({ extraArgs: [pulumi.secret("").apply(() => unknown)] });
    const warnings = await update("stale-flags", { extraArgs: [flag] }, after, { preview: true });
    assert.match(warnings, /unknown until the update/);
    assert.doesNotMatch(warnings, /takes away/);
  });

  it("let through a hazard that is deployed already", async () => {
    const gone = "--cloud-provider=external";
    const after = () => ({ extraArgs: [gone, pulumi.secret(flag)] });
    assert.match(await update("changed-hazards", { extraArgs: [gone, flag] }, after), /\[apiserver-flag\]/);
    await assert.rejects(
      update("changed-hazards", { extraArgs: [flag] }, after),
      /A change was refused|would not work/,
    );
  });
});

describe("the hook that a fleet's resources are deleted through", () => {
  it("keeps those of a tenant that the fleet assigns to another stack, and no others", () =>
    runWithMocks(async () => {
      const hooks = [];
      getStore().callbacks.registerResourceHook = async (hook) => void hooks.push(hook);
      const assignment = { "tenant-acme/acme": "stack", "moved/away": "stack.shard-1" };
      deployFleet(resolved(poolFleet({})), new k8s.Provider("management"), assignment);
      const { callback } = hooks.find(({ name }) => name === "talos-fleet:management:leaving");
      await assert.rejects(
        callback({ name: "moved/away/facts" }),
        /Tenant moved\/away is in stack stack, but the fleet/,
      );
      for (const name of ["tenant-acme/acme/facts", "gone/for-good/facts"]) await callback({ name });
    }));
});
