import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { limits } from "../../../../components/model/fleet/limits";
import { loadFleet, parseFleet } from "../../../../components/model/fleet/load";
import { check } from "../../../support/fleets";
import { projectRoot } from "../../../support/shared-data";
import { head } from "./samples";

const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));
const aliases = (count, anchor) => `[${times(count, () => `*${anchor}`).join(", ")}]`;

function pastLimit({ fleet, problems }, message) {
  assert.equal(fleet, undefined);
  assert.deepEqual(
    problems.map(({ rule }) => rule),
    ["limit"],
  );
  assert.match(problems[0].message, message);
  return problems[0];
}

describe("the limits of a fleet", function () {
  this.timeout(300_000);

  it("are those that the manual states", () => {
    const page = readFileSync(join(projectRoot, "docs/fleet-files.md"), "utf8").split("## Limits")[1];
    const stated = [...page.matchAll(/\| ([\d,]+)( MiB)?[^|]*\|$/gm)];
    assert.deepEqual(
      stated.map(([, count, unit]) => Number(count.replaceAll(",", "")) * (unit ? 2 ** 20 : 1)),
      Object.values(limits),
    );
  });

  it("refuse a file that is one byte too large", () => {
    const dir = mkdtempSync(join(tmpdir(), "limits-"));
    try {
      writeFileSync(join(dir, "a.yaml"), "#".repeat(limits.fileBytes + 1));
      pastLimit(loadFleet(dir), /larger than 16 MiB. Split it/);
      writeFileSync(join(dir, "a.yaml"), "#".repeat(limits.fileBytes));
      assert.deepEqual(loadFleet(dir).problems, []);
    } finally {
      rmSync(dir, { recursive: true });
    }
  });

  it("refuse deep nesting, written out or built from aliases", () => {
    const nested = (levels) => `${head}x-deep: ${"[".repeat(levels - 1)}${"]".repeat(levels - 1)}\n`;
    assert.deepEqual(check(nested(limits.depth)).problems, []);
    for (const levels of [limits.depth + 1, 100_000]) {
      assert.equal(pastLimit(check(nested(levels)), /deeper than 64 levels/).line, 2);
    }
    pastLimit(check(["x-0: &l0 []", ...times(70, (i) => `x-${i + 1}: &l${i + 1} [*l${i}]`)].join("\n")), /deeper/);
    assert.equal(check("x-a: &a [*a]\n").fleet, undefined);
  });

  it("refuse aliases that expand to too many values, and say where", () => {
    const levels = times(12, (i) => `x-${i + 1}: &l${i + 1} ${aliases(9, `l${i}`)}`);
    assert.equal(pastLimit(check(["x-0: &l0 [1]", ...levels].join("\n")), /more than 2000000 values/).line, 8);
  });

  it("refuse aliases that expand to too much text, also when each file alone would fit", () => {
    const text = `x-text: &text ${"a".repeat(100_000)}\nx-copies: ${aliases(400, "text")}\n`;
    assert.deepEqual(check(text).problems, []);
    const files = times(3, (i) => ({ name: `${i}.yaml`, text }));
    assert.equal(pastLimit(parseFleet(files), /more than 64000000 characters/).file, "1.yaml");
  });

  it("refuse the first tenant or pool too many, before any is checked", () => {
    const tenants = (count, entry) => `tenants:\n${times(count, () => `  - ${entry}\n`).join("")}`;
    assert.equal(pastLimit(check(tenants(limits.tenants + 1, "{}")), /10000 tenants/).path, "tenants[10000]");
    const pools = `x-pools: &pools {${times(1000, (i) => `p${i}: {}`).join(", ")}}\n`;
    assert.equal(pastLimit(check(pools + tenants(60, "nodeGroups: *pools")), /50000 pools/).path, "tenants[50]");
  });

  it("leave room to report thousands of problems, each on its line", () => {
    const pools = times(2000, (i) => `      p${i}: {diskSize: 1GB}\n`).join("");
    const { problems } = check(`${head}tenants:\n  - name: a\n    namespace: b\n    nodeGroups:\n${pools}`);
    assert.deepEqual(
      problems.map(({ line }) => line),
      times(2000, (i) => i + 6),
    );
  });
});
