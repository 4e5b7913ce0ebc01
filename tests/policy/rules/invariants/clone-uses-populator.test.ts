import { asPatch, rule, unknown } from "../../support/engine";
import { golden, imageUrl, machine, tenant } from "../../support/hand-written";

describe("policy clone-uses-populator", () => {
  const { passes, fails } = rule("clone-uses-populator");
  const populator = (value) => ({ "cdi.kubevirt.io/storage.usePopulator": value });

  it("passes a clone that leaves populators on, and an import that turns them off", () => {
    passes([
      ...tenant(),
      golden({ annotations: populator("true") }),
      machine({ source: { http: { url: imageUrl() } }, annotations: populator("false") }),
    ]);
  });

  it("refuses turning them off at either end of a clone", () => {
    fails(machine({ annotations: populator("false") }), /The clone has .*usePopulator: "false". Remove it/);
    fails(asPatch(golden({ annotations: populator("False") })), /The golden has .*"False"/);
    fails(machine({ annotations: populator(unknown) }), /is not known/);
  });
});
