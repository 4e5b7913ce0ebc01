import assert from "node:assert/strict";
import { airGap, combinations } from "../../components/model/substrate/samples";
import { golden, poolFleet, render } from "../../support/fleets";
import { deploy, liveWith, planBetween } from "./support/simulate";

const GiB = 2 ** 30;

for (const { title, clusterApiVersion, fleet } of combinations) {
  describe(`a plan on ${title}`, () => {
    const pool = { resources: { cpu: 2, memory: "4Gi" }, maxSurge: 2 };
    const larger = { ...pool, resources: { cpu: 2, memory: "8Gi" } };
    const moved = { clusterApiVersion: clusterApiVersion === "v1beta1" ? "v1beta2" : "v1beta1" };

    /** What becomes of a pool of three workers. */
    function effectOf(after) {
      const before = render(fleet({ pool }));
      return planBetween(before, render(fleet(after)), liveWith(before, 3)).tenants[0].pools[0];
    }

    it("names the cause of a roll, its workers, and the room that it needs", () => {
      const { action, causes, vms, extra } = effectOf({ pool: larger });
      assert.deepEqual([action, vms.count], ["rolled", 3]);
      assert.deepEqual(
        causes.find(({ field }) => field === "resources.memory"),
        { field: "resources.memory", from: "4Gi", to: "8Gi" },
      );
      // At the end of the roll, three new workers run beside two old ones.
      assert.deepEqual([extra.vms, extra.cores, extra.memory], [2, 4, (3 * 8 + 2 * 4 - 3 * 4) * GiB]);
    });

    it("replaces no worker for the other API version, and is not misled by it", () => {
      const { action, causes, vms } = effectOf({ pool, platform: moved });
      assert.deepEqual([action, causes, vms], ["changed", [], undefined]);
      const summary = ({ causes, vms, extra }) => ({ causes, vms, extra });
      assert.deepEqual(summary(effectOf({ pool: larger, platform: moved })), summary(effectOf({ pool: larger })));
    });

    it("says that an air gap replaces every worker", () => {
      const { causes, vms } = effectOf({ pool, platform: { airGap } });
      assert.equal(vms.count, 3);
      assert.equal(
        causes.find(({ field }) => field === "kubeletRepository").to,
        `${airGap.registry}/ghcr.io/siderolabs/kubelet`,
      );
    });
  });
}

describe("a plan that puts a live fleet behind an air gap", () => {
  it("moves a pool to the golden's next revision once the pool is stamped again", () => {
    const before = deploy(poolFleet({}, { catalog: { images: [golden()] } }));
    const rest = { platform: { airGap }, catalog: { images: [golden("v1.13.6", { revision: 2 })] } };
    assert.equal(deploy(poolFleet({}, rest), before).errors[0].rule, "golden-in-catalog");
    const { goldens, totals } = planBetween(
      before.objects,
      deploy(poolFleet({ defaultsGeneration: 2 }, rest), before).objects,
    );
    assert.deepEqual([goldens.map(({ action }) => action).sort(), totals.pools.rolled], [["created", "dropped"], 1]);
  });
});
