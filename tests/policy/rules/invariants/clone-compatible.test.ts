import { schematicID } from "../../../support/fleets";
import { rule } from "../../support/engine";
import { golden, machine } from "../../support/hand-written";

describe("policy clone-compatible", () => {
  const { passes, fails } = rule("clone-compatible");
  const catalog = { images: [{ schematicID, version: "v1.13.6" }] };
  const local = machine({ storageClass: "local" });
  const groups = (text) => golden({ annotations: { "talos-fleet/clone-compatible": text } });

  it("passes the same class, the default class, and classes declared compatible", () => {
    passes([golden(), machine(), machine({ storageClass: null })]);
    passes([groups('[["local", "replicated"]]'), local]);
    passes(local, { catalog: { ...catalog, cloneCompatible: [["replicated", "local"]] } });
  });

  it("shows both classes", () => {
    fails([golden(), local], /"local" differs from its golden's "replicated".*cloneCompatible/);
    fails(local, /"local" differs/, { catalog });
    fails([groups('[["local", "a"], ["replicated", "b"]]'), local], /"local" differs/);
  });

  it("refuses an annotation that it cannot read", () => {
    fails([groups("local,replicated"), local], /clone-compatible of DataVolume .* cannot be read/);
  });
});
