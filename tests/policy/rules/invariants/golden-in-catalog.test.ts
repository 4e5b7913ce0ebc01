import { goldenNamed, schematicID } from "../../../support/fleets";
import { asPatch, rule, takenOver, unknown } from "../../support/engine";
import { cloneOf, golden, imageUrl, machine, proxmoxMachine, tenant, vmOf } from "../../support/hand-written";

describe("policy golden-in-catalog", () => {
  const { passes, fails } = rule("golden-in-catalog");
  const catalog = { images: [{ schematicID, version: "v1.13.6" }] };

  it("passes a clone of a golden in the stack, plain or Patch, or in the policy config", () => {
    passes(tenant());
    passes([asPatch(golden()), asPatch(machine())]);
    passes(machine(), { catalog });
  });

  it("has nothing to judge in an import, on Proxmox or in a template that was taken over", () => {
    passes([machine({ source: { http: { url: imageUrl() } } }), proxmoxMachine(), takenOver(machine())]);
  });

  it("names a golden that is in neither", () => {
    fails(
      machine(),
      /^KubevirtMachineTemplate by-hand\/md0: .*"cozy-public\/talos-worker-ce4c.*gives no catalog. Add it/,
    );
    fails(machine({ source: cloneOf(goldenNamed("v1.13.7")) }), /v1.13.7.*among the 1 that/, { catalog });
  });

  it("tells namespaces apart, and takes the default one from the profile", () => {
    const generic = machine({ source: cloneOf(goldenNamed(), "talos-images") });
    fails([golden(), generic], /talos-images/, { catalog });
    passes(generic, { catalog: { ...catalog, profile: "generic" } });
    fails([golden(), machine({ source: { pvc: { name: goldenNamed() } } })], /"by-hand\/talos-worker/);
  });

  it("refuses a clone through a snapshot or a DataSource", () => {
    fails(machine({ source: { snapshot: { name: "old" } } }), /source.snapshot, which names no golden/);
    const template = machine();
    vmOf(template).dataVolumeTemplates[0].spec = { sourceRef: { kind: "DataSource", name: "talos" } };
    fails(template, /sourceRef, which names no golden/);
  });

  it("judges the disk that the VM boots from, wherever it is listed", () => {
    const template = machine();
    vmOf(template).dataVolumeTemplates.unshift({ metadata: { name: "data" }, spec: { source: { blank: {} } } });
    const volumes = ["data", "system"].map((name) => ({ name, dataVolume: { name } }));
    const disks = [{ name: "data" }, { name: "system", bootOrder: 1 }];
    vmOf(template).template = { spec: { volumes, domain: { devices: { disks } } } };
    fails(template, /neither in this stack/);
  });

  it("fails on a name that is not known, and goes on to the next template", () => {
    fails(
      [machine({ name: "a", source: cloneOf(unknown) }), machine({ name: "b" })],
      [/\/a: .*source.pvc.name is not known/, /\/b: .*neither/],
    );
    fails([golden({ name: unknown }), machine()], /the name of one is not known/);
  });
});
