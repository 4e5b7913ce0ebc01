import { realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { exclusively } from "../lock";
import { cacheDir } from "../paths";
import { findOnPath, isProgram } from "./commands";
import { ensureCondaPrograms, findCondaProgram } from "./conda";
import { build, ensureClusterApiManifests, findBuilt, INSTALL_GO } from "./go";
import { downloadCli, downloadPlugin, findOfficialCli, findOfficialPlugin } from "./official";

const CLUSTER_PROGRAMS = ["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "talosctl"] as const;

export type ToolName =
  | (typeof CLUSTER_PROGRAMS)[number]
  | "actionlint"
  | "pulumi"
  | "pulumi-language-nodejs"
  | "pulumi-resource-kubernetes"
  | "pulumi-resource-random"
  | "cluster-api-manager";

/** The real programs that were found. A stand-in takes the place of a missing language host or random provider. */
export interface Installed {
  readonly programs: Partial<Record<ToolName, string>>;
  /** The folder of Cluster API's CRDs and webhook configurations, if its manager is there too. */
  readonly clusterApiManifests?: string;
}

export interface Tools extends Installed {
  /** The absolute path of a real program. Throws if it is absent. */
  path(name: ToolName): string;
}

export function programPath({ programs }: Installed, name: ToolName): string {
  const path = programs[name];
  if (!path) throw new Error(`${name} is not installed: run \`npm run sandbox -- tools\`.`);
  return path;
}

/** Finds each program on PATH or in the cache, and installs the rest. Nothing is fetched when all are there. */
export async function ensureTools({ actionlint = false } = {}): Promise<Tools> {
  if (process.platform === "win32")
    throw new Error("The sandbox needs Linux or macOS: run `wsl --install` and use that.");
  const installed = await exclusively(cacheDir(), async (): Promise<Installed> => {
    const fromConda = [...CLUSTER_PROGRAMS, "actionlint"];
    await ensureCondaPrograms(actionlint ? fromConda : CLUSTER_PROGRAMS);
    const pulumi = await ensurePulumi();
    const manager = findBuilt("cluster-api-manager") ?? (await build("cluster-api-manager"));
    return {
      programs: {
        ...Object.fromEntries(fromConda.map((name) => [name, findCondaProgram(name)])),
        ...pulumi,
        "cluster-api-manager": manager,
      },
      clusterApiManifests: manager && ensureClusterApiManifests(),
    };
  });
  return { ...installed, path: (name) => programPath(installed, name) };
}

async function ensurePulumi(): Promise<Installed["programs"]> {
  const pulumi = findOfficialCli() ?? findBuilt("pulumi") ?? (await downloadCli()) ?? (await build("pulumi"));
  if (!pulumi) {
    throw new Error(
      `Missing pulumi: put it on PATH (https://www.pulumi.com/docs/install), or ${INSTALL_GO} to build it.`,
    );
  }
  // A CLI or provider that had to be built shows that downloads fail here, so they are not tried on every start.
  const canDownload = () => pulumi !== findBuilt("pulumi") && !findBuilt("pulumi-resource-kubernetes");
  const official = async (plugin: "kubernetes" | "random") =>
    findOfficialPlugin(plugin) ?? (canDownload() ? await downloadPlugin(pulumi, plugin) : undefined);

  const provider = "pulumi-resource-kubernetes";
  const kubernetes = (await official("kubernetes")) ?? findBuilt(provider) ?? (await build(provider));
  if (!kubernetes) throw new Error(`Missing ${provider}: put it on PATH, or ${INSTALL_GO} to build it.`);

  const bundledHost = join(dirname(realpathSync(pulumi)), "pulumi-language-nodejs");
  return {
    pulumi,
    [provider]: kubernetes,
    "pulumi-resource-random": await official("random"),
    "pulumi-language-nodejs": isProgram(bundledHost) ? bundledHost : findOnPath("pulumi-language-nodejs"),
  };
}
