import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { formatBytes } from "../../../../components/base/values/quantity";
import { builtInInstanceTypes } from "../../../../components/model/platform/instance-types";
import { builtInPatches } from "../../../../components/model/platform/versions";
import { describeWith } from "../../../support/shared-data";

describeWith("crds", "the built-in instance types", (folder) => {
  it("are those that Cozystack ships", () => {
    const ours = [...builtInInstanceTypes].map(([name, { cores, memory }]) => [
      name,
      { cpu: cores.toNumber(), memory: formatBytes(memory) },
    ]);
    assert.deepEqual(Object.fromEntries(ours), JSON.parse(readFileSync(join(folder, "instancetypes.json"), "utf8")));
  });
});

describe("the built-in patch versions", () => {
  it("never change, since a new one would replace the workers of every pool that names only its minor", () => {
    for (const patch of ["v1.31.14", "v1.32.13", "v1.33.13", "v1.34.9", "v1.35.6"]) {
      assert.equal(builtInPatches[patch.slice(0, 5)], patch);
    }
  });
});
