/** The files of a new fleet repository. */
import { editorSchema } from "../../components/model/fleet/reference";
import type { PlatformSettings } from "../../components/model/platform/schema";
import { toYaml } from "../../components/base/kubernetes/manifest";
import { ownManifest, workflowFiles } from "./own-package";

export interface Repository {
  readonly project: string;
  readonly stack: string;
  readonly context: string;
  readonly profile: PlatformSettings["profile"];
  /** Where npm gets this package from. */
  readonly source: string;
}

/** By path from the repository's root, with forward slashes. */
export type Files = Readonly<Record<string, string | Buffer>>;

export const ignored = ["node_modules/"];

const json = (value: unknown) => `${JSON.stringify(value, null, 2)}\n`;

/** What package.json must hold for the program and the workflows to run. */
export function packageNeeds({ source }: Pick<Repository, "source">) {
  const { name, peerDependencies } = ownManifest();
  return {
    scripts: { fleet: "talos-fleet", schema: "talos-fleet schema --json > fleet.schema.json" },
    dependencies: { ...peerDependencies, [name]: source },
  };
}

const schemaLine = "# yaml-language-server: $schema=../../fleet.schema.json";

const platformFile = ({ profile }: Repository) => `${schemaLine}
platform:
  profile: ${profile}
  # The Kamaji DataStore that holds the tenants' data. List them with: kubectl get datastores
  dataStore: ${profile === "cozystack" ? "tenant-root" : "default"}
  # With these two, each tenant's API is served at <name>.<host>. Without them, only inside the management cluster.
  # host: k8s.example.org
  # ingressClass: ${profile === "cozystack" ? "tenant-root" : "nginx"}
  # ${profile === "cozystack" ? "Cozystack makes a namespace for each of its own tenants." : "Namespaces that are created here are never deleted."}
  createNamespaces: ${profile !== "cozystack"}

# Talos disk images that are imported once and cloned by workers.
catalog:
  images:
    - schematic: { extensions: [siderolabs/qemu-guest-agent] }
      version: v1.13.6
`;

const tenantsFile = ({ profile }: Repository) => `${schemaLine}
tenants:
  - name: acme
    namespace: ${profile === "cozystack" ? "tenant-root" : "tenant-acme"}
    version: v1.35
    nodeGroups:
      main: { minReplicas: 2, maxReplicas: 4, instanceType: u1.medium }
`;

const readme = ({ project, stack }: Repository) => `# ${project}

Tenant Kubernetes clusters, run by talos-fleet. The Pulumi stack \`${stack}\` deploys the files in \`stacks/${stack}/\`.

\`\`\`sh
npm ci
npx talos-fleet validate stacks/${stack}
npx talos-fleet plan --stack ${stack}
npx talos-fleet up --stack ${stack}
\`\`\`

The manual is in \`node_modules/${ownManifest().name}/docs/\`. Start with \`getting-started.md\`.
`;

export function repositoryFiles(repository: Repository): Files {
  const { project, stack, context } = repository;
  const { name, engines } = ownManifest();
  return {
    "Pulumi.yaml": toYaml({
      name: project,
      description: "Tenant Kubernetes clusters with Kamaji control planes and Talos workers",
      runtime: { name: "nodejs", options: { typescript: false } },
      main: "index.js",
      stackConfigDir: "stacks",
    }),
    "index.js": `module.exports = require("${name}/program");\n`,
    [`stacks/Pulumi.${stack}.yaml`]: toYaml({ config: { [`${project}:context`]: context } }),
    [`stacks/${stack}/platform.yaml`]: platformFile(repository),
    [`stacks/${stack}/tenants.yaml`]: tenantsFile(repository),
    "fleet.schema.json": json(editorSchema()),
    ...workflowFiles(),
    "package.json": json({ name: project, private: true, engines, ...packageNeeds(repository) }),
    ".gitignore": ignored.map((line) => `${line}\n`).join(""),
    "README.md": readme(repository),
  };
}
