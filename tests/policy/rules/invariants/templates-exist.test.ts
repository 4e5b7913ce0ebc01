import { asPatch, rule, takenOver, unknown } from "../../support/engine";
import { config, deployment, machine, proxmoxMachine, tenant } from "../../support/hand-written";

describe("policy templates-exist", () => {
  const { passes, fails } = rule("templates-exist");

  it("passes plain templates, Patches and those taken over, on both substrates and API versions", () => {
    passes(tenant());
    passes([asPatch(machine()), asPatch(config()), deployment({ api: "v1beta2" })]);
    passes([takenOver(proxmoxMachine()), takenOver(config()), deployment({ machineKind: "ProxmoxMachineTemplate" })]);
  });

  it("passes a Patch of a MachineDeployment that leaves its references alone", () => {
    passes(takenOver(deployment()));
  });

  it("names each template that is missing", () => {
    fails(deployment(), [
      /infrastructureRef names the "KubevirtMachineTemplate" "md0"/,
      /configRef names the "TalosConfigTemplate" "md0"/,
    ]);
    fails(tenant({ machine: proxmoxMachine() }), /"KubevirtMachineTemplate" "md0"/);
    fails(tenant({ deployment: deployment({ configName: null }) }), /configRef names no template/);
  });

  it("does not take a template in another namespace", () => {
    const elsewhere = config();
    elsewhere.metadata.namespace = "other";
    fails(tenant({ config: elsewhere }), /TalosConfigTemplate/);
  });

  it("does not pass a reference that is not known", () => {
    fails(tenant({ deployment: deployment({ machineName: unknown }) }), /infrastructureRef.name is not known/);
  });
});
