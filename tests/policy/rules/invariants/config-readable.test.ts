import assert from "node:assert/strict";
import { asPatch, rule, takenOver, unknown } from "../../support/engine";
import { config } from "../../support/hand-written";

describe("policy config-readable", () => {
  const { passes, fails } = rule("config-readable");

  it("passes a known text, an annotation in its place, and a template that was taken over", () => {
    passes([config(), config({ data: unknown, facts: {} }), takenOver(config())]);
    passes({ ...config({ facts: {} }), spec: unknown });
  });

  it("refuses having neither", () => {
    fails(config({ data: unknown }), /not known in this preview, and there is no annotation/);
    fails(asPatch({ ...config(), spec: unknown }), /not known in this preview, and there is no annotation/);
    fails(config({ data: null, generateType: "worker" }), /not in its data, and there is no annotation/);
    fails(config({ strategicPatches: [unknown] }), /strategicPatches\[0\] is not known/);
  });

  it("refuses what cannot be parsed, without quoting it", () => {
    assert.doesNotMatch(fails(config({ data: "machine: {token: hunter2", facts: {} }), /data is not YAML/), /hunter2/);
    fails(config({ data: "machine: &a {b: *a}" }), /data is not YAML/);
    fails(config({ facts: { mirrors: "none" } }), /config-facts cannot be read/);
  });
});
