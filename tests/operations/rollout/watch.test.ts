import assert from "node:assert/strict";
import { hasOldWorkers } from "../../../operations/rollout/health";
import { watchWave } from "../../../cli/rollout/watch";
import { ClusterError } from "../../../components/live/errors";

const waiting = { waiting: ["a pool"] };
const unanswered = () => {
  throw new ClusterError("No answer.");
};

/** Watches on a clock of its own, with a soak of 600 s. `at` says what is seen at each second. */
async function watch(at) {
  let time = 0;
  const look = async (proven) => ({ broken: [], waiting: [], machines: [], ...at(time, proven) });
  const watcher = { look, now: () => time, sleep: async (seconds) => void (time += seconds), say: () => undefined };
  const problems = await watchWave(watcher, { soak: 600, patience: 1200 });
  return { problems, minutes: Math.floor(time / 60) };
}

describe("watching a wave", () => {
  it("starts the soak only once the pools have finished", async () =>
    assert.deepEqual(await watch((time) => time < 300 && waiting), { problems: [], minutes: 15 }));

  it("lets a scale-up delay the end of the soak without starting it again", async () =>
    assert.equal((await watch((time) => time > 500 && time < 720 && waiting)).minutes, 12));

  it("gives an error two minutes to clear, as it does after a remedy", async () => {
    const broken = [{ tenant: "a/b", link: "machine", message: "m-1 has not started.", remedy: "Look." }];
    assert.deepEqual((await watch((time) => time < 60 && { broken })).problems, []);
    const { problems, minutes } = await watch(() => ({ broken }));
    assert.deepEqual([problems.length, minutes], [1, 2]);
  });

  it("halts when a worker fails during the soak", async () => {
    const broken = [{ tenant: "a/b", pool: "md0", link: "node", message: "m-1 is not ready.", remedy: "Look." }];
    const { problems } = await watch((time, proven) =>
      time > 500 && time < 530 && proven.has("m-1") ? { broken } : { machines: ["m-1"] },
    );
    assert.deepEqual(
      problems.map(({ subject, message }) => [subject, message]),
      [["a/b pool md0", "m-1 is not ready.\nLook."]],
    );
  });

  it("outlasts a short outage and soaks again after it, but gives up on a long one", async () => {
    assert.equal((await watch((time) => time > 300 && time < 900 && unanswered())).minutes, 25);
    await assert.rejects(watch(unanswered), /No answer/);
  });

  it("does not take a pool for finished while an old MachineSet has workers", () => {
    const template = (version) => ({ spec: { version } });
    const deployment = { metadata: { name: "md0" }, spec: { template: template("v1.35.6") } };
    const set = (version, replicas, pool = "md0") => ({
      metadata: { labels: { "cluster.x-k8s.io/deployment-name": pool } },
      spec: { replicas: 0, template: template(version) },
      status: { replicas },
    });
    assert.equal(hasOldWorkers(deployment, [set("v1.34.9", 1)]), true);
    assert.equal(hasOldWorkers(deployment, [set("v1.34.9", 0), set("v1.35.6", 2), set("v1.34.9", 1, "md1")]), false);
  });
});
