import assert from "node:assert/strict";
import { failedParts, isFix, partsOf, suspectsOf } from "../../../operations/rollout/fixes";
import { planOfEdit } from "../plan/support/simulate";

const id = "tenant-acme/acme";
const given = { "tenant.nodeGroups.gpu": { minReplicas: 1 }, "tenant.addons.certManager.enabled": true };
const changeOf = (values) => planOfEdit(values, { given }).tenants[0];
const ofPlane = (...fields) => ({
  ...{ tenant: id, action: "changed" as const, settings: [], pools: [], secrets: [] },
  objects: [{ action: "changed" as const, kind: "KamajiControlPlane", name: "acme", fields }],
});

const edits = {
  md0: changeOf({ "pool.diskSize": "40Gi" }),
  drain: changeOf({ "pool.maxSurge": 1 }),
  bounds: changeOf({ "pool.maxReplicas": 7 }),
  gpu: changeOf({ "tenant.nodeGroups.gpu.diskSize": "40Gi" }),
  certManager: changeOf({ "tenant.addons.certManager.enabled": false }),
  cilium: changeOf({ "tenant.addons.cilium.valuesOverride": { cilium: { debug: { enabled: true } } } }),
  sleep: { ...changeOf({ "tenant.hibernated": true }), settings: [{ field: "hibernated", from: "false", to: "true" }] },
  flag: ofPlane("spec.apiServer.extraArgs[1]"),
  replicas: ofPlane("spec.replicas"),
  label: ofPlane("metadata.labels.owner"),
  renewal: ofPlane('spec.deployment.podAdditionalMetadata.annotations["talos-fleet/signer-revision"]'),
};

const wave = (changes, part?, state = "halted" as const) => ({
  ...{ kind: "ring" as const, tenants: [id], replaced: 0, state, startedAt: "" },
  changed: { [id]: changes.flatMap((name) => partsOf(edits[name])) },
  failed: failedParts([{ severity: "error", source: "cluster", tenant: id, part, message: "" }]),
});

const fixes = (waves, reverted?) =>
  Object.keys(edits).filter((name) => isFix(edits[name], suspectsOf(id, waves), reverted));

describe("the fix for a halt", () => {
  it("changes the part that failed", () => {
    assert.deepEqual(fixes([wave([], "pool md0")]), ["md0", "drain"]);
    assert.deepEqual(fixes([wave([], "addon acme-cert-manager")]), ["certManager"]);
    assert.deepEqual(fixes([wave([])]), ["flag", "replicas"]);
  });

  it("or one that the wave changed, unless that is another pool than the one that failed", () => {
    assert.deepEqual(fixes([wave(["cilium", "flag", "md0"], "pool gpu")]), ["gpu", "cilium", "flag"]);
    assert.deepEqual(fixes([wave(["bounds"], "pool md0")]), ["md0", "drain", "bounds"]);
    assert.deepEqual(fixes([wave(["gpu"], "addon acme-cilium")]), ["gpu", "cilium"]);
  });

  it("may take back any wave since the tenant was last well", () => {
    const waves = [wave(["flag"]), { ...wave([]), state: "done" }, wave(["cilium"]), wave([], "pool gpu")];
    assert.deepEqual(fixes(waves), ["gpu", "cilium"]);
  });

  it("may be the addon's alone, though the wave's pools were taken back with it", () =>
    assert.deepEqual(fixes([wave(["md0"], "addon acme-cert-manager")], { pools: ["md0"] }), ["md0", "certManager"]));

  it("is any change after an update that failed", () => {
    const failed = failedParts([{ severity: "error", source: "update", subject: id, message: "" }]);
    assert.deepEqual(fixes([{ ...wave(["label"]), failed }]), Object.keys(edits));
  });
});
