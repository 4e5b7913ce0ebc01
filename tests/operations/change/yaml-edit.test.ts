import assert from "node:assert/strict";
import fc from "fast-check";
import { load } from "js-yaml";
import { withValue } from "../../../operations/change/yaml-edit";

const path = [0, "tenants", 0, "tokens", "g"];

describe("withValue", () => {
  const cases = {
    "replaces a value and keeps its comment": [
      "tenants:\n- tokens:\n    g:  1 # one\n",
      "tenants:\n- tokens:\n    g:  2 # one\n",
    ],
    "adds to a block map, before the comment of the next item": [
      "tenants:\n  - name: a # first\n    x:\n      - 1\n\n  # second\n  - name: b\n",
      "tenants:\n  - name: a # first\n    x:\n      - 1\n    tokens:\n      g: 2\n\n  # second\n  - name: b\n",
    ],
    "adds to a flow map": ["tenants: [{name: a,}]", "tenants: [{name: a, tokens: { g: 2 },}]"],
    "adds to an empty map": ["tenants:\n- tokens: {}\n", "tenants:\n- tokens: {g: 2}\n"],
    "fills a key that has no value": ["tenants:\n- tokens:\n  name: a\n", "tenants:\n- tokens: { g: 2 }\n  name: a\n"],
    "adds after a block of text": [
      "tenants:\n- a: |\n    text\nb: 1\n",
      "tenants:\n- a: |\n    text\n  tokens:\n    g: 2\nb: 1\n",
    ],
    "adds after a last key that has no value": [
      "tenants:\n- a:\nb: 1\n",
      "tenants:\n- a:\n  tokens:\n    g: 2\nb: 1\n",
    ],
    "adds to a file with no final newline": ["tenants:\n- a: 1", "tenants:\n- a: 1\n  tokens:\n    g: 2"],
    "keeps a byte-order mark and Windows line ends": [
      "\ufefftenants:\r\n- a: 1\r\n",
      "\ufefftenants:\r\n- a: 1\r\n  tokens:\r\n    g: 2\r\n",
    ],
    "writes out an alias, and leaves its anchor": [
      "x-t: &t {m: 1}\ntenants:\n- tokens: *t\n",
      "x-t: &t {m: 1}\ntenants:\n- tokens: { m: 1, g: 2 }\n",
    ],
    "keeps the spelling of what it writes out": [
      'x-t: &t {a: 0400, b: 1.30, c: "no", d: no}\ntenants:\n- tokens: *t\n',
      'x-t: &t {a: 0400, b: 1.30, c: "no", d: no}\ntenants:\n- tokens: { a: 0400, b: 1.30, c: "no", d: no, g: 2 }\n',
    ],
    "keeps what a merge key supplied": [
      "x-t: &t {tokens: {m: 1}}\ntenants:\n- <<: *t\n",
      "x-t: &t {tokens: {m: 1}}\ntenants:\n- <<: *t\n  tokens:\n    m: 1\n    g: 2\n",
    ],
  };
  for (const [title, [before, after]] of Object.entries(cases))
    it(title, () => assert.equal(withValue(before, path, 2), after));

  it("refuses an edit that another tenant would inherit", () => {
    assert.equal(withValue("tenants:\n- &a\n  name: a\n- <<: *a\n  name: b\n", path, 2), undefined);
  });

  it("appends to a list, in the document that is asked for", () => {
    assert.equal(withValue("a: [1]\n---\na:\n  - 1\n", [1, "a", 1], { b: 2 }), "a: [1]\n---\na:\n  - 1\n  - b: 2\n");
  });

  it("writes any text so that the fleet's loader reads it back", () => {
    const readsBack = (value, before) => assert.equal(load(withValue(before, path, value)).tenants[0].tokens.g, value);
    const text = fc.oneof(fc.string(), fc.constantFrom("1234567890", "12e4567890", "true", "a\nb: c", ""));
    fc.assert(fc.property(text, fc.constantFrom("tenants:\n- a: 1\n", "tenants: [{tokens: {g: 1}}]"), readsBack), {
      seed: 7,
    });
  });
});
