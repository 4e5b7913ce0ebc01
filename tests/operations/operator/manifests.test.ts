import assert from "node:assert/strict";
import { operatorManifests } from "../../../operations/operator/manifests";

const root = "org/9_Production.with-a-name-that-is-far-too-long";
const fleet = {
  project: "x",
  stacks: [root, `${root}.shard-1`, `${root}.shard-2`],
  configFile: "stacks/config.yaml",
  packDirectory: "policy/packs/invariants",
  packConfig: { catalog: { images: [] } },
};
const settings = {
  namespace: "ops",
  repo: "https://git.example.org/x",
  branch: "main",
  envSecret: "e",
  kubeconfigSecret: "k",
};

describe("the operator's resources", () => {
  const [policy, catalog, ...shards] = operatorManifests(fleet, settings);

  it("have distinct names that the operator accepts", () => {
    const names = [catalog, ...shards].map(({ metadata }) => metadata.name);
    assert.equal(new Set(names).size, 3);
    for (const name of names) assert.match(name, /^[a-z][a-z0-9-]{0,40}[a-z0-9]$/);
  });

  it("put each shard after the catalog, with the catalog's config", () => {
    assert.equal(catalog.spec.prerequisites, undefined);
    for (const { spec } of shards) {
      assert.deepEqual(spec.prerequisites, [{ name: catalog.metadata.name }]);
      assert.equal(spec.envRefs.PULUMI_OPTION_CONFIG_FILE.literal.value, fleet.configFile);
    }
  });

  it("mount the pack's config where Pulumi is told to read it, and never destroy a stack", () => {
    for (const { spec } of [catalog, ...shards]) {
      const { containers, volumes } = spec.workspaceTemplate.spec.podTemplate.spec;
      const volume = volumes.find(({ configMap }) => configMap?.name === policy.metadata.name);
      const { mountPath } = containers[0].volumeMounts.find(({ name }) => name === volume.name);
      const key = spec.envRefs.PULUMI_OPTION_POLICY_PACK_CONFIG.literal.value.replace(`${mountPath}/`, "");
      assert.deepEqual(JSON.parse(policy.data[key]), fleet.packConfig);
      assert.equal(spec.destroyOnFinalize, false);
    }
  });
});
