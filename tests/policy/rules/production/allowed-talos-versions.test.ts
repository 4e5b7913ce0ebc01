import { rule, unknown } from "../../support/engine";
import { config, installer, tenant } from "../../support/hand-written";

describe("policy allowed-talos-versions", () => {
  const { passes, fails } = rule("allowed-talos-versions");

  it("passes a listed patch or minor, and anything without a list", () => {
    passes(tenant(), { allowed: ["v1.13.6"] });
    passes(tenant(), { allowed: ["v1.13"] });
    passes(tenant());
  });

  it("names the golden, the disk and the installer that use another", () => {
    fails(
      tenant(),
      [
        /^DataVolume .*"v1.13.6" is not allowed. Use "v1.12" or "v1.13.5"/,
        /^KubevirtMachineTemplate/,
        /^TalosConfigTemplate/,
      ],
      { allowed: ["v1.12", "v1.13.5"] },
    );
  });

  it("does not let a minor cover its pre-releases", () => {
    fails(config({ data: unknown, facts: { installerImage: installer("v1.14.0-rc.1") } }), /"v1.14.0-rc.1"/, {
      allowed: ["v1.14"],
    });
  });
});
