import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { waitFor } from "../../sandbox/wait";
import { eventually } from "../e2e/support/run";

const waits = {
  waitFor: (look, seconds) => waitFor("it", look, seconds),
  eventually: (look, seconds) => eventually(async () => assert.ok(await look(), "Gave up"), seconds),
};

for (const [name, wait] of Object.entries(waits)) {
  describe(name, () => {
    it("looks once more if its time ran out during a look", async () => {
      const { now } = Date;
      let [time, looks] = [now(), 0];
      Date.now = () => time;
      const look = () => ((time += 11), ++looks === 2);
      await wait(look, 0.01).finally(() => (Date.now = now));
      assert.equal(looks, 2);
    });

    it("gives up", () =>
      assert.rejects(
        wait(() => sleep(1, false), 0),
        /Gave up/,
      ));
  });
}
