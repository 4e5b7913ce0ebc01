import { schematicID } from "../../../support/fleets";
import { rule, unknown } from "../../support/engine";
import { golden, machine, proxmoxMachine, vmOf } from "../../support/hand-written";

describe("policy disk-fits-golden", () => {
  const { passes, fails } = rule("disk-fits-golden");
  const catalog = { images: [{ schematicID, version: "v1.13.6" }] };

  it("passes a disk of the golden's size in any spelling, or of no size", () => {
    passes([golden(), machine({ size: "6144Mi" }), machine({ size: null }), proxmoxMachine()]);
  });

  it("shows both sizes", () => {
    fails([golden(), machine({ size: "6G" })], /6G is less than its golden's 6Gi.* at least 10Gi/);
    fails(machine(), /20Gi is less than its golden's 30Gi/, { catalog: { ...catalog, storage: "30Gi" } });
  });

  it("believes the stack's golden over the policy config's", () => {
    fails([golden({ size: "40Gi" }), machine()], /golden's 40Gi/, { catalog });
  });

  it("reads the older pvc form", () => {
    const template = machine({ size: "1Gi" });
    const [disk] = vmOf(template).dataVolumeTemplates;
    disk.spec = { source: disk.spec.source, pvc: disk.spec.storage };
    fails([golden(), template], /1Gi is less/);
  });

  it("does not pass what it cannot compare", () => {
    fails(machine(), /golden is not in this stack/);
    fails([golden({ size: unknown }), machine()], /storage of DataVolume cozy-public\/.* is not known/);
    fails([golden(), machine({ size: "big" })], /"big", which is not a size/);
  });
});
