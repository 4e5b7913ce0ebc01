import assert from "node:assert/strict";
import { bySelector } from "../../../operations/common/selector";

const tenants = {
  a: { owner: "sales", tier: "gold", "example.org/trial": "" },
  b: { owner: "sales", tier: "silver" },
  c: { owner: "research" },
  d: undefined,
};
const picked = (selector) => bySelector(Object.keys(tenants), { selector }, (id) => tenants[id]).join("");

describe("--selector", () => {
  for (const [selector, expected] of [
    [undefined, "abcd"],
    ["owner=sales", "ab"],
    [" owner == sales , tier!=gold ", "b"],
    ["tier!=gold", "bcd"],
    ["tier in (gold, silver),owner", "ab"],
    ["tier notin (gold,silver)", "cd"],
    ["example.org/trial=", "a"],
    ["!tier", "cd"],
    ["!constructor", "abcd"],
  ])
    it(`picks ${expected} by ${selector}`, () => assert.equal(picked(selector), expected));

  for (const selector of ["", "owner=sales,", "owner: sales", "tier in gold", "a=b=c", "tier in (gold", "a>1"])
    it(`refuses ${JSON.stringify(selector)}`, () => assert.throws(() => picked(selector), /is not a label selector/));

  it("refuses to pick nothing, and a selector past its limit", () => {
    assert.throws(() => picked("owner=sails"), /"owner=sails" picks no tenant/);
    assert.throws(() => picked("a,".repeat(2000)), /more than 2000 characters/);
  });
});
