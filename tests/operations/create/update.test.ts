import assert from "node:assert/strict";
import { LiveCluster } from "../../../components/live/cluster";
import { Intents, openIntentProblem } from "../../../components/live/intents";
import { createQuickly } from "../../../operations/create/update";

const intent = {
  slice: "the files",
  owner: "p/dev",
  resources: [{ urn: "urn:pulumi:dev.shard-1::p::talos-fleet:index:TenantCluster::tenant-a/a", parent: "" }],
};

describe("the intent of an update without checkpoints", () => {
  let happened, stored, refusal;
  const live = new LiveCluster({
    async send({ method, path, body }) {
      if (refusal) return { status: refusal, body: { message: "it is refused" } };
      if (method !== "GET") happened.push(method);
      if (method === "POST" && stored) return { status: 409, body: { message: "it exists" } };
      if (method !== "GET") return { status: 200, body: (stored = method === "POST" ? body : undefined) ?? {} };
      const [key, value] = new URLSearchParams(path.split("?")[1]).get("labelSelector")?.split("=") ?? [];
      return { status: 200, body: key ? { items: stored?.metadata.labels[key] === value ? [stored] : [] } : stored };
    },
  });
  const intents = new Intents(live, "p");

  function create({ receipt = undefined, during = async () => undefined } = {}) {
    const shortcut = { site: { project: "p", live }, dropReceipt: async () => (happened.push("drop"), receipt) };
    const request = { stack: "org/p/dev.shard-1", onNote: (note) => happened.push(note) };
    return createQuickly(shortcut, intent, request, async (given) => {
      happened.push(given.env?.PULUMI_SKIP_CHECKPOINTS ? `quick on ${given.files.TALOS_FLEET_SLICE()}` : "slow");
      await during();
      return { succeeded: true };
    });
  }
  beforeEach(() => ([happened, stored, refusal] = [[], undefined, undefined]));

  it("is written after the receipt has gone and before the update, and removed after it", async () => {
    const during = async () => {
      assert.deepEqual(await intents.list("dev"), [{ stack: "dev.shard-1", tenants: ["tenant-a/a"] }]);
      assert.deepEqual(await intents.list("other"), []);
      assert.deepEqual(JSON.parse(await intents.read("dev.shard-1")), intent);
    };
    await create({ during });
    assert.deepEqual(happened, ["drop", "POST", "quick on the files", "DELETE"]);
  });

  it("is not found if it names a stack of another environment", async () => {
    const during = async () => {
      stored.metadata.annotations["talos-fleet/stack"] = "production";
      stored.metadata.name = intents.address("production").name;
      assert.deepEqual(await intents.list("dev"), []);
    };
    await create({ during });
  });

  it("gives way to checkpoints if the receipt stays, or if the cluster will not take it", async () => {
    await create({ receipt: "No right." });
    assert.deepEqual(happened.splice(0), [
      "drop",
      "Stack dev.shard-1 writes its state after every step, which is slower. No right.",
      "slow",
    ]);
    for (refusal of [403, 413, 422]) {
      await create();
      assert.match(happened.splice(0).join("|"), /^drop\|.*slower.*it is refused\.\|slow$/);
    }
  });

  it("is never written over another, and nothing is then updated", async () => {
    const earlier = (stored = {});
    await assert.rejects(create(), /it exists/);
    assert.deepEqual([happened, stored === earlier], [["drop", "POST"], true]);
  });

  it("leaves a warning, and the update's result, if it cannot be removed", async () => {
    assert.equal((await create({ during: async () => (refusal = 403) })).succeeded, true);
    assert.match(happened.at(-1), /^warning: Only `talos-fleet up` can run stack dev.shard-1 next/);
    assert.equal(await intents.list("dev"), undefined);
  });

  it("stops its own stack and any that has one of its tenants, and no other", () => {
    const open = [{ stack: "dev.shard-1", tenants: ["tenant-a/a"] }];
    const problem = (stack, ...tenants) => openIntentProblem(open, stack, new Set(tenants));
    assert.match(problem("dev.shard-1"), /of stack dev\.shard-1 .* run `talos-fleet up --stack dev`/);
    assert.match(problem("dev.shard-2", "tenant-a/a"), /of stack dev\.shard-1/);
    assert.equal(problem("dev.shard-2", "tenant-b/b"), undefined);
  });
});
