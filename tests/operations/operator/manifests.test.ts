import assert from "node:assert/strict";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { operatorManifests } from "../../../operations/operator/manifests";
import { PULUMI_VERSION } from "../../../sandbox/tools/go";
import { projectRoot } from "../../support/shared-data";

const root = "org/9_Production.with-a-name-that-is-far-too-long";
const fleet = {
  project: "x",
  stacks: [root, `${root}.shard-1`, `${root}.shard-2`],
  tenantCounts: [0, 10, 50],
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

  const workspaces = (more = {}) =>
    operatorManifests(fleet, { ...settings, ...more })
      .slice(1)
      .map(({ spec }) => spec.workspaceTemplate.spec);

  it("ask for memory by the number of tenants, and set no limit that would kill an update", () => {
    assert.deepEqual(
      workspaces().map(({ resources }) => resources),
      ["1024Mi", "1664Mi", "4224Mi"].map((memory) => ({ requests: { cpu: "1", memory } })),
    );
    for (const { resources } of workspaces({ cpu: "500m", memory: "3Gi" }))
      assert.deepEqual(resources, { requests: { cpu: "500m", memory: "3Gi" } });
  });

  it("run the Pulumi that the tests run, unless given an image", () => {
    for (const { image } of workspaces()) assert.equal(image, `pulumi/pulumi:${PULUMI_VERSION}-nonroot`);
    for (const { image } of workspaces({ image: "mirror.example.org/pulumi:1" }))
      assert.equal(image, "mirror.example.org/pulumi:1");
  });

  it("free their own stack when their container starts, and rely on no field that the operator ignores", () => {
    for (const { spec } of [catalog, ...shards]) {
      assert.ok(!("retryOnUpdateConflict" in spec));
      const [{ lifecycle }] = spec.workspaceTemplate.spec.podTemplate.spec.containers;
      assert.equal(lifecycle.postStart.exec.command.at(-1), spec.stack);
    }
  });

  it("can run this checkout, whose program exists before anything is built", () => {
    const { main } = load(readFileSync(join(projectRoot, "Pulumi.yaml"), "utf8"));
    assert.doesNotMatch(main, /^(\.\/)?(dist|node_modules)\//);
    assert.ok(existsSync(join(projectRoot, main)));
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
