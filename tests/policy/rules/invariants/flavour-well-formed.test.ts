import { goldenNamed, otherSchematicID } from "../../../support/fleets";
import { rule, unknown } from "../../support/engine";
import { cloneOf, config, configText, golden, imageUrl, installer, machine, tenant } from "../../support/hand-written";

describe("policy flavour-well-formed", () => {
  const { passes, fails } = rule("flavour-well-formed");

  it("passes pre-releases, revisions, arm64 and a pinned installer", () => {
    passes([
      ...tenant(),
      golden({
        name: `${goldenNamed("v1.14.0-rc.1")}-arm64-r2`,
        url: imageUrl("v1.14.0-rc.1").replace("amd64", "arm64"),
      }),
      config({ data: configText({ installerImage: `${installer()}@sha256:${"a".repeat(64)}` }) }),
    ]);
  });

  it("leaves other DataVolumes alone", () => {
    passes(golden({ name: "ubuntu", url: "https://example.org/ubuntu.img" }));
  });

  it("says where a malformed version or schematic is", () => {
    fails(golden({ name: "g", url: imageUrl("1.13") }), /In the import URL, "1.13" is not a Talos version/);
    fails(machine({ source: { http: { url: imageUrl("v1.13.6", "CE4C") } } }), /"CE4C" is not a schematic ID/);
    fails(machine({ source: cloneOf(goldenNamed("latest")) }), /In the golden's name, "latest"/);
    fails(
      config({ data: configText({ installerImage: "ghcr.io/siderolabs/installer:v1.13.6" }) }),
      /In the installer image, "installer" is not a schematic/,
    );
    fails(
      config({ data: unknown, facts: { installerImage: installer("latest") } }),
      /In the installer image, "latest"/,
    );
  });

  it("refuses a golden that imports something other than it says", () => {
    fails(golden({ url: imageUrl("v1.12.0") }), /import URL says Talos "v1.12.0".* name says Talos "v1.13.6"/);
    const annotations = {
      "talos-fleet/flavour": JSON.stringify({ schematicID: otherSchematicID, version: "v1.13.6" }),
    };
    fails(golden({ annotations }), /annotation talos-fleet\/flavour says .*"3765/);
  });
});
