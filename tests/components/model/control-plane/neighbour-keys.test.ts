import assert from "node:assert/strict";
import { TenantCluster } from "../../../../components";
import { keySecrets } from "../../../../components/base/kubernetes/names";
import { runWithMocks } from "../../../../components/testing";
import { check, platform } from "../../../support/fleets";

describe("a mount of another tenant's keys", () => {
  const acme = { name: "acme", namespace: "shared" };
  const mounting = (secretName) => ({
    controlPlane: { apiServer: { extraVolumes: [{ name: "keys", secret: { secretName } }] } },
  });
  function warnings(keys, namespace = "shared") {
    const { fleet, problems } = check({
      platform,
      tenants: [
        { ...acme, ...keys },
        { name: "bolt", namespace },
      ],
    });
    assert.ok(fleet, "Files that a release took must still load.");
    return problems.filter(({ rule }) => rule === "key-secret").map(({ path, message }) => `${path}: ${message}`);
  }

  it("gets a warning from the loader, for each key Secret and as an OIDC config too", () => {
    for (const secret of keySecrets({ name: "bolt" }))
      assert.match(
        warnings(mounting(secret)).join(),
        /^tenants\[0\].*extraVolumes\[0\]\.secret\.secretName: .*shared\/bolt/,
      );
    const oidc = { mode: "CustomConfig", customConfig: { secretRef: { name: "bolt-ca" } } };
    assert.match(warnings({ oidc }).join(), /secretRef\.name: Secret "bolt-ca" holds the keys of tenant shared\/bolt/);
  });

  it("is not seen in another namespace, or in a name that only looks like a key Secret's", () => {
    assert.deepEqual(warnings(mounting("bolt-ca"), "other"), []);
    assert.deepEqual(warnings(mounting("corporate-ca")), []);
    assert.deepEqual(warnings(mounting("bolt-audit")), []);
  });

  it("gets a warning from a component, of a tenant that only the cluster knows", async () => {
    const live = [{ apiVersion: "cluster.x-k8s.io/v1beta1", kind: "Cluster", metadata: { ...acme, name: "bolt" } }];
    const program = () => void new TenantCluster("acme", { ...acme, ...mounting("bolt-ca"), platform });
    assert.match(
      (await runWithMocks(program, { live })).warnings.join(),
      /"bolt-ca" holds the keys of tenant shared\/bolt/,
    );
    assert.doesNotMatch((await runWithMocks(program)).warnings.join(), /bolt-ca/);
  });
});
