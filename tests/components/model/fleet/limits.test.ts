import assert from "node:assert/strict";
import { mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { readSources } from "../../../../components/model/fleet/files";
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
    const page = readFileSync(join(projectRoot, "docs/reference/fleet-files.md"), "utf8").split("## Limits")[1];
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

  it("refuse the file that takes a folder past its size, and read no further one", () => {
    const dir = mkdtempSync(join(tmpdir(), "limits-"));
    try {
      writeFileSync(join(dir, "a.yaml"), "#".repeat(limits.fileBytes));
      for (const name of "bcdefghijk") symlinkSync("a.yaml", join(dir, `${name}.yaml`));
      const problems = [];
      assert.equal(readSources(dir, problems).length, 8);
      assert.equal(pastLimit({ problems }, /fleet is larger than 128 MiB/).file, join(dir, "i.yaml"));
    } finally {
      rmSync(dir, { recursive: true });
    }
  });

  it("refuse too many values before the file is parsed", () => {
    // The fault on the first line is never reached.
    for (const [start, item, line] of [
      ["x-a: [", "1,", 2],
      ["x-a:\n", "-\n", limits.values],
    ]) {
      const text = `x-0: "\\q"\n${start}${item.repeat(limits.values + 1)}`;
      assert.equal(pastLimit(check(text), /has more than 2000000 values/).line, line);
    }
  });

  it("take no punctuation in a text or a comment for values", () => {
    const list = `[${"1,".repeat(limits.values)}]`;
    assert.deepEqual(check(`x-a: "${list}"\nx-b: |\n  ${list}\n# ${list}\n`).problems, []);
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

  it("refuse a map with one key too many", () => {
    const text = `${head}x-a: {${times(limits.keys + 1, (i) => `k${i}`).join()}}\n`;
    assert.equal(pastLimit(check(text), /more than 200000 keys/).line, 2);
  });

  it("refuse the first tenant or pool too many, before any is checked", () => {
    const tenants = (count, entry) => `tenants:\n${times(count, () => `  - ${entry}\n`).join("")}`;
    assert.equal(pastLimit(check(tenants(limits.tenants + 1, "{}")), /10000 tenants/).path, "tenants[10000]");
    const pools = `x-pools: &pools {${times(1000, (i) => `p${i}: {}`).join(", ")}}\n`;
    assert.equal(pastLimit(check(pools + tenants(60, "nodeGroups: *pools")), /50000 pools/).path, "tenants[50]");
  });

  const tenant = (fields) => `${head}tenants:\n  - { name: a, namespace: b, ${fields} }\n`;

  it("refuse a text that is too long for its field's rule to be run on it", () => {
    const { problems } = check(
      tenant(`nodeGroups: { a: { kernelModules: [{ name: m, parameters: [${"é€".repeat(2_000_000)}] }] } }`),
    );
    assert.deepEqual(
      problems.map(({ message }) => message),
      ["The text has more than 2000000 characters. Shorten it."],
    );
  });

  it("list only the first of very many faults, wherever they are, and say so", () => {
    const keys = (value) => times(130_000, (i) => `K${i}: ${value}`).join();
    for (const text of [
      tenant(`nodeGroups: { a: { roles: [${"~,".repeat(130_000)}] } }`),
      tenant(`nodeGroups: { ${times(400, (i) => `p${i}: { gpus: [${"{},".repeat(400)}] }`).join()} }`),
      `platform: { instanceTypes: { ${keys("{}")} } }`,
      `catalog: { ${keys(1)} }`,
      "--- a\n".repeat(130_000),
    ]) {
      const { fleet, problems } = check(text);
      assert.equal(fleet, undefined);
      assert.equal(problems.length, limits.problems + 1);
      assert.match(problems.at(-1).message, /more than 5000 problems, and the rest are not listed/);
    }
  });

  it("let very many warnings neither refuse a fleet nor hide another rule", () => {
    const noisy = (more) => tenant(`addons: { cilium: { valuesOverride: { a: [${"no,".repeat(20_000)}] } } }, ${more}`);
    const { fleet, problems } = check(noisy("host: 10.0.0.1"));
    assert.ok(fleet);
    assert.ok(problems.length < limits.problems + 10);
    assert.ok(problems.some(({ rule }) => rule === "host-form"));
    assert.ok(check(noisy("version: v1.2")).problems.some(({ rule }) => rule === "kubernetes-version"));
  });

  it("leave room to report thousands of problems, each on its line", () => {
    const pools = times(2000, (i) => `      p${i}: {diskSize: 1GB, maxReplicas: 0}\n`).join("");
    const { problems } = check(`${head}tenants:\n  - name: a\n    namespace: b\n    nodeGroups:\n${pools}`);
    assert.deepEqual(
      problems.map(({ line }) => line),
      times(2000, (i) => i + 6),
    );
  });
});
