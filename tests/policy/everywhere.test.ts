import assert from "node:assert/strict";
import { airGapHosts } from "../../components/model/platform/air-gap";
import { combinations, everyAddon, proxmoxPool } from "../components/model/substrate/samples";
import { only, otherSchematicID, render } from "../support/fleets";
import { runPack } from "./support/engine";

const broken = (pack, objects, config = {}) => Object.keys(runPack(pack, objects, config)).sort();

/** Names that only the setting itself shows to be the fleet's own. */
const airGap = {
  registry: "registry.acme.org:5000/fleet",
  imageFactoryURL: "https://factory.acme.org",
  timeServers: ["ntp.acme.org"],
};

for (const { title, profile, substrate, fleet } of combinations) {
  describe(`the policy packs on ${title}`, () => {
    const connected = { "air-gap": { allowedHosts: ["*.io", "*.dev", "*.com"] } };

    it("pass a sound fleet", () => {
      const objects = render(fleet());
      assert.deepEqual([runPack("invariants", objects), runPack("production", objects, connected)], [{}, {}]);
    });

    it("follow a pool to its templates and its control plane", () => {
      const ahead = render(fleet());
      only(ahead, "KamajiControlPlane").spec.version = "v1.33.1";
      Object.assign(only(ahead, "MachineDeployment").spec, { replicas: 2 }).template.spec.version = "v1.34.1";
      assert.deepEqual(broken("invariants", ahead), ["kubelet-matches-pool", "no-replicas", "version-skew"]);

      for (const ending of ["MachineTemplate", "ConfigTemplate"]) {
        const rest = render(fleet()).filter(({ kind }) => !kind.endsWith(ending));
        assert.deepEqual(broken("invariants", rest), ["templates-exist"], ending);
      }
    });

    it("read the health check, the control plane and the Talos flavour", () => {
      const objects = render(fleet({ pool: { maxReplicas: 1 }, tenant: { controlPlane: { replicas: 1 } } }));
      const strict = {
        ...connected,
        "allowed-schematics": { allowed: [otherSchematicID] },
        "allowed-talos-versions": { allowed: ["v1.12"] },
      };
      // Without the golden, only the pool states a flavour.
      assert.deepEqual(
        broken(
          "production",
          objects.filter(({ kind }) => kind !== "DataVolume"),
          strict,
        ),
        ["allowed-schematics", "allowed-talos-versions", "control-plane-replicas", "pool-can-heal"],
      );
    });

    it("prove an air gap with every addon on, and find the public hosts without the setting", () => {
      // It has its own mirrors, a Talos that reads them in the older form and, on KubeVirt, a disk to import.
      const older = {
        version: "v1.33",
        talos: { version: "v1.11.6", registryMirrors: {} },
        ...(substrate === "proxmox" ? proxmoxPool() : { osImage: { factory: {} } }),
      };
      const tenant = { addons: everyAddon(profile, substrate), nodeGroups: { older } };
      const config = { "air-gap": { allowedHosts: airGapHosts(airGap) } };
      const found = (platform) => runPack("production", render(fleet({ tenant, platform })), config, "air-gap");

      assert.deepEqual(found({ airGap }), {});
      assert.deepEqual(runPack("invariants", render(fleet({ tenant, platform: { airGap } }))), {});
      const without = found({})["air-gap"].join("\n");
      for (const host of ["ghcr.io", "docker.io", "registry.k8s.io", "factory.talos.dev", "time.cloudflare.com"]) {
        assert.ok(without.includes(`"${host}" is public`), host);
      }
      assert.equal(without.includes('"helm.cilium.io" is public'), profile === "generic");
    });
  });
}
