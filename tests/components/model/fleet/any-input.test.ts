import assert from "node:assert/strict";
import fc from "fast-check";
import { formatProblem, isError } from "../../../../components/base/checks/problems";
import { toYaml } from "../../../../components/base/kubernetes/manifest";
import { renderFleet } from "../../../../components/model/fleet/render";
import { check } from "../../../support/fleets";
import { fullFleets, head, kubectlList } from "./samples";

/** The text gives objects or errors, and each problem is one printable line that points into the text. */
function answered(text) {
  const { fleet, problems } = check(text);
  assert.equal(problems.some(isError), !fleet);
  if (fleet) renderFleet(fleet);
  for (const problem of problems) {
    assert.ok(problem.line >= 1 && problem.line <= text.split(/\r\n?|\n/).length, formatProblem(problem));
    assert.doesNotMatch(formatProblem(problem), /\p{Cc}|\bundefined\b|\[object /u);
  }
}

const slots = (value) =>
  value && typeof value === "object" ? Object.keys(value).flatMap((key) => [[value, key], ...slots(value[key])]) : [];

const junk = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom("", "0", 0, -1, 0.5, 1e21, "constructor", "__proto__", "%", "\u001b[2J", null, [], {}, [null]),
);

const syntax = fc.constantFrom(
  ...["\n", "\t", " ", "  ", "- ", ": ", "? ", "#", ",", "[", "]", "{", "}", '"', "'", "|", ">", "\\", "%", "~", "\0"],
  ...["&a ", "*a", "<<: ", "<<: *a\n", "!!str ", "!!int ", "!!bool ", "!!map ", "!x ", "\n---\n", "\n...\n", "\ud800"],
  ...["no", "010", "1.30", ".inf", "1e999", "__proto__: ", "toString: ", "kind: ", "\u001b", "\u00a0", "\u2028", ""],
);

describe("no input gives a stack trace", function () {
  this.timeout(300_000);
  const runs = { seed: 9, numRuns: 120 };
  const some = (edit) => fc.array(edit, { minLength: 1, maxLength: 3 });
  const anywhere = fc.noBias(fc.nat());

  it("whatever takes the place of a key or a value", () => {
    const edit = fc.tuple(anywhere, junk, fc.constantFrom("value", "value", "key", "remove"));
    fc.assert(
      fc.property(fc.constantFrom(...Object.values(fullFleets)), some(edit), (sample, edits) => {
        const fleet = JSON.parse(sample);
        const all = slots(fleet);
        for (const [index, value, what] of edits) {
          const [parent, key] = all[index % all.length];
          if (what === "value") parent[key] = structuredClone(value);
          if (what === "key" && typeof value === "string")
            Object.defineProperty(parent, value, {
              value: parent[key],
              enumerable: true,
              configurable: true,
              writable: true,
            });
          if (what !== "value") delete parent[key];
        }
        answered(JSON.stringify(fleet));
      }),
      runs,
    );
  });

  const anchored = `${head}x-a: &a {maxReplicas: 3}\ntenants:\n  - name: a\n    namespace: b\n    nodeGroups:\n      md0: {<<: *a}\n      md1: *a\n`;
  const texts = {
    anchors: anchored,
    "pasted resources": head + kubectlList,
    "every feature": toYaml(JSON.parse(Object.values(fullFleets)[0])),
  };
  for (const [name, sample] of Object.entries(texts)) {
    it(`whatever is typed into, or cut from, a file with ${name}`, () => {
      const typed = (text, [index, cut, inserted]) => {
        const starts = [...text.matchAll(/\b|^/gm)].map((match) => match.index);
        const at = starts[index % starts.length];
        return text.slice(0, at) + inserted + text.slice(at + cut);
      };
      const edit = fc.tuple(anywhere, fc.constantFrom(0, 0, 1, 4, 40), syntax);
      fc.assert(
        fc.property(some(edit), (edits) => answered(edits.reduce(typed, sample))),
        runs,
      );
    });
  }

  it("whatever pieces of YAML a file is made of", () => {
    fc.assert(
      fc.property(fc.array(fc.oneof(syntax, fc.constantFrom("tenants: ", "platform: ", "a"))), (parts) =>
        answered(parts.join("")),
      ),
      { ...runs, numRuns: 400 },
    );
  });
});
