import assert from "node:assert/strict";
import * as k8s from "@pulumi/kubernetes";
import { deployFleet, renderFleet } from "../../../components";
import { runWithMocks } from "../../../components/testing";
import { fleetOf, resolved } from "../../support/fleets";

describe("a tenant with an encryption key", () => {
  const controlPlane = {
    audit: { level: "Metadata" },
    placement: { disruptionBudget: { maxUnavailable: 1 } },
    exposure: { type: "LoadBalancer" },
  };
  const fleet = resolved(fleetOf({ controlPlane, encryption: { mode: "Encrypt" } }));
  const deploy = (options?) => runWithMocks(() => deployFleet(fleet, new k8s.Provider("management")), options);
  const keyOf = (run) => run.object("Secret", "acme-at-rest-key").stringData.key;

  it("declares what `render` shows, with a key of 32 bytes that is secret", async () => {
    const run = await deploy();
    const idsOf = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`).sort();
    assert.deepEqual(idsOf(run.objects), idsOf(renderFleet(fleet)));
    assert.equal(Buffer.from(keyOf(run), "base64").length, 32);
    assert.ok(run.resources.find(({ name }) => name.endsWith("/acme-at-rest-key")).secretInputs.includes("stringData"));
  });

  it("takes up the key that the cluster has, unless state has one", async () => {
    const key = Buffer.alloc(32, 7).toString("base64");
    const metadata = { namespace: "tenant-acme", name: "acme-at-rest-key" };
    const live = [{ apiVersion: "v1", kind: "Secret", metadata, stringData: { key } }];
    const first = await deploy();
    assert.deepEqual([keyOf(await deploy({ live })), keyOf(await deploy({ live, after: first }))], [key, keyOf(first)]);
  });
});
