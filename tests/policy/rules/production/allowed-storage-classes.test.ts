import { only, poolFleet, render } from "../../../support/fleets";
import { rule } from "../../support/engine";
import { golden, machine, proxmoxMachine, tenant } from "../../support/hand-written";

describe("policy allowed-storage-classes", () => {
  const { passes, fails } = rule("allowed-storage-classes");
  const settings = { allowed: ["replicated"] };

  it("passes a listed class, Proxmox, other DataVolumes, and anything without a list", () => {
    passes(
      [...tenant(), proxmoxMachine(), golden({ name: "x", url: "https://example.org/x", storageClass: "local" })],
      settings,
    );
    passes(machine({ storageClass: "local" }));
  });

  it("refuses another class, or none", () => {
    fails(golden({ storageClass: "local" }), /"local" is not allowed. Use "replicated"/, settings);
    fails(machine({ storageClass: null }), /names no StorageClass/, settings);
    const disks = [{ name: "data", size: "10Gi", storageClass: "local" }];
    fails(only(render(poolFleet({ disks })), "KubevirtMachineTemplate"), /"local" is not allowed/, settings);
  });
});
