import assert from "node:assert/strict";
import { unknownCheckingProxy } from "@pulumi/policy";
import { Struct } from "google-protobuf/google/protobuf/struct_pb";
import { Judge } from "../../../policy/analyzer/judge";
import { levels } from "../../../policy/analyzer/wire";
import { packArguments } from "../../../policy/pack";
import { packs } from "../../../policy/rules";

/** What the engine sends for a value that is not known yet. */
export const unknown = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

const details = new WeakMap();

/** Says more of the resource behind an object: `patch`, its `outputs` or its `provider`. */
export function declared(object, more) {
  details.set(object, { ...details.get(object), ...more });
  return object;
}

export const asPatch = (object) => declared(object, { patch: true });

/** A Patch with no spec, as of a template that something else made. */
export const takenOver = ({ spec, ...head }) => asPatch(head);

const struct = (data) => Struct.fromJavaScript(JSON.parse(JSON.stringify(data)));
const onWire = (data) => struct(data).serializeBinary();

/** The messages by rule of the analyzer that the command line serves. */
function served(name, resources, config, enabled) {
  const judge = new Judge([{ name, config }]);
  const policyConfig = judge.info().policies.map(({ name: id, enforcementLevel }) => {
    const rule = id.split("/")[1];
    const level = enabled.includes(rule) ? enforcementLevel : levels.indexOf("disabled");
    return [id, { enforcementLevel: level, properties: onWire(config[rule] ?? {}) }];
  });
  judge.configure({ policyConfig: Object.fromEntries(policyConfig) });
  const sent = (key) => resources.map((resource) => ({ ...resource, properties: onWire(resource[key]) }));
  const verdicts = [
    ...sent("props").map((each) => judge.analyze(each)),
    judge.analyzeStack({ resources: sent("outputs") }),
  ];
  const messages = {};
  for (const { policyName, description, message } of verdicts.flatMap(({ diagnostics }) => diagnostics))
    (messages[policyName] ??= []).push(message.slice(description.length + 1));
  return messages;
}

const unordered = (messages) =>
  Object.entries(messages)
    .flatMap(([rule, all]) => all.map((one) => `${rule} ${one}`))
    .sort();

/**
 * Calls a pack's policies in the engine's order and with its proxies. Returns the messages by rule, and fails unless
 * the command line's analyzer gives the same.
 * @param only The rule to run beside `catalog`. By default all.
 */
export function runPack(name, objects, config = {}, only?) {
  const resources = objects.map((object, index) => {
    const { patch, outputs = object, provider = "default" } = details.get(object) ?? {};
    const type = `kubernetes:${object.apiVersion.replace(/^v1$/, "core/v1")}:${object.kind}${patch ? "Patch" : ""}`;
    return { type, urn: `urn:${index}`, provider: { urn: provider }, props: object, outputs };
  });
  const rules = packs[name].rules.filter((rule) => !only || rule.name === only);
  const { policies } = packArguments({ ...packs[name], rules });
  const messages = {};
  const call = (policy, step, args) =>
    policy[step]?.({ ...args, getConfig: () => config[policy.name] ?? {} }, (message) => {
      (messages[policy.name] ??= []).push(message);
    });
  const all = [{ type: "pulumi:pulumi:Stack", urn: "urn:root", props: {}, outputs: {} }, ...resources];
  const proxied = (key) =>
    all.map((resource) => ({ ...resource, props: unknownCheckingProxy(struct(resource[key]).toJavaScript()) }));
  for (const resource of proxied("props")) for (const policy of policies) call(policy, "validateResource", resource);
  const finished = proxied("outputs");
  for (const policy of policies) call(policy, "validateStack", { resources: finished });
  const enabled = policies.map((policy) => policy.name);
  assert.deepEqual(unordered(served(name, all, config, enabled)), unordered(messages));
  return messages;
}

/** Assertions about one rule. `settings` are its config, with the catalog's under `catalog`. */
export function rule(name) {
  const pack = Object.keys(packs).find((pack) => packs[pack].rules.some((rule) => rule.name === name));
  assert.ok(pack, `no pack has the rule ${name}`);
  const messages = (objects, { catalog, ...settings } = {}) =>
    Object.values(runPack(pack, [objects].flat(), { catalog, [name]: settings }, name)).flat();
  return {
    passes: (objects, settings?) => assert.deepEqual(messages(objects, settings), []),
    /** There must be exactly one message for each pattern, in order. */
    fails(objects, patterns, settings?) {
      const found = messages(objects, settings);
      assert.equal(found.length, [patterns].flat().length, JSON.stringify(found, null, 1));
      [patterns].flat().forEach((pattern, i) => assert.match(found[i], pattern));
      return found.join("\n");
    },
  };
}
