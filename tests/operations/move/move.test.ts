import assert from "node:assert/strict";
import fc from "fast-check";
import { lostWith, sortCopies } from "../../../operations/move/move";

const stacks = ["p", "p.shard-0", "p.shard-1"];
const stash = (name, output) => ({
  type: "pulumi:index:Stash",
  urn: `urn:pulumi:p::x::T::${name}`,
  outputs: { output },
});

describe("the survey before a move", () => {
  it("leaves one real copy in the assigned stack, from wherever a kill stopped the last move", () => {
    const held = fc.tuple(...stacks.map(() => fc.constantFrom(undefined, true, false)));
    const property = fc.property(held, fc.constantFrom(...stacks), (states, to) => {
      const copies = stacks.flatMap((stack, i) =>
        states[i] === undefined ? [] : { tenant: "n/t", stack, real: states[i] },
      );
      const { moves, drops } = sortCopies(copies, { "n/t": to });
      const left = copies
        .filter((copy) => !drops.some(({ stack }) => stack === copy.stack))
        .map((copy) => (moves.some(({ stack }) => stack === copy.stack) ? { ...copy, stack: to } : copy));
      assert.ok(left.length <= 1 && left.every(({ stack }) => stack === to));
      assert.equal(left[0]?.real ?? false, states.includes(true));
      assert.deepEqual(sortCopies(left, { "n/t": to }), { moves: [], drops: [] });
    });
    fc.assert(property, { seed: 8, numRuns: 400 });
  });

  it("leaves a tenant that the files no longer have to `up`", () => {
    assert.deepEqual(sortCopies([{ tenant: "n/t", stack: "p", real: true }], {}), { moves: [], drops: [] });
  });

  it("names the secrets that only the copy to be dropped has", () => {
    const kept = [stash("n/t/cluster-id", "same"), stash("n/t/talos-token-1", "one")];
    const dropped = [
      kept[0],
      stash("n/t/talos-token-1", "other"),
      stash("n/t/talos-token-2", "new"),
      stash("n/t2/x", 1),
    ];
    assert.deepEqual(lostWith("n/t", dropped, kept), ["n/t/talos-token-1", "n/t/talos-token-2"]);
    assert.deepEqual(lostWith("n/t", kept, kept), []);
  });
});
