import assert from "node:assert/strict";
import { check, fleetOf, poolFleet, refuses, render, resolved } from "../../../support/fleets";

const [tenant, pool] = ["tenants[0]", "tenants[0].nodeGroups.md0"];
const errorsOf = (fleet) => check(fleet).problems.filter(({ severity }) => severity === "error");

describe("production settings, as people first write them", () => {
  it("never quotes a login, a key or a patch that stands in place of a map or a list", () => {
    const cases = {
      "proxy.credentials": { proxy: { credentials: "robot:hunter2" } },
      'registryCredentials["ghcr.io"]': { registryCredentials: { "ghcr.io": "robot:hunter2" } },
      trustedCAs: { trustedCAs: "-----BEGIN PRIVATE KEY-----\nhunter2\n" },
      "talos.patches": { talos: { patches: "machine:\n  token: hunter2\n" } },
    };
    for (const [path, keys] of Object.entries(cases))
      refuses(fleetOf(keys), `${tenant}.${path}`, /^This is not a (map|list)\. (?![^]*hunter2)/);
  });

  it("says what to write in place of a switch or a word", () => {
    const plane = (controlPlane) => fleetOf({ controlPlane });
    const budget = `${tenant}.controlPlane.placement.disruptionBudget`;
    refuses(fleetOf({ encryption: true }), `${tenant}.encryption`, /\{mode: Encrypt\}/);
    refuses(plane({ audit: "Metadata" }), `${tenant}.controlPlane.audit`, /\{level: Metadata\}/);
    refuses(plane({ placement: { disruptionBudget: true } }), budget, /\{maxUnavailable: 1\}/);
    refuses(
      plane({ placement: { disruptionBudget: { minAvailable: 2, maxUnavailable: 1 } } }),
      `${budget}.minAvailable`,
      /not how many must stay/,
    );
    refuses(poolFleet({ taints: ["a=b:NoSchedule"] }), `${pool}.taints[0]`, /\{key: /);
    refuses(
      poolFleet({ disks: [{ name: "a", size: "5Gi", mountPath: "/var/a" }] }),
      `${pool}.disks[0].mountPath`,
      /mountPoint/,
    );
  });

  it("reads a Policy that is pasted under audit, at every level", () => {
    const audit = {
      apiVersion: "audit.k8s.io/v1",
      kind: "Policy",
      omitStages: ["Panic"],
      rules: [{ level: "Metadata" }],
    };
    const expected = render(fleetOf({ controlPlane: { audit: { policy: audit } } }));
    const controlPlane = { audit };
    const classes = { pasted: { controlPlane }, levelled: { controlPlane: { audit: { level: "Request" } } } };
    for (const fleet of [
      fleetOf({ controlPlane }),
      fleetOf({}, { platform: { controlPlane } }),
      fleetOf({ class: "pasted" }, { classes }),
      fleetOf({ class: "levelled", controlPlane }, { classes }),
    ])
      assert.deepEqual(render(fleet), expected);
    refuses(
      fleetOf({ controlPlane: { audit: { rules: [{ level: "All" }] } } }),
      `${tenant}.controlPlane.audit.rules[0].level`,
      /choices/,
    );
  });

  it("reports a fault of the platform's defaults once, at its line", () => {
    const errors = errorsOf(`classes: {standard: {}}
platform:
  dataStore: main
  featureGates: {Nonesuch: true}
  controlPlane:
    audit: {policy: {rules: [{level: All}]}}
    scheduler: {extraArgs: [--kubeconfig=a]}
tenants: [{name: a, namespace: a, class: standard}, {name: b, namespace: b}]`);
    assert.deepEqual(
      errors.map(({ line, path }) => [line, path]),
      [
        [4, "platform.featureGates.Nonesuch"],
        [6, "platform.controlPlane.audit.policy.rules[0].level"],
        [7, "platform.controlPlane.scheduler.extraArgs[0]"],
      ],
    );
    for (const { message } of errors) assert.match(message, /It reaches 2 tenants, such as a\/a\.$/);
  });

  it("refuses an extraConfig on which the kubelet would exit", () => {
    const at = `${pool}.kubelet.extraConfig`;
    const fleet = (extraConfig) => poolFleet({ kubelet: { extraConfig } });
    refuses(
      fleet({ featureGates: { ImageVolumes: true } }),
      `${at}.featureGates.ImageVolumes`,
      /the kubelet exits.*ImageVolume\b/,
    );
    refuses(fleet({ memoryManagerPolicy: "Static" }), `${at}.memoryManagerPolicy`, /Add reservedMemory/);
    resolved(fleet({ featureGates: { ImageVolume: true }, memoryManagerPolicy: "None" }));
  });

  it("refuses a patch that gives every worker one provider ID or host name", () => {
    const cases = {
      "kubelet.extraConfig.providerID": { kubelet: { extraConfig: { providerID: "a://b" } } },
      "kubelet.extraArgs.provider-id": { kubelet: { extraArgs: { "provider-id": "a://b" } } },
      "install.extraKernelArgs[0]": { install: { extraKernelArgs: ["talos.hostname=a"] } },
    };
    for (const [path, machine] of Object.entries(cases))
      refuses(
        poolFleet({ talos: { patches: [{ machine }] } }),
        `${pool}.talos.patches[0].machine.${path}`,
        /of a pool/,
      );
  });
});
