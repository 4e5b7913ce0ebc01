/** The files of a new fleet repository. */
import { toYaml } from "../../components/base/kubernetes/manifest";
import { editorSchema } from "../../components/model/fleet/reference";
import type { PlatformSettings } from "../../components/model/platform/schema";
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

const cozystackHost = `example.org
  # That is the label namespace.cozystack.io/host of tenant-root. Cozystack refuses a host outside the label of a
  # tenant's own namespace, so a tenant in another namespace sets its own: platform: { host: <label> }`;

const platformFile = ({ profile }: Repository) => `${schemaLine}
platform:
  profile: ${profile}
  # The Kamaji DataStore that holds the tenants' data. List them with: kubectl get datastores
  dataStore: ${profile === "cozystack" ? "tenant-root" : "default"}
  # With these two, each tenant's API is served at <name>.<host>. Without them, only inside the management cluster.
  # host: ${profile === "cozystack" ? cozystackHost : "k8s.example.org"}
  # ingressClass: ${profile === "cozystack" ? "tenant-root" : "nginx"}
  # ${profile === "cozystack" ? "Cozystack makes a namespace for each of its own tenants." : "Namespaces that are created here are never deleted."}
  createNamespaces: ${profile !== "cozystack"}
  # A pool that has workers is not deleted by a misspelt name or a removed line. Empty it first, with maxReplicas: 0.
  protectPools: true
  # With rings or windows, a merge reaches running tenants in waves, ring by ring, each when its window is open.
  # rings: [{ name: canary, soak: 1h }, { name: customers }]
  # maintenance: { timeZone: Europe/Berlin, windows: [{ days: [tue, wed, thu], start: "22:00", end: "04:00" }] }
  # Each tenant's API servers go to different nodes, and a drain takes one of them at a time.
  controlPlane:
    placement: { spread: [kubernetes.io/hostname], disruptionBudget: { maxUnavailable: 1 } }

# Talos disk images that are imported once and cloned by workers.
catalog:
  images:
    - schematic: { extensions: [siderolabs/qemu-guest-agent] }
      version: v1.13.6
`;

const classesFile = `${schemaLine}
# What tenants share. A tenant names its class, and writes only what it has differently.
classes:
  standard:
    version: v1.35
    nodeGroups:
      # With maxUnavailable: 0, a roll drains a worker only when its replacement is ready.
      main: { minReplicas: 2, maxReplicas: 4, maxUnavailable: 0, instanceType: u1.medium }
`;

const tenantsFile = ({ profile }: Repository) => `${schemaLine}
tenants:
  - name: acme
    namespace: ${profile === "cozystack" ? "tenant-root" : "tenant-acme"}
    class: standard
    # nodeGroups: { main: { maxReplicas: 8 } }
`;

const readme = ({ project, stack }: Repository) => `# ${project}

Tenant Kubernetes clusters, run by talos-fleet. The Pulumi stack \`${stack}\` deploys the files in \`stacks/${stack}/\`.

\`\`\`sh
npm ci
npx talos-fleet validate --strict stacks/${stack}
npx talos-fleet plan --stack ${stack}
npx talos-fleet up --stack ${stack}
\`\`\`

The workflows in \`.github/\` plan each pull request and apply each merge. On a schedule, they carry on with a rollout,
renew certificates, look for drift and take backups. They need the settings that the manual's \`guides/pull-requests.md\` and
\`guides/unattended.md\` list.

The manual is in \`node_modules/${ownManifest().name}/docs/\`. Its index is \`README.md\`.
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
    [`stacks/${stack}/classes.yaml`]: classesFile,
    [`stacks/${stack}/tenants.yaml`]: tenantsFile(repository),
    "fleet.schema.json": json(editorSchema()),
    ...workflowFiles(),
    "package.json": json({ name: project, private: true, engines, ...packageNeeds(repository) }),
    ".gitignore": ignored.map((line) => `${line}\n`).join(""),
    "README.md": readme(repository),
  };
}
