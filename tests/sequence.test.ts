import assert from "node:assert/strict";
import { sequence } from "./e2e/support/sequence";

/** The cases that `declare` hands to Mocha, by title. */
function casesOf(declare) {
  const cases = {};
  const original = globalThis.it;
  globalThis.it = (title, body) => (cases[title] = body);
  try {
    declare();
  } finally {
    globalThis.it = original;
  }
  return cases;
}

describe("a sequence of end-to-end cases", () => {
  it("runs each step once and in order, whichever case asks first, and keeps a failure with its case", async () => {
    const done = [];
    const { first, second } = casesOf(() => {
      const test = sequence(() => done.push("tidy"));
      test.step("first", () => assert.fail(`step ${done.push("first")} failed`));
      test.prepare(() => done.push("prepare"));
      test.step("second", () => done.push("second"));
    });
    await second();
    await assert.rejects(first(), /step 1 failed/);
    assert.deepEqual(done, ["first", "tidy", "prepare", "second", "tidy"]);
  });

  it("fails every case after a preparation that fails", async () => {
    const { later } = casesOf(() => {
      const test = sequence();
      test.prepare(() => assert.fail("no cluster"));
      test.step("later", () => undefined);
    });
    await assert.rejects(later(), /no cluster/);
  });
});
