import assert from "node:assert/strict";
import Big from "big.js";
import fc from "fast-check";
import { load } from "js-yaml";
import { clusterScopedName, dataStoreSchema } from "../../../../components/base/kubernetes/names";
import { canonicalJson } from "../../../../components/base/values/canonical";
import { deepMerge } from "../../../../components/base/values/data";
import { formatDuration, parseDuration } from "../../../../components/base/values/duration";
import { dnsAddressOf, rangesOverlap } from "../../../../components/base/values/network";
import { amount, formatBytes, formatCores, parseQuantity } from "../../../../components/base/values/quantity";

const seeded = { seed: 1, numRuns: 300 };

describe("quantities", () => {
  it("are spelt by value alone", () => {
    const spelt = ["20Gi", "20480Mi", "21474836480", "1.5Gi", "20G", "2e10", "53687091"].map((q) =>
      formatBytes(amount(q)),
    );
    assert.deepEqual(spelt, ["20Gi", "20Gi", "20Gi", "1536Mi", "20G", "20G", "53687091"]);
    assert.deepEqual(
      ["0.2", "2000m", ".05", 0].map((q) => formatCores(amount(q))),
      ["200m", "2", "50m", "0"],
    );
  });

  it("keep their value when spelt", () => {
    const sizes = fc.tuple(
      fc.integer({ min: 1, max: 5000 }),
      fc.constantFrom("", "k", "Ki", "M", "Mi", "G", "Gi", "Ti"),
    );
    fc.assert(
      fc.property(sizes, (parts) => amount(formatBytes(amount(parts.join("")))).eq(amount(parts.join("")))),
      seeded,
    );
    assert.equal(formatCores(new Big(1).div(3)), "333333334n");
  });

  it("are not read from what Kubernetes would refuse", () => {
    for (const text of ["", "20GB", "20 Gi", "Gi", "1K", "0x10", "1e999"])
      assert.equal(parseQuantity(text), undefined, text);
  });
});

describe("durations", () => {
  it("are spelt as Go writes them", () => {
    const spelt = ["20m", "90m", "45s", "3600s", "0s"].map((text) => formatDuration(parseDuration(text)));
    assert.deepEqual(spelt, ["20m0s", "1h30m0s", "45s", "1h0m0s", "0s"]);
  });
});

describe("canonical JSON", () => {
  it("ignores key order and undefined values", () => {
    assert.equal(canonicalJson({ b: [{ d: 1, c: undefined }], a: "é" }), '{"a":"\\u00e9","b":[{"d":1}]}');
  });

  it("reads back as the same data in YAML, whatever the text", () => {
    const roundTrip = (text) => assert.deepEqual(load(canonicalJson({ key: [text] }, 2)), { key: [text] });
    fc.assert(fc.property(fc.string({ unit: "binary" }), roundTrip), seeded);
  });
});

describe("names", () => {
  it("differ for tenants whose namespace and name join to the same text", () => {
    const [a, b] = [
      { namespace: "a-b", name: "c" },
      { namespace: "a", name: "b-c" },
    ];
    assert.notEqual(clusterScopedName(a, "kcsi"), clusterScopedName(b, "kcsi"));
    assert.notEqual(dataStoreSchema(a), dataStoreSchema(b));
    assert.equal(dataStoreSchema({ namespace: "n".repeat(63), name: "c".repeat(44) }).length, 32);
  });
});

describe("networks", () => {
  it("give the tenth address to DNS, and overlap when either holds the other", () => {
    assert.equal(dnsAddressOf("172.20.16.0/20"), "172.20.16.10");
    assert.ok(rangesOverlap("10.0.0.0/8", "10.95.0.0/16") && rangesOverlap("10.95.0.0/16", "10.0.0.0/8"));
    assert.ok(!rangesOverlap("10.94.0.0/16", "10.95.0.0/16"));
  });
});

describe("merging values", () => {
  it("merges maps and replaces lists", () => {
    assert.deepEqual(deepMerge({ a: { b: 1, c: [1, 2] } }, { a: { c: [], d: null } }), { a: { b: 1, c: [], d: null } });
  });
});
