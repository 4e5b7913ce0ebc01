import assert from "node:assert/strict";
import { clusterApiKinds, kinds, knownKinds } from "../../../../components/base/kubernetes/kinds";
import { isKind } from "../../../../components/base/kubernetes/live-object";
import { manifest, toYaml } from "../../../../components/base/kubernetes/manifest";

describe("a manifest", () => {
  it("keeps the order of its fields, and leaves out what is undefined and empty metadata", () => {
    const made = manifest(
      kinds.Secret,
      { name: "a", labels: {} },
      { type: "Opaque", data: undefined, immutable: true },
    );
    assert.equal(toYaml(made), "apiVersion: v1\nkind: Secret\nmetadata:\n  name: a\ntype: Opaque\nimmutable: true\n");
  });

  it("is of a kind whatever its API version, but not of a namesake in another group", () => {
    assert.ok(isKind(manifest(clusterApiKinds.v1beta1.Cluster, { name: "a" }), knownKinds.Cluster));
    assert.ok(!isKind(clusterApiKinds.v1beta2.Machine, knownKinds.Cluster));
    assert.ok(!isKind({ apiVersion: "postgresql.cnpg.io/v1", kind: "Cluster" }, knownKinds.Cluster));
  });
});
