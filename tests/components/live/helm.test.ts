import assert from "node:assert/strict";
import { activeReleaseProblem, fluxKeys, helmKeys } from "../../../components/live/helm";

describe("activeReleaseProblem", () => {
  const acme = { name: "acme", namespace: "a" };
  const annotations = { [helmKeys.name]: "acme", [helmKeys.namespace]: "a" };
  const problemWith = (metadata, releases) =>
    activeReleaseProblem(
      { get: async ({ kind }, { name }) => (kind === "HelmRelease" ? releases[name] : { metadata }) },
      acme,
    );

  it("holds a tenant until its release is suspended or gone", async () => {
    assert.match(await problemWith({ annotations }, { acme: {} }), /talos-fleet adopt a\/acme/);
    assert.equal(await problemWith({ annotations }, { acme: { spec: { suspend: true } } }), undefined);
    assert.equal(await problemWith({ annotations }, {}), undefined);
  });

  it("goes by the marks on the tenant's objects, and not by names", async () => {
    assert.equal(await problemWith({}, { acme: {} }), undefined);
    const labels = { [fluxKeys.name]: "clusters" };
    assert.match(await problemWith({ annotations, labels }, { clusters: {} }), /HelmRelease a\/clusters still manages/);
  });
});
