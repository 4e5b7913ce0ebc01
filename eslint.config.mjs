import { fileURLToPath } from "node:url";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import { createNodeResolver, importX } from "eslint-plugin-import-x";
import globals from "globals";
import ts from "typescript-eslint";

/** Each top-level folder, and the others that it may import. */
const mayImport = {
  components: [],
  policy: ["components"],
  operations: ["components", "policy"],
  cli: ["components", "policy", "operations"],
  stacks: ["components"],
  examples: [],
  sandbox: [],
  bench: ["components", "policy", "operations", "cli", "sandbox"],
};

/** What each of these folders holds, lowest first. An entry may import only those before it, even for a type. */
const orders = {
  components: ["base", "model", "live", "runtime", "resources", "plugin", "testing", "index.ts"],
  "components/base": ["values", "kubernetes", "checks"],
  "components/model": [
    "shards",
    "maintenance",
    "rollout",
    "kubelet",
    "patches",
    "platform",
    "talos",
    "catalog",
    "controllers",
    "substrate",
    "cluster",
    "identity",
    "control-plane",
    "pool",
    "addons",
    "tenant",
    "fleet",
  ],
  operations: [
    "common",
    "pulumi",
    "shards",
    "create",
    "change",
    "init",
    "explain",
    "mirror",
    "kubeconfig",
    "talosconfig",
    "images",
    "doctor",
    "end-dates",
    "status",
    "impact",
    "plan",
    "diff",
    "operator",
    "move",
    "rotate",
    "adopt",
    "backup",
    "restore",
    "migrate",
    "rollout",
    "up",
    "verify",
    "index.ts",
  ],
};

const boundaries = Object.entries(mayImport).map(([folder, allowed]) => ({
  target: folder,
  from: [...Object.keys(mayImport), "tests"].filter((other) => other !== folder && !allowed.includes(other)),
  message: `${folder}/ may import ${allowed.join(", ") || "no other folder"}. See docs/reasons/architecture.md.`,
}));

const steps = Object.entries(orders).flatMap(([folder, order]) =>
  order.map((entry, i) => ({
    target: `${folder}/${entry}`,
    from: folder,
    except: order.slice(0, i + 1),
    message: `The order in ${folder}/ is ${order.join(" < ")}, and nothing imports what comes after it.`,
  })),
);

/** Without this, a new folder could import anything in its layer. */
const unlisted = Object.entries(orders).map(([folder, order]) => ({
  files: [`${folder}/**/*.ts`],
  ignores: order.flatMap((entry) => [`${folder}/${entry}`, `${folder}/${entry}/**`]),
  rules: {
    "no-restricted-syntax": [
      "error",
      { selector: "Program", message: `Put this in a folder that eslint.config.mjs lists in the order of ${folder}/.` },
    ],
  },
}));

const noPulumi = { regex: "^@pulumi/", message: "In components/, only runtime/ and resources/ know Pulumi." };
const noCluster = {
  regex: "^@kubernetes/|^(node:)?(https?|http2|net|tls|dns|child_process)(/|$)",
  message: "base/ and model/ work on plain data. Only live/ calls a cluster.",
};

const silence = "Operations return data. Flags, printing and exit status belong in cli/.";
const terminalAccess = ["stdin", "stdout", "stderr", "exit", "exitCode"];

export default defineConfig(
  { ignores: ["dist", ".sandbox"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: Object.keys(mayImport).map((folder) => `${folder}/**/*.ts`),
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    plugins: { "import-x": importX },
    settings: {
      "import-x/extensions": [".ts"],
      "import-x/resolver-next": [
        createNodeResolver({ extensions: [".ts"], extensionAlias: { ".js": [".ts", ".js"] } }),
      ],
    },
    rules: {
      "import-x/no-cycle": ["error", { ignoreExternal: true }],
      "import-x/no-restricted-paths": [
        "error",
        { basePath: fileURLToPath(new URL(".", import.meta.url)), zones: [...boundaries, ...steps] },
      ],
    },
  },
  { files: ["tests/**/*.ts"], extends: [ts.configs.recommended], languageOptions: { globals: globals.mocha } },
  { files: ["**/*.ts"], rules: { "@typescript-eslint/no-unused-vars": ["error", { ignoreRestSiblings: true }] } },
  ...unlisted,
  {
    files: ["components/{base,model}/**"],
    rules: {
      "no-restricted-imports": ["error", { patterns: [noPulumi, noCluster] }],
      "no-restricted-globals": ["error", { name: "fetch", message: noCluster.message }],
    },
  },
  { files: ["components/live/**"], rules: { "no-restricted-imports": ["error", { patterns: [noPulumi] }] } },
  {
    files: ["operations/**"],
    rules: {
      "no-restricted-globals": ["error", { name: "console", message: silence }],
      "no-restricted-properties": [
        "error",
        ...terminalAccess.map((property) => ({ object: "process", property, message: silence })),
      ],
      "no-restricted-imports": [
        "error",
        {
          patterns: [
            { regex: "^commander(/|$)|^(node:)?(console|tty)$", message: silence },
            { regex: "^(node:)?process$", importNames: terminalAccess, message: silence },
          ],
        },
      ],
    },
  },
);
