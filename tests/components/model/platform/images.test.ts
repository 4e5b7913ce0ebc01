import assert from "node:assert/strict";
import { mirrorList } from "../../../../operations/mirror/list";
import { fleetOf, only, render, resolved } from "../../../support/fleets";
import { generic } from "../substrate/samples";

describe("the stock autoscaler", () => {
  const imageOf = (fleet) =>
    only(render(fleet), "Deployment", "acme-cluster-autoscaler").spec.template.spec.containers[0].image;

  it("is the newest that the tenant's Kubernetes version can run, and is listed for mirroring", () => {
    for (const platform of [generic, { clusterApiVersion: "v1beta2" }]) {
      for (const [version, tag] of Object.entries({ "v1.33": "v1.34.3", "v1.34": "v1.35.2", "v1.35.1": "v1.35.2" })) {
        const fleet = fleetOf({ version }, { platform });
        const image = `registry.k8s.io/autoscaling/cluster-autoscaler:${tag}`;
        assert.equal(imageOf(fleet), image);
        const listed = mirrorList(resolved(fleet)).items.map(({ source }) => source);
        assert.deepEqual(
          listed.filter((source) => source.includes("cluster-autoscaler")),
          [image],
        );
      }
    }
  });
});
