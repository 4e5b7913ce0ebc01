import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import * as state from "@pulumi/pulumi/runtime/state";
import { Run } from "../../../components/plugin/run";
import { failProgram, Refusal } from "../../../components/runtime/arguments";
import { perRun } from "../../../components/runtime/per-run";
import { refused } from "../../../components/runtime/refuse-change";

/** Does what the SDK does for each of the engine's calls. Nothing here uses the connection, so nothing is dialled. */
const call = (port, work) =>
  state.withLocalStorage(() => {
    state.getStore().settings.options.monitorAddr = `127.0.0.1:${port}`;
    return work(Run.current());
  });

const withUrn = (urn) => ({ urn: pulumi.output(urn) });

describe("a run, as the plugin sees it", () => {
  it("is shared by the calls of one update, and by no other", () => {
    const value = perRun(() => ({}));
    assert.equal(call(1, value), call(1, value));
    assert.notEqual(call(1, value), call(2, value));
  });

  it("has one object for each provider, and no empty dependsOn", async () => {
    const options = (urn) => call(3, (run) => run.options({ providers: { kubernetes: withUrn(urn) }, dependsOn: [] }));
    const [first, second, other] = await Promise.all(["a", "a", "b"].map(options));
    assert.equal(first.providers[0], second.providers[0]);
    assert.notEqual(first.providers[0], other.providers[0]);
    assert.equal(first.dependsOn, undefined);
  });

  it("finds a component that it has made by its URN, and says what to do about any other", async () => {
    const made = await call(4, (run) => run.construct(() => withUrn("made")));
    assert.equal(
      call(4, (run) => run.component("made")),
      made,
    );
    assert.throws(() => call(5, (run) => run.component("made")), /has not made it\. Declare it in this program/);
  });

  it("fails a refused component only once the others have finished", async () => {
    let finish;
    const events = [];
    const slow = call(6, (run) => run.construct(() => ((finish = pulumi.runtime.rpcKeepAlive()), withUrn("slow"))));
    const stopped = call(6, (run) => run.construct(() => (failProgram(refused), withUrn("refused"))));
    const ended = stopped.catch((error) => events.push(error));
    await setImmediate();
    events.push("finished");
    finish();
    await Promise.all([slow, ended]);
    assert.deepEqual(events, ["finished", refused]);
  });

  it("fails at once a component whose resources will wait for ever", async () => {
    const make = () => {
      pulumi.runtime.rpcKeepAlive();
      void setImmediate().then(() => failProgram(new Refusal("A stamp rules this out.")));
      return withUrn("held");
    };
    await assert.rejects(
      call(7, (run) => run.construct(make)),
      /A stamp rules this out/,
    );
  });
});
