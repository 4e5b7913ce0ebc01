import { otherSchematicID, schematicID } from "../../../support/fleets";
import { rule, takenOver, unknown } from "../../support/engine";
import {
  config,
  configText,
  deployment,
  golden,
  imageUrl,
  installer,
  machine,
  proxmoxMachine,
  tenant,
} from "../../support/hand-written";

describe("policy installer-matches-disk", () => {
  const { passes, fails } = rule("installer-matches-disk");
  const catalog = { images: [{ schematicID, version: "v1.13.6" }] };

  it("passes the same flavour from a golden, the policy config or an import", () => {
    passes(tenant());
    passes(tenant({ golden: null }), { catalog });
    passes(tenant({ machine: machine({ source: { http: { url: imageUrl() } } }) }));
  });

  it("passes a pool with no boot disk to judge", () => {
    const other = config({ data: configText({ installerImage: installer("v1.12.0") }) });
    passes([proxmoxMachine(), other, deployment({ machineKind: "ProxmoxMachineTemplate" })]);
    passes([takenOver(machine()), takenOver(config({ facts: {} })), deployment()]);
  });

  it("shows both flavours when the version or the schematic differs, in either API version", () => {
    for (const api of ["v1beta1", "v1beta2"]) {
      const using = (installerImage) =>
        tenant({ config: config({ data: configText({ installerImage }) }), deployment: deployment({ api }) });
      fails(using(installer("v1.13.5")), /installer is Talos "v1.13.5".* boot disk is Talos "v1.13.6"/);
      fails(using(installer("v1.13.6", otherSchematicID)), /schematic "3765.* schematic "ce4c/);
    }
  });

  it("judges the annotation while the text is not known, and both after that", () => {
    const wrong = { installerImage: installer("v1.13.5") };
    passes(tenant({ config: config({ data: unknown, facts: {} }) }));
    fails(tenant({ config: config({ data: unknown, facts: wrong }) }), /v1.13.5/);
    fails(tenant({ config: config({ facts: wrong }) }), /v1.13.5/);
    fails(tenant({ config: config({ data: configText(wrong), facts: {} }) }), /v1.13.5/);
    fails(tenant({ config: config({ data: unknown }) }), /no annotation talos-fleet\/config-facts/);
  });

  it("believes what a golden imports over what it is called", () => {
    fails(tenant({ golden: golden({ url: imageUrl("v1.12.0") }) }), /boot disk is Talos "v1.12.0"/);
  });

  it("asks for the flavour of a disk from a plain file server", () => {
    const source = { http: { url: "https://files.example.org/talos.raw" } };
    fails(tenant({ machine: machine({ source }) }), /Nothing says which Talos/);
    const annotations = { "talos-fleet/flavour": JSON.stringify({ schematicID, version: "v1.13.6" }) };
    passes(tenant({ machine: machine({ source, annotations }) }));
  });
});
