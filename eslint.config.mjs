import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

/** Forbids imports from the named top-level folders. */
const mayNotImport = (folders, ...more) => ({
  "no-restricted-imports": [
    "error",
    {
      patterns: [
        { regex: `^(\\.\\./)+(${folders.join("|")})(/|$)`, message: "See the folder map in docs/architecture.md." },
        ...more,
      ],
    },
  ],
});

export default defineConfig(
  { ignores: ["dist", ".sandbox"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["{components,policy,cli,stacks,sandbox}/**/*.ts"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  { files: ["tests/**/*.ts"], extends: [ts.configs.recommended], languageOptions: { globals: globals.mocha } },
  { files: ["**/*.ts"], rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  { files: ["policy/**", "stacks/**"], rules: mayNotImport(["cli", "sandbox", "tests"]) },
  { files: ["cli/**"], rules: mayNotImport(["sandbox", "tests"]) },
  { files: ["components/**"], rules: mayNotImport(["policy", "cli", "stacks", "sandbox", "tests"]) },
  {
    files: ["components/**"],
    ignores: ["components/engine/**", "components/**/*component.ts", "components/index.ts"],
    rules: mayNotImport(["policy", "cli", "stacks", "sandbox", "tests"], {
      regex: "^@pulumi/|/engine/|component$",
      message: "Checks, resolution and manifests are plain functions: only components and engine/ know Pulumi.",
    }),
  },
);
