import assert from "node:assert/strict";
import { ClusterError } from "../../../components/live/errors";
import { LiveView } from "../../../components/live/view";
import { hasOldWorkers } from "../../../operations/rollout/health";
import { watchWave } from "../../../operations/rollout/watch";
import { MemoryCluster } from "../../support/memory-cluster";

const waiting = { waiting: ["a pool"] };
const unanswered = () => {
  throw new ClusterError("No answer.");
};

/** Watches on a clock of its own, with a soak of 600 s. `at` says what is seen at each second. */
async function watch(at) {
  let time = 0;
  const look = async (proven) => ({ broken: [], waiting: [], addons: [], workers: {}, ...at(time, proven) });
  const watcher = {
    look,
    now: () => time * 1000,
    save: async () => undefined,
    sleep: async (seconds) => void (time += seconds),
    say: () => undefined,
  };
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
      time > 500 && time < 530 && proven.has("m-1") ? { broken } : { workers: { "m-1": { tenant: "a/b" } } },
    );
    assert.deepEqual(
      problems.map(({ tenant, part, subject, message }) => [tenant, part, subject, message]),
      [["a/b", "pool md0", "a/b pool md0", "m-1 is not ready.\nLook."]],
    );
  });

  it("starts the soak again if a worker was unready between two looks, or if a tenant's were all replaced", async () => {
    const worker = (readySince = "early") => ({ tenant: "a/b", readySince });
    const minutes = async (later) =>
      (await watch((time) => ({ workers: time < 300 ? { a: worker(), b: worker() } : later }))).minutes;
    assert.equal(await minutes({ a: worker("late"), b: worker() }), 15);
    assert.equal(await minutes({ c: worker(), d: worker() }), 15);
    // The autoscaler does these.
    assert.equal(await minutes({ a: worker(), c: worker() }), 10);
    assert.equal(await minutes({}), 10);
  });

  it("waits for an addon once the workers are there, and halts if it outlasts the patience or fails in the soak", async () => {
    const finding = { tenant: "a/b", link: "addon", message: "It is not ready.", remedy: "Look." };
    const addon = (failed) => ({ addons: [{ title: "HelmRelease a/b", failed, finding }] });
    const end = async (at) => watch(at).then(({ problems, minutes }) => [problems.map(({ rule }) => rule), minutes]);
    assert.deepEqual(await end((time) => time < 1800 && { ...addon(true), ...(time < 1500 && waiting) }), [[], 40]);
    assert.deepEqual(await end(() => addon(false)), [["addon"], 20]);
    assert.deepEqual(await end((time) => time > 300 && addon(true)), [["addon"], 5]);
    assert.deepEqual(await end((time) => time > 300 && time < 400 && addon(false)), [[], 10]);
  });

  it("outlasts a short outage and soaks again after it, but gives up on a long one", async () => {
    assert.equal((await watch((time) => time > 300 && time < 900 && unanswered())).minutes, 25);
    await assert.rejects(watch(unanswered), /No answer/);
  });

  it("does not take a pool for finished while an old MachineSet has workers", async () => {
    const template = (version) => ({ spec: { version } });
    const set = (version, replicas, pool = "md0") => ({
      metadata: { labels: { "cluster.x-k8s.io/deployment-name": pool } },
      spec: { replicas: 0, template: template(version) },
      status: { replicas },
    });
    const isRolling = async (...sets) => {
      const cluster = new MemoryCluster();
      cluster.add("MachineDeployment", "acme/md0", { spec: { template: template("v1.35.6") } });
      for (const [index, body] of sets.entries()) cluster.add("MachineSet", `acme/set-${index}`, body);
      return hasOldWorkers((await new LiveView(cluster).load({ MachineDeployment: {}, MachineSet: {} })).pools[0]);
    };
    assert.equal(await isRolling(set("v1.34.9", 1)), true);
    assert.equal(await isRolling(set("v1.34.9", 0), set("v1.35.6", 2), set("v1.34.9", 1, "md1")), false);
  });
});
