import assert from "node:assert/strict";
import { setImmediate } from "node:timers/promises";
import * as k8s from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import * as state from "@pulumi/pulumi/runtime/state";
import { kinds } from "../../../components/base/kubernetes/kinds";
import {
  internalsOf,
  isMocked,
  monitorAddress,
  providerSetting,
  registrationOf,
  unknown,
  waitForRpcs,
} from "../../../components/runtime/sdk";
import { runWithMocks } from "../../../components/testing";

/** The compiler cannot check these, so this is what fails when a new SDK moves one. */
describe("the members that Pulumi's SDKs leave out of their types", () => {
  it("an Output has isKnown and promise, and `unknown` makes it unknown", async () => {
    const known = internalsOf(pulumi.output("value"));
    assert.deepEqual([await known.isKnown, await known.promise()], [true, "value"]);
    const pending = internalsOf(pulumi.output("value").apply(() => unknown));
    assert.equal(await pending.isKnown, false);
    assert.ok(pulumi.isUnknown(await pending.promise(true)));
  });

  it("a provider has an Output for each setting, which tells an unknown one from one that was left out", async () => {
    const program = () =>
      new k8s.Provider("management", {
        context: "given",
        kubeconfig: pulumi.output("").apply(() => unknown),
        upsertExistingObjects: true,
      });
    // The engine answers an unknown input with the marker, which mocks drop.
    const newResource = ({ inputs }) => ({ id: undefined, state: { ...inputs, kubeconfig: unknown } });
    const { result: provider } = await runWithMocks(program, { preview: true, newResource });
    assert.equal(await providerSetting(provider, "context"), "given");
    assert.equal(await providerSetting(provider, "upsertExistingObjects"), "true");
    assert.ok(pulumi.isUnknown(await providerSetting(provider, "kubeconfig")));
    assert.ok(providerSetting(provider, "cluster"));
    assert.equal(await providerSetting(provider, "cluster"), undefined);
    assert.equal(providerSetting(provider, "noSuchSetting"), undefined);
  });

  it("the mock monitor can be told from none, and is one object for a whole run", async () => {
    const look = () => ({ mocked: isMocked(), monitors: [pulumi.runtime.getMonitor(), pulumi.runtime.getMonitor()] });
    const [{ result: first }, { result: second }] = [await runWithMocks(look), await runWithMocks(look)];
    assert.deepEqual([isMocked(), first.mocked], [false, true]);
    assert.equal(first.monitors[0], first.monitors[1]);
    assert.notEqual(first.monitors[0], second.monitors[0]);
  });

  it("withLocalStorage gives a run its own store, whose `callbacks` registers hooks", () => {
    const outer = state.getStore();
    state.withLocalStorage(() => {
      assert.notEqual(state.getStore(), outer);
      const registered = [];
      const callbacks = { registerResourceHook: (hook) => registered.push(hook.name) };
      Object.assign(state.getStore(), { supportsResourceHooks: true, callbacks });
      new pulumi.ResourceHook("named", () => undefined);
      assert.deepEqual(registered, ["named"]);
    });
  });

  it("a hook has its registration, a connection its address, and waitForRPCs waits for what is kept alive", () =>
    state.withLocalStorage(async () => {
      const registered = Promise.resolve();
      const callbacks = { registerResourceHook: () => registered.then(() => "registered") };
      Object.assign(state.getStore(), { supportsResourceHooks: true, callbacks });
      assert.equal(await registrationOf(new pulumi.ResourceHook("named", () => undefined)), "registered");

      // A client dials nothing until it is called.
      state.getStore().settings.options.monitorAddr = "127.0.0.1:1";
      assert.match(monitorAddress(), /127\.0\.0\.1:1$/);

      const order = [];
      const done = pulumi.runtime.rpcKeepAlive();
      const waiting = waitForRpcs().then(() => order.push("waited"));
      await setImmediate();
      order.push("done");
      done();
      await waiting;
      assert.deepEqual(order, ["done", "waited"]);
    }));

  it("the Kubernetes SDK has a class and a Patch class for each core kind, under the kind's name", () => {
    for (const { kind } of Object.values(kinds).filter(({ apiVersion }) => apiVersion === "v1"))
      for (const name of [kind, `${kind}Patch`]) assert.equal(typeof k8s.core.v1[name], "function", name);
  });
});
