import { otherSchematicID, schematicID } from "../../../support/fleets";
import { rule } from "../../support/engine";
import { tenant } from "../../support/hand-written";

describe("policy allowed-schematics", () => {
  const { passes, fails } = rule("allowed-schematics");

  it("passes a listed schematic, and anything without a list", () => {
    passes(tenant(), { allowed: [otherSchematicID, schematicID] });
    passes(tenant());
  });

  it("names the golden, the disk and the installer that use another", () => {
    fails(
      tenant(),
      [/^DataVolume .*"ce4c\w+" is not allowed. Use "3765/, /^KubevirtMachineTemplate/, /^TalosConfigTemplate/],
      { allowed: [otherSchematicID] },
    );
  });
});
