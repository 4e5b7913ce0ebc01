import assert from "node:assert/strict";
import fc from "fast-check";
import { EVENT_ID, parseEvents } from "js-yaml";
import { stringify } from "yaml";
import { offsetPast } from "../../../../components/model/fleet/census";
import { kubectlList } from "./samples";

/** What the parser finds: every node that is not a key. */
function parsed(text) {
  const open = [];
  let count = 0;
  for (const { type } of parseEvents(text, {})) {
    if (type === EVENT_ID.POP) open.pop();
    else {
      const parent = open.at(-1);
      if (parent && !(parent.type === EVENT_ID.MAPPING && parent.children++ % 2 === 0)) count++;
      if (type !== EVENT_ID.SCALAR && type !== EVENT_ID.ALIAS) open.push({ type, children: 0 });
    }
  }
  return count;
}

function agrees(text) {
  const count = parsed(text);
  assert.equal(offsetPast(text, count), undefined, `more than ${count} in ${JSON.stringify(text)}`);
  if (count > 0) assert.notEqual(offsetPast(text, count - 1), undefined, `under ${count} in ${JSON.stringify(text)}`);
}

describe("the count of values that comes before parsing", () => {
  it("is the parser's, in forms that only people write", () => {
    for (const text of [
      kubectlList,
      "a: &x [b: 1, c: , ? d, {e, f}, [], 'g'', h', ]\nb: *x\n",
      '{"a":1,"b":["c\\",d":2]}',
      "%YAML 1.2\n---\n- - - a\n    - b\n-\n- ? k\n  : v\n...\nc\n...\n---\n---\n",
      "a: it's\n  - [not, a, list]\n  \"open\nb: !!str c # d: [e]\nc:\n- d: >2\n    - e\n\n     f: g\n  h: i\n",
      "--- |\n- a\n--- [a, # b, c\n  http://d, e\n  'f]\n",
    ])
      agrees(text);
  });

  it("is the parser's, for any data in any style", () => {
    const pieces = fc.constantFrom("a", " ", "\n", "- ", ": ", ",", "[", "]", "{", "}", "#", '"', "'", "\\", "|", "? ");
    const text = fc.string({ unit: pieces, maxLength: 8 });
    const { value } = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 4 },
        fc.oneof(text, fc.constant(null), fc.integer()),
        fc.array(tie("value"), { maxLength: 4 }),
        fc.dictionary(text, tie("value"), { maxKeys: 4, noNullPrototype: true }),
      ),
    }));
    const style = fc.record({
      collectionStyle: fc.constantFrom("any", "flow"),
      defaultStringType: fc.constantFrom("PLAIN", "QUOTE_SINGLE", "QUOTE_DOUBLE"),
      indentSeq: fc.boolean(),
    });
    fc.assert(
      fc.property(value, style, (data, options) => {
        agrees(JSON.stringify(data));
        agrees(stringify({ data }, options));
      }),
      { seed: 16, numRuns: 300 },
    );
  });
});
