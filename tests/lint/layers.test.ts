import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { ESLint } from "eslint";
import { projectRoot } from "../support/shared-data";

describe("the layers, as ESLint enforces them", () => {
  // These rules need no types, which take long to load.
  const eslint = new ESLint({
    cwd: projectRoot,
    overrideConfig: { languageOptions: { parserOptions: { projectService: false } } },
    ruleFilter: ({ ruleId }) => ruleId.includes("no-restricted-"),
  });

  async function complaints(folder, code) {
    const [{ messages }] = await eslint.lintText(code, { filePath: join(projectRoot, folder, "planted.ts") });
    return messages.map(({ message }) => message).join("\n");
  }
  const pathTo = (folder, file) => `./${relative(folder, file)}`;
  const importing = (folder, file) => complaints(folder, `import type { T } from "${pathTo(folder, file)}";`);

  const chains = [
    [
      /The order in components\/ is/,
      "components/base/values/data",
      "components/model/pool/schema",
      "components/live/cluster",
      "components/runtime/scope",
      "components/resources/pool",
    ],
    [/may import/, "components/resources/pool", "policy/config", "operations/plan/model", "cli/program"],
    [/The order in components\/base\/ is/, "components/base/values/data", "components/base/checks/fields"],
    [
      /The order in components\/model\/ is/,
      "components/model/platform/schema",
      "components/model/substrate/proxmox/schema",
      "components/model/cluster/schema",
      "components/model/pool/schema",
      "components/model/tenant/schema",
      "components/model/fleet/schema",
    ],
    [
      /The order in operations\/ is/,
      "operations/pulumi/engine",
      "operations/shards/layout",
      "operations/change/draft",
      "operations/plan/model",
      "operations/rollout/run",
    ],
  ];
  for (const [refusal, ...files] of chains) {
    files.slice(1).forEach((upper, i) => {
      const lower = files[i];
      it(`lets ${dirname(upper)} import ${dirname(lower)}, and not the reverse`, async () => {
        assert.equal(await importing(dirname(upper), lower), "");
        assert.match(await importing(dirname(lower), upper), refusal);
      });
    });
  }

  it("refuses an upward import in any form", async () => {
    const path = pathTo("components/model/pool", "components/live/cluster");
    for (const code of [`import "${path}";`, `export * from "${path}";`, `void import("${path}.js");`])
      assert.match(await complaints("components/model/pool", code), /The order in components\/ is/, code);
    assert.match(await importing("components/resources", "components/index"), /The order in components\/ is/);
  });

  it("keeps the sandbox and the tests out of the product", async () => {
    for (const file of ["sandbox/paths", "tests/support/fleets"])
      assert.match(await importing("cli", file), /cli\/ may import/);
  });

  it("refuses a folder that has no place in the order", async () => {
    for (const layer of ["components", "components/base", "components/model", "operations"])
      assert.match(await complaints(`${layer}/new`, "export {};"), new RegExp(`in the order of ${layer}/\\.`));
  });

  it("keeps Pulumi out of base, model and live", async () => {
    const code = 'import type { Input } from "@pulumi/pulumi";';
    for (const folder of ["base/values", "model/pool", "live"])
      assert.match(await complaints(`components/${folder}`, code), /know Pulumi/, folder);
    assert.equal(await complaints("components/runtime", code), "");
  });

  for (const code of ['import "@kubernetes/client-node";', 'import "node:https";', "void fetch(url);"]) {
    it(`allows ${code} in live, and not in base or model`, async () => {
      for (const folder of ["base/values", "model/pool"])
        assert.match(await complaints(`components/${folder}`, code), /Only live\/ calls a cluster/, folder);
      assert.equal(await complaints("components/live", code), "");
    });
  }

  for (const code of [
    "console.error(text);",
    "process.stdout.write(text);",
    "const { stderr } = process;",
    "process.exit(1);",
    "process.exitCode = 1;",
    'import { stdout } from "node:process";',
    'import type { Command } from "commander";',
  ]) {
    it(`allows ${code} in cli, and not in operations`, async () => {
      assert.match(await complaints("operations/plan", code), /Operations return data/);
      assert.equal(await complaints("cli/commands", code), "");
    });
  }
});
