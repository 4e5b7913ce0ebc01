import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import globals from "globals";
import ts from "typescript-eslint";

/** Each top-level folder, and the others that it may import. */
const mayImport = {
  components: [],
  policy: ["components"],
  stacks: ["components"],
  cli: ["components", "policy"],
  examples: [],
  sandbox: [],
  bench: ["components", "policy", "cli", "sandbox"],
};

function only(folder, allowed, ...more) {
  const others = [...Object.keys(mayImport), "tests"].filter((name) => name !== folder && !allowed.includes(name));
  const boundary = { regex: `^(\\.\\./)+(${others.join("|")})(/|$)`, message: "See docs/architecture.md." };
  return { "no-restricted-imports": ["error", { patterns: [boundary, ...more] }] };
}

export default defineConfig(
  { ignores: ["dist", ".sandbox"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["{components,policy,cli,stacks,sandbox,bench,examples}/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts"],
      "import-x/resolver-next": [createNodeResolver({ extensions: [".ts"] })],
    },
    rules: { "import-x/no-cycle": ["error", { ignoreExternal: true }] },
  },
  { files: ["tests/**/*.ts"], extends: [ts.configs.recommended], languageOptions: { globals: globals.mocha } },
  { files: ["**/*.ts"], rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  ...Object.entries(mayImport).map(([folder, allowed]) => ({ files: [`${folder}/**`], rules: only(folder, allowed) })),
  {
    files: ["components/**"],
    ignores: ["components/engine/**", "components/**/*component.ts", "components/index.ts"],
    rules: only("components", [], {
      regex: "^@pulumi/|/engine/|component$",
      message: "Checks, resolution and manifests are plain functions: only components and engine/ know Pulumi.",
    }),
  },
);
