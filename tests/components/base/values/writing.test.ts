import assert from "node:assert/strict";
import fc from "fast-check";
import { dump, load } from "js-yaml";
import { canonicalJson } from "../../../../components/base/values/canonical";
import { isData, sortedEntries, withoutUndefined } from "../../../../components/base/values/data";
import { yamlText } from "../../../../components/base/values/yaml";

const pieces = [
  ...["name", "a", "e5", "10", "9", "0x1f", "1.5", "1:30", "2026-01-01", "null", "False", "yes", "__proto__", "toJSON"],
  ...[..." \n\n\t\r:#-,.'\"\\|>?=<@/_{[*&!%~", "--", ": ", "<<", "é", "\u0085", "\u2028", "😀", "x".repeat(201)],
];
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(""));
const odd = fc.constantFrom(undefined, null, -0, NaN, 1e21, 2 ** 53, new Date(0));
const { value: data } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(text, text, fc.boolean(), fc.integer(), fc.double(), odd),
    fc.array(tie("value"), { maxLength: 3 }),
    fc.dictionary(text, tie("value"), { maxKeys: 3 }),
  ),
}));
const forAnyData = (check) =>
  fc.assert(
    fc.property(data, (value) => check({ value })),
    { seed: 15, numRuns: 2000 },
  );

const throughJson = (value) => JSON.parse(JSON.stringify(value));

describe("writing data", () => {
  it("copies it as a trip through JSON would", () => {
    forAnyData((value) => {
      assert.deepEqual(withoutUndefined(value), throughJson(value));
      assert.equal(JSON.stringify(withoutUndefined(value)), JSON.stringify(value));
    });
  });

  it("orders canonical JSON as a sorting replacer would, which template names depend on", () => {
    const sorted = (_, item) => (isData(item) ? Object.fromEntries(sortedEntries(item)) : item);
    const check = (value) =>
      assert.equal(JSON.stringify(JSON.parse(canonicalJson(value))), JSON.stringify(value, sorted));
    forAnyData(check);
    check(Object.fromEntries(pieces.map((key, index) => [key.toUpperCase(), index])));
  });

  it("quotes the texts that only Go takes for numbers", () => {
    for (const word of ["0X1F", "0O7", "0B1", "-0o7", "1_e3", "-_1", "1e_3"])
      assert.equal(yamlText({ [word]: [word] }), `'${word}':\n  - '${word}'\n`);
  });

  it("gives YAML that reads back the same, in the library's own layout", () => {
    forAnyData((value) => {
      const written = yamlText(value);
      assert.deepEqual(load(written), throughJson(value));
      // A few keys are written otherwise: those on several lines, and those that look like the end of a document.
      const hasOddKey = /^[ -]*(\? |'(---|\.\.\.))/m.test(written);
      const hasGoNumber = /'(-0x|[-.\d][\de.-]*_)/.test(written);
      if (!hasOddKey && !hasGoNumber) assert.equal(written, dump(throughJson(value), { noRefs: true, lineWidth: -1 }));
    });
  });

  it("gives YAML for texts of megabytes", () => {
    const [line, lines] = ["é: \u0085".repeat(1_000_000), "a: b\n\n".repeat(700_000).trim()];
    const value = { list: [{ line, lines, [line.slice(0, 200_000)]: { a: 1 } }] };
    assert.ok(JSON.stringify(load(yamlText(value))) === JSON.stringify(value));
  });
});
