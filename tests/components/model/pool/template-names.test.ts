import assert from "node:assert/strict";
import fc from "fast-check";
import { sha256 } from "../../../../components/base/values/canonical";
import { golden, only, otherSchematicID, poolFleet, render } from "../../../support/fleets";

const templatesOf = (fleet) =>
  ["KubevirtMachineTemplate", "TalosConfigTemplate"].map((kind) => only(render(fleet), kind));

const registries = {
  mirrors: { "docker.io": { endpoints: ["https://mirror.example.test/v2/hub"], overridePath: true } },
  config: { "mirror.example.test": { tls: { insecureSkipVerify: true } } },
};

const fleets = {
  defaults: poolFleet(),
  clone: poolFleet({ instanceType: "u1.large", roles: ["ingress-nginx"] }, { catalog: {} }),
  gpu: poolFleet({ instanceType: "u1.2xlarge", diskSize: "100G", gpus: [{ name: "nvidia.com/AD102GL_L40S" }] }),
  sized: poolFleet({
    resources: { cpu: 6, memory: "1500Mi" },
    podCpuLimit: "7.5",
    logSerialConsole: true,
    kubelet: { kubeReservedCpu: "0.3", evictionHardMemory: "200Mi", evictionSoftMemory: "0.5Gi" },
  }),
  mirrored: poolFleet({}, { platform: { registries, resolver: "10.96.0.53" } }),
  "older Talos": poolFleet(
    { talos: { version: "v1.11.6", schematicID: otherSchematicID } },
    { platform: { registries } },
    { version: "v1.33" },
  ),
  spread: poolFleet(
    {},
    {
      platform: {
        topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", whenUnsatisfiable: "DoNotSchedule" }],
      },
    },
  ),
  "later generations": poolFleet({}, {}, { credentialsGeneration: 2, tokens: { bootstrapGeneration: 3 } }),
  generic: poolFleet({}, { platform: { profile: "generic" }, catalog: {} }),
};

/** The two names, and a digest of the machine config's exact text. */
const pinned = {
  defaults: ["acme-md0-8a9771c8a4", "acme-md0-fa44d049fc", "c75ba8d5bf"],
  clone: ["acme-md0-124344e865", "acme-md0-a87ce11257", "2203a97ee9"],
  gpu: ["acme-md0-6760154cbd", "acme-md0-c540b61b1a", "fa82801772"],
  sized: ["acme-md0-1fc9a2621c", "acme-md0-3d920afd1a", "f772416150"],
  mirrored: ["acme-md0-8a9771c8a4", "acme-md0-6dcad6075a", "82536f3296"],
  "older Talos": ["acme-md0-c770b0f532", "acme-md0-7e00065686", "2f203c5f13"],
  spread: ["acme-md0-133bffae4f", "acme-md0-fa44d049fc", "c75ba8d5bf"],
  "later generations": ["acme-md0-8a9771c8a4", "acme-md0-ed6a0ad08e", "c75ba8d5bf"],
  generic: ["acme-md0-2ecb21f43d", "acme-md0-3354b3ea26", "3b204073b1"],
};

describe("template names", () => {
  for (const [name, fleet] of Object.entries(fleets)) {
    it(`of the ${name} pool are those that users' clusters hold`, () => {
      const [machine, config] = templatesOf(fleet);
      assert.deepEqual(
        [machine.metadata.name, config.metadata.name, sha256(config.spec.template.spec.data).slice(0, 10)],
        pinned[name],
        "Do not update these values. A new name replaces every worker of every such pool as soon as its users upgrade " +
          "this library, and new text under an old name is rejected by the immutable template, which fails their " +
          "updates. Make the change opt-in, so that a pool which does not ask for it gets exactly what it had.",
      );
    });
  }

  it("and specs do not depend on key order or spelling", () => {
    const spellings = fc.record({
      diskSize: fc.constantFrom("20Gi", "20480Mi", 21474836480),
      resources: fc.record({ cpu: fc.constantFrom(2, "2", "2000m"), memory: fc.constantFrom("4Gi", "4096Mi") }),
      podCpuRequest: fc.constantFrom(0.5, "500m"),
      roles: fc.constantFrom(["a", "b"], ["b", "a"]),
      version: fc.constantFrom("v1.35", "1.35", "v1.35.6", ""),
      kubelet: fc.record({
        evictionHardMemory: fc.constantFrom("7%", "7.0%", ""),
        kubeReservedCpu: fc.constantFrom("100m", 0.1),
      }),
      talos: fc.record({ imageFactoryURL: fc.constantFrom("https://factory.talos.dev/", "") }),
    });
    const shuffled = spellings.chain((pool) =>
      fc.shuffledSubarray(Object.entries(pool), { minLength: 7 }).map(Object.fromEntries),
    );
    const all = fc.sample(shuffled, { seed: 3, numRuns: 40 }).map((pool) => templatesOf(poolFleet(pool)));
    for (const templates of all) assert.deepEqual(templates, all[0]);
  });

  it("change for the template that an input feeds, and the MachineDeployment follows", () => {
    const names = (pool) => {
      const objects = render(poolFleet(pool, { catalog: { images: [golden(), golden("v1.13.5")] } }));
      const { infrastructureRef, bootstrap } = only(objects, "MachineDeployment").spec.template.spec;
      assert.equal(infrastructureRef.name, only(objects, "KubevirtMachineTemplate").metadata.name);
      assert.equal(bootstrap.configRef.name, only(objects, "TalosConfigTemplate").metadata.name);
      return [infrastructureRef.name, bootstrap.configRef.name];
    };
    const changed = (pool) => names(pool).map((name, i) => name !== names({})[i]);
    assert.deepEqual(changed({ diskSize: "21Gi" }), [true, false]);
    assert.deepEqual(changed({ kernelModules: [{ name: "zfs" }] }), [false, true]);
    assert.deepEqual(changed({ gpus: [{ name: "amd.com/mi300" }] }), [true, true]);
    assert.deepEqual(changed({ osImage: { builtin: { version: "v1.13.5" } } }), [true, true]);
    assert.deepEqual(changed({ minReplicas: 4, maxUnhealthy: 1, drainTimeout: "5m", maxSurge: 2 }), [false, false]);
    assert.deepEqual(changed({ maxUnavailable: 0 }), [false, false]);
  });
});
