import assert from "node:assert/strict";
import { isDeepStrictEqual } from "node:util";
import { awakeBoundsOf, awakeSizeOf } from "../../../../components/model/cluster/hibernation";
import { proxmox } from "../../../operations/plan/support/inputs";
import { baseFleet, edited } from "../../../operations/plan/support/edits";
import { only, render } from "../../../support/fleets";

describe("a hibernated tenant's objects", () => {
  const cases = { cozystack: {}, generic: { "platform.profile": "generic" }, Proxmox: proxmox };
  for (const [title, given] of Object.entries(cases)) {
    it(`are the same ones on ${title}, with nothing that runs and the same templates and secrets`, () => {
      const fleet = edited(baseFleet(), { ...given, "pool.minReplicas": 2, "pool.maxReplicas": 4 });
      const [awake, asleep] = [fleet, edited(fleet, { "tenant.hibernated": true })].map(render);
      const addresses = (objects) => objects.map(({ kind, metadata }) => `${kind} ${metadata.name}`);
      assert.deepEqual(addresses(asleep), addresses(awake));
      const changed = asleep.filter((object, i) => !isDeepStrictEqual(object, awake[i]));
      const kinds = new Set(changed.map(({ kind }) => kind));
      kinds.delete("WorkloadMonitor");
      assert.deepEqual([...kinds].sort(), ["Deployment", "HelmRelease", "KamajiControlPlane", "MachineDeployment"]);
      for (const { kind, spec } of changed)
        assert.ok(!spec.replicas && !spec.minReplicas && (kind !== "HelmRelease" || spec.suspend), kind);

      const [before, after] = [awake, asleep].map((objects) => only(objects, "MachineDeployment", "acme-md0"));
      assert.deepEqual([after.spec, awakeBoundsOf(after)], [before.spec, { minReplicas: 2, maxReplicas: 4 }]);
    });
  }

  it("take no size from an annotation that holds none", () => {
    for (const text of ["", "null", "3", '{"replicas":2}', '{"minReplicas":0,"maxReplicas":3,"replicas":-1}'])
      assert.equal(awakeSizeOf({ metadata: { annotations: { "talos-fleet/awake-size": text } } }), undefined, text);
  });
});
