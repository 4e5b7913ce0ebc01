import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pages } from "../support/manual";
import { projectRoot } from "../support/shared-data";
import { assertShows, edited, sectionsOf } from "./support/tutorial";

describe("the tutorial", () => {
  it("edits lines that the sandbox's fleet has", () => {
    const { text } = pages.find(({ path }) => path === "docs/tutorial.md")!;
    const diffs = sectionsOf(text).flatMap(({ actions }) => actions.flatMap(({ diff }) => diff ?? []));
    const file = readFileSync(join(projectRoot, "stacks/sandbox/tenants.yaml"), "utf8");
    assert.match(diffs.reduce(edited, file), /web: \{ diskSize: 40Gi, [^]*general: .*maxReplicas: 6/);
  });

  it("may differ from the output only in random names, ages, spacing and lines that it leaves out", () => {
    const output = "NAME AGE READY\nweb-abc12-def34 2m3s 1/1\nDone.\n";
    assertShows(output, "web-zzzzz-yyyyy   5s   1/1\n\nDone.");
    for (const wrong of ["web-abc12-def34 2m3s 0/1", "db-abc12-def34 2m3s 1/1", "Done", "Done.\nNAME AGE READY"])
      assert.throws(() => assertShows(output, wrong), /is not in its place/, wrong);
  });
});
