import assert from "node:assert/strict";
import { withSignerRevision } from "../../../components/resources/signer-renewal";
import { fleetOf, only, render } from "../../support/fleets";

describe("withSignerRevision", () => {
  const plane = only(render(fleetOf({ tokens: { talosGeneration: 2 } })), "KamajiControlPlane");

  it("leaves a control plane alone until its certificate has been renewed", () => {
    for (const revision of [0, 1]) assert.deepEqual(withSignerRevision(plane, revision), plane);
  });

  it("adds the revision beside what the pods already have", () => {
    const { labels, annotations } = plane.spec.deployment.podAdditionalMetadata;
    assert.deepEqual(withSignerRevision(plane, 3).spec.deployment.podAdditionalMetadata, {
      labels,
      annotations: { ...annotations, "talos-fleet/signer-revision": "3" },
    });
  });
});
