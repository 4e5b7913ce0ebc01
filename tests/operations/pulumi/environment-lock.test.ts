import assert from "node:assert/strict";
import { hostname, userInfo } from "node:os";
import { mock } from "node:test";
import { setImmediate as turn } from "node:timers/promises";
import { kinds } from "../../../components/base/kubernetes/kinds";
import { LiveCluster } from "../../../components/live/cluster";
import { ClusterError } from "../../../components/live/errors";
import { leaseSignal } from "../../../components/live/held-leases";
import { Locked, withEnvironmentLock } from "../../../operations/pulumi/environment-lock";
import { Leases } from "../support/api-server";
import { deferred } from "../support/deferred";

describe("an environment's lock", () => {
  let leases, live;
  const locked = (work, { stack = "dev", ...request } = {}) =>
    withEnvironmentLock({ project: "p", stack, live }, { command: "up", ...request }, async () => work());
  const pass = (request?) => locked(() => "ran", request);
  const theLease = () => [...leases.stored.values()][0];

  /** Takes the lock. Its holder waits for `finish`, and then makes one request. */
  async function hold(request?) {
    const [started, released] = [deferred(), deferred()];
    let wrote = false;
    const ended = locked(async () => {
      started.resolve(leaseSignal());
      await released.promise;
      await live.delete(kinds.Secret, { namespace: "a", name: "b" });
      wrote = true;
    }, request);
    const signal = await Promise.race([started.promise, ended]);
    return { signal, wrote: () => wrote, finish: () => (released.resolve(), ended) };
  }

  async function wait(seconds) {
    for (let i = 0; i < seconds; i++) {
      mock.timers.tick(1000);
      await turn();
    }
  }

  beforeEach(() => {
    live = new LiveCluster((leases = new Leases()));
    mock.timers.enable({ apis: ["setInterval", "Date"], now: Date.parse("2045-01-01T12:00:00Z") });
  });
  afterEach(() => mock.timers.reset());

  it("tells the second comer who holds it, for however long, and is free afterwards", async () => {
    const first = await hold({ command: "rollout" });
    await wait(200);
    const error = await pass({ stack: "org/p/dev" }).catch((error) => error);
    assert.ok(error instanceof Locked);
    const [user, process_] = [userInfo().username, `${hostname()} (pid ${process.pid})`];
    assert.deepEqual(error.holder, { user, process: process_, command: "rollout", since: "2045-01-01T12:00:00Z" });
    assert.ok(error.message.includes(`${user} has been running \`talos-fleet rollout\` on ${process_} since 2045`));
    assert.equal(await pass({ stack: "other" }), "ran");
    await first.finish();
    assert.deepEqual([first.wrote(), leases.stored.size, await pass()], [true, 0, "ran"]);
  });

  it("is re-entrant, and is released when the work fails", async () => {
    assert.equal(await locked(() => pass()), "ran");
    const forbidden = new ClusterError("Forbidden.", 403);
    let runs = 0;
    await assert.rejects(
      locked(() => (runs++, Promise.reject(forbidden))),
      forbidden,
    );
    assert.deepEqual([runs, leases.stored.size], [1, 0]);
  });

  it("lets runs on different stacks go at once, but none beside a run on the same stack or on all", async () => {
    const first = await hold({ only: ["a", "b"] });
    assert.equal(await pass({ only: ["c"] }), "ran");
    for (const only of [["b", "c"], ["b", "a"], undefined]) await assert.rejects(pass({ only }), /up --only a,b`/);
    assert.equal(leases.stored.size, 1);
    await first.finish();
    const whole = await hold();
    await assert.rejects(pass({ only: ["c"] }), Locked);
    await whole.finish();
  });

  for (const only of [undefined, ["a"]]) {
    it(`expires when a holder of ${only ? "one stack" : "all stacks"} pauses, which then writes nothing`, async () => {
      const first = await hold({ only });
      mock.timers.setTime(Date.now() + 59_000);
      await assert.rejects(pass(), Locked);
      mock.timers.setTime(Date.now() + 2000);
      const second = await hold();
      await wait(5);
      await assert.rejects(first.finish(), /lost the lock of p\/dev, and stopped/);
      assert.deepEqual([first.wrote(), second.signal.aborted, leases.stored.size], [false, false, 1]);
      await second.finish();
    });
  }

  it("outlasts a short outage, and stops its holder in a long one before anyone may take over", async () => {
    const first = await hold();
    leases.refusal = 401;
    await wait(30);
    leases.refusal = undefined;
    await wait(30);
    assert.equal(first.signal.aborted, false);
    leases.refusal = 401;
    await wait(55);
    assert.equal(first.signal.aborted, true);
    await assert.rejects(first.finish(), /could not be renewed/);
  });

  it("keeps a holder's control characters out of the terminal", async () => {
    const first = await hold();
    theLease().metadata.annotations["talos-fleet/user"] = "a\u001b[2Jb";
    await assert.rejects(pass(), /a \[2Jb has been/);
    await first.finish();
  });

  it("warns once and goes on without the right to Leases, but not when the cluster fails otherwise", async () => {
    const said = [];
    const request = { onProgress: (line) => said.push(line) };
    leases.refusal = 403;
    assert.equal(await locked(() => pass(request), request), "ran");
    assert.match(said.join("\n"), /^warning: This runs without the lock of p\/dev.*leases\.coordination[^\n]*$/);
    leases.refusal = 401;
    await assert.rejects(pass(), ClusterError);
  });
});
