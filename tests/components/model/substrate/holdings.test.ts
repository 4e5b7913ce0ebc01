import assert from "node:assert/strict";
import fc from "fast-check";
import { Holdings } from "../../../../components/model/substrate/proxmox/addresses";

describe("the holders of a Proxmox network's addresses", () => {
  it("are those of a table with a row for each address", () => {
    const span = fc.tuple(fc.nat(60), fc.nat(12)).map(([first, more]) => [first, first + more]);
    fc.assert(
      fc.property(fc.array(span, { maxLength: 20, size: "max" }), (spans) => {
        const [holdings, table] = [new Holdings(), []];
        spans.forEach(([first, last], i) => {
          assert.equal(holdings.holderOf([first, last]), table.slice(first, last + 1).find(Boolean));
          holdings.give([first, last], `t${i}`);
          for (let address = first; address <= last; address++) table[address] = `t${i}`;
        });
      }),
      { seed: 16 },
    );
  });
});
