import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { cacheDir, projectRoot } from "../paths";
import { findOnPath, isProgram, runWithProgress } from "./commands";

export const PULUMI_VERSION = "3.248.0";
export const INSTALL_GO = "install Go (`brew install go`, or see https://go.dev/doc/install)";

const BUILDS = {
  pulumi: {
    module: "pulumi",
    target: "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi",
    linker: `-s -w -X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v${PULUMI_VERSION}`,
    minutes: 6,
  },
  "pulumi-resource-kubernetes": { module: "kubernetes-provider", target: ".", linker: "-s -w", minutes: 12 },
  // It does not compile against the CLI's version of Pulumi. Every other version is the CLI's, to share compiled packages.
  "pulumi-language-yaml": {
    module: "pulumi-yaml",
    target: "github.com/pulumi/pulumi-yaml/cmd/pulumi-language-yaml",
    linker: "-s -w",
    minutes: 2,
  },
  "cluster-api-manager": { module: "cluster-api", target: "sigs.k8s.io/cluster-api", linker: "-s -w", minutes: 4 },
};

/** Generated clients and libraries that the sandbox barely runs, and that take most of the time to optimise. */
const UNOPTIMISED = [
  "k8s.io/api",
  "k8s.io/client-go/applyconfigurations",
  "k8s.io/client-go/informers",
  "k8s.io/client-go/kubernetes",
  "k8s.io/client-go/listers",
  "k8s.io/kubectl",
  "helm.sh",
  "sigs.k8s.io/kustomize",
  "cloud.google.com",
  "github.com/aws",
  "github.com/Azure",
];

const COMPILER_FLAGS = ["all=-dwarf=false", ...UNOPTIMISED.map((prefix) => `${prefix}/...=-dwarf=false -N -l`)].map(
  (flags) => `-gcflags=${flags}`,
);

type GoProgram = keyof typeof BUILDS;

const moduleDir = (name: GoProgram) => join(projectRoot, "sandbox", "tools", BUILDS[name].module);
const outputOf = (name: GoProgram) => join(cacheDir(), "bin", name);

export const findBuilt = (name: GoProgram) => (isProgram(outputOf(name)) ? outputOf(name) : undefined);

/** Builds a program from its pinned module, or gives undefined where Go is not installed. */
export async function build(name: GoProgram): Promise<string | undefined> {
  const go = findOnPath("go");
  if (!go) return undefined;
  const { target, linker, minutes } = BUILDS[name];
  const output = outputOf(name);
  const partial = `${output}.partial`;
  mkdirSync(dirname(output), { recursive: true });
  rmSync(partial, { force: true });
  await runWithProgress(
    `Building ${name} with Go. This happens once, and takes about ${minutes} minutes on two cores`,
    go,
    ["build", "-mod=readonly", "-buildvcs=false", ...COMPILER_FLAGS, "-ldflags", linker, "-o", partial, target],
    { cwd: moduleDir(name), env: { GOGC: "300", ...process.env, CGO_ENABLED: "0", GOWORK: "off" } },
  );
  renameSync(partial, output);
  return output;
}

/** The folder of Cluster API's CRDs and webhook configurations, copied out of its module; undefined without Go. */
export function ensureClusterApiManifests(): string | undefined {
  const folder = join(cacheDir(), "cluster-api");
  if (existsSync(folder)) return folder;
  const go = findOnPath("go");
  if (!go) return undefined;
  const answer = execFileSync(go, ["mod", "download", "-json", BUILDS["cluster-api-manager"].target], {
    cwd: moduleDir("cluster-api-manager"),
    env: { ...process.env, GOWORK: "off" },
    encoding: "utf8",
  });
  const config = join((JSON.parse(answer) as { Dir: string }).Dir, "config");
  const crds = join(config, "crd", "bases");
  const partial = `${folder}.partial`;
  rmSync(partial, { recursive: true, force: true });
  mkdirSync(partial, { recursive: true });
  // Contents only: files in the module cache are read-only, and a copy would inherit that.
  for (const file of readdirSync(crds)) writeFileSync(join(partial, file), readFileSync(join(crds, file)));
  writeFileSync(join(partial, "webhooks.yaml"), readFileSync(join(config, "webhook", "manifests.yaml")));
  renameSync(partial, folder);
  return folder;
}
